"""Finds what repeats in a trace, and counts its cycles."""
