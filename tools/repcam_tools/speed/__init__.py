"""What `repcam bench` times. It needs only the base install, since the device is where the answer matters."""
