"""The tools that agents call, one module for each area."""

MODULES: tuple[str, ...] = (
    # Each declares tools, resources or prompts at its top level. One name a line.
)
