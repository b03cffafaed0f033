"""The schedule, HTTP and the pages."""
