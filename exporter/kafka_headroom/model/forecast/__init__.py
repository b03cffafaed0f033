"""What the forecast says: deadlines, risks and losses."""
