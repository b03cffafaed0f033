"""Why a topic is or is not compacting or expiring."""
