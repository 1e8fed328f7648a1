"""Rendered footage that only the benchmarks and the tests need."""
