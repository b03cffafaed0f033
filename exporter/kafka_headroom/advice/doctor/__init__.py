"""Whether a cluster can be watched: rights and clocks."""
