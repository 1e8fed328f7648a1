"""Counts the items that cross a zone's `line`."""
