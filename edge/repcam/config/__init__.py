"""config.yaml: its keys, and reading it."""
