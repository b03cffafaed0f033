"""Real servers for the tests and the benchmarks."""
