"""Where events go: the log, GPIO pins and MQTT. Each has a thread, so that none waits for another."""
