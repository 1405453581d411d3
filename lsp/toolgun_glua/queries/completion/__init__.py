"""Completion. `completer.Completer` is the way in."""
