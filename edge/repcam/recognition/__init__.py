"""Gives motion a name: features of a window of trace, and their distance to each taught activity."""
