"""What checks look at: topics, brokers, changes, and the settings in force on them."""
