"""The link to running games, and the native module at its other end."""
