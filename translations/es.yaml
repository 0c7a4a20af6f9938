configuration:
  use_mqtt:
    name: Usar el bróker MQTT
    description: >-
      Si la aplicación Mosquitto está instalada, las entidades pertenecen a un solo dispositivo, se pueden ajustar
      desde un panel y dejan de estar disponibles cuando doings se detiene.
