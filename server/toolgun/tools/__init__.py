"""The tools that agents call, one module for each area."""

from collections.abc import Collection

from toolgun.errors import ToolgunError

TOOLSETS = ("core", "session", "files", "world", "seeing", "playing", "profile", "packages", "maps")
ENTRY_POINTS = "toolgun.toolsets"

MODULES: tuple[str, ...] = (
    "status",
    "check",
    "wiki",
    "api",
    "code",
    "lua",
    "jobs",
    "scratch",
    "game_files",
    "reading",
    "session",
    "instances",
    "console",
    "errors",
    "events",
    "testing",
    "profiling",
    "world",
    "seeing",
    "playing",
    "packages",
    "maps",
    "maps_compile",
    "maps_hammer",
)


def parse_toolsets(text: str) -> list[str]:
    """Read `a,b` or `all`."""
    names = [name.strip() for name in text.lower().split(",")]
    if set(names) <= set(TOOLSETS):
        return names
    from importlib.metadata import entry_points

    known = [*TOOLSETS, *sorted(entry_points(group=ENTRY_POINTS).names)]
    for name in names:
        if name not in (*known, "all"):
            raise unknown_name("toolgun has no toolset", name, (*known, "all"))
    return known if "all" in names else names


def unknown_name(problem: str, name: str, known: Collection[str]) -> ToolgunError:
    """The error for a name that is not among the known ones, with the nearest of them."""
    from difflib import get_close_matches

    nearest = get_close_matches(name.lower(), known, n=1)
    advice = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return ToolgunError(f"{problem} {name[:80]!r}.{advice} It has: {', '.join(known) or 'none'}.")
