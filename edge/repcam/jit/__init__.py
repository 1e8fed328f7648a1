"""Compiles the kernels ahead of their use."""
