"""Benchmarks that are run from the root of a checkout, as python -m bench.NAME."""
