"""SQLite: losses, and what must survive a restart."""
