"""Joins cycles and names into bouts, each with one start and one stop."""
