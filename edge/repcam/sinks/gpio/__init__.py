"""Pins that follow the work."""
