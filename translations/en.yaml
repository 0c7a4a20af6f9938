configuration:
  use_mqtt:
    name: Use the MQTT broker
    description: >-
      If the Mosquitto app is installed, the entities belong to one device, can be set from a dashboard, and go
      unavailable when doings stops.
