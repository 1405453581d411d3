"""The terminal console: `session` runs in the workspace's process, `terminal` in the terminal."""
