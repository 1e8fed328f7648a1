"""Counts the cycles of a zone that has `cycle_s`."""
