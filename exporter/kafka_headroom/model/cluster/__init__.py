"""What a cluster can be asked, and what it answers."""
