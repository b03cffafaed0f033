"""One module for each kind of request: built from arrays, and read into arrays."""
