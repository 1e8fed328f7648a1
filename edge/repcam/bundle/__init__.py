"""The one file that holds what was taught."""
