configuration:
  use_mqtt:
    name: MQTT-broker gebruiken
    description: >-
      Als de Mosquitto-app is geïnstalleerd, horen de entiteiten bij één apparaat, zijn ze in te stellen vanaf een
      dashboard en worden ze onbeschikbaar als doings stopt.
