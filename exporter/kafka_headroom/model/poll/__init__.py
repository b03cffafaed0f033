"""What goes round in a poll: the Focus that collect is given, and the Observation that it returns."""
