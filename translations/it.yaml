configuration:
  use_mqtt:
    name: Usa il broker MQTT
    description: >-
      Se l’app Mosquitto è installata, le entità appartengono a un unico dispositivo, si possono impostare da una
      plancia e diventano non disponibili quando doings si ferma.
