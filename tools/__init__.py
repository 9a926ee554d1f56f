"""Training and benchmarks. Not installed."""
