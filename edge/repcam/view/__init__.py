"""Tells whether the camera has moved, and whether a machine is hidden from it."""
