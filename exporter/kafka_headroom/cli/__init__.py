"""One module to a command; the only place that wires the other packages together."""
