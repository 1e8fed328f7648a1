"""Events and the state on an MQTT broker."""
