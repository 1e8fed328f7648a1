"""Measures every figure in docs/accuracy.md: `python -m benchmarks.accuracy CLIPS`."""
