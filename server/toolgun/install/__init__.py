"""Putting toolgun into a game, taking it out, and checking that it works there."""
