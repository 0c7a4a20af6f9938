configuration:
  use_mqtt:
    name: Utiliser le broker MQTT
    description: >-
      Si l’application Mosquitto est installée, les entités appartiennent à un seul appareil, se règlent depuis un
      tableau de bord et deviennent indisponibles quand doings s’arrête.
