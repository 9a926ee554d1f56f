"""MQTT: the recorder's side and the hub."""
