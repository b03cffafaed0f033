"""Text as people type and read it: units, files, and the messages for mistakes in them."""
