"""What measures the figures in docs/measurements.md. It runs from a checkout, and is not installed."""
