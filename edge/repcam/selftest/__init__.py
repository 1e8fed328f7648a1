"""Tests a real device: its camera, speed, memory and pins. Each part gives findings that are safe to post."""
