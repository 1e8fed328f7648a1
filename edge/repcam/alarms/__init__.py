"""Tells when a machine has stopped or slowed."""
