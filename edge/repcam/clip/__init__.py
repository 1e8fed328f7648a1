"""Answers about a whole recorded clip, where the end is known as well as the beginning."""
