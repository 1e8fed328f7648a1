"""From a take or a correction to a new bundle in use."""
