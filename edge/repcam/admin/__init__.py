"""The one helper that runs as root, and the service's way to it."""
