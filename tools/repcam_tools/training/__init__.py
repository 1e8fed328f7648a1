"""Clips in, bundle out: folder, reading, examples, metric and radii, train, validate, store."""
