"""One LSP feature a module. Its `register(session)` is called during `initialize`."""
