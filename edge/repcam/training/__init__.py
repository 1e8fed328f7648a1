"""Traces in, a model out, on NumPy alone: examples, metric and radii, train, validate, verdict."""
