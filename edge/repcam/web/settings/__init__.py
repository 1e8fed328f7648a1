"""Changes to config.yaml that are made from the page."""
