"""Videos and pictures that repcam writes."""
