"""The failure that users are meant to read."""


class ToolgunError(Exception):
    """Its message names the cause and says what to do next."""

    exit_code = 2
