"""Joining summaries: the index of facts, and what each term means in the light of them."""
