configuration:
  use_mqtt:
    name: MQTT-Broker verwenden
    description: >-
      Ist die Mosquitto-App installiert, gehören die Entitäten zu einem Gerät, lassen sich im Dashboard einstellen
      und werden nicht verfügbar, wenn doings stoppt.
