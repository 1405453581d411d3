"""Failures that users are meant to read."""


class WikiError(Exception):
    """Its message names the cause."""


class Unreachable(WikiError):
    """The wiki gave no usable answer."""
