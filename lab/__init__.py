"""What tests and benchmarks share: real servers, traffic and experiments. It imports neither."""
