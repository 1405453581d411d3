"""The files of a workspace: where the game finds them, and in which realms it runs them."""
