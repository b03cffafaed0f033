"""What to do about one consumer group."""
