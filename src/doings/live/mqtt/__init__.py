"""MQTT: readings in, plain or from Zigbee2MQTT, and entities out by Home Assistant discovery."""
