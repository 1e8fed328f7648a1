"""Measures the accuracy figures in docs/measurements.md: `python -m benchmarks.accuracy CLIPS`."""
