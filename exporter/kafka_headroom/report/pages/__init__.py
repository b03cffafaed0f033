"""The JSON that only the pages read. Private: it changes with them."""
