"""Measures every figure in docs/accuracy.md: `python -m repcam_tools.accuracy CLIPS`."""
