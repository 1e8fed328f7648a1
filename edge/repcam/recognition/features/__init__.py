"""A window of trace in, a feature vector out."""
