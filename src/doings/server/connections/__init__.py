"""Clients of Home Assistant and of an MQTT broker, shared by sources and outputs."""
