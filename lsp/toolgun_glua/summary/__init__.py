"""From a tree to a summary: all that checking needs to know of a file, as plain data."""
