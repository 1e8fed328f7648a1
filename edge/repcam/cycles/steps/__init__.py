"""Looks inside a counted cycle: where each step ended, what was left out, and whether it is odd."""
