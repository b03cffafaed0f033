"""What a change to a topic would destroy, and what retention an outage needs."""
