"""What only `demo` has: a simulated cluster that runs fast, and the controls that break it."""
