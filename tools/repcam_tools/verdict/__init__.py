"""Shows a verdict: on the terminal, or as a page with plots and a map of the clips."""
