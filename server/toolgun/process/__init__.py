"""The one process of a workspace, and the relays through which editors and agents reach it."""
