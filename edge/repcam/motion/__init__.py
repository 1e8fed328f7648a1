"""Pixels in, trace out."""
