"""Reads a folder of clips for training, and looks after the bundle that a build replaces or adds to."""
