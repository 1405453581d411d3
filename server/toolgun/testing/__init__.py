"""Running an addon's tests in the game, and verifying an edit. It knows no protocol."""
