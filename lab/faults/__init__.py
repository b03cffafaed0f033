"""`serve` on three real brokers, of which one at a time fails."""
