"""What measures the figures in docs/. It runs from a checkout, and is not installed."""
