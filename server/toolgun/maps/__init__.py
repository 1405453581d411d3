"""Hammer maps: reading, validating, compiling and editing them."""
