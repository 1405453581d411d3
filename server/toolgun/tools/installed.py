"""Toolsets that other Python packages add, through the entry point group `toolgun.toolsets`."""

import logging
from collections.abc import Collection
from importlib.metadata import entry_points
from typing import Any, Final

from toolgun.tools import ENTRY_POINTS, TOOLSETS
from toolgun.tools.declare import Tool

log: Final = logging.getLogger(__name__)


def installed_tools(taken: Collection[str]) -> list[Tool[Any]]:
    """A toolset that is broken, or that takes a name in use, is logged and left out."""
    found: dict[str, Tool[Any]] = {}
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            declared = (it for it in vars(entry.load()).values() if isinstance(it, Tool))
            tools = {it.name: it for it in declared if it.toolset == entry.name and it.schema}
        except Exception:
            log.exception("The toolset %s is left out: it does not load", entry.name)
            continue
        if clashes := [it for it in tools if it in taken or it in found]:
            log.error("The toolset %s is left out: %s exists already", entry.name, clashes[0])
        elif entry.name in TOOLSETS or not tools:
            log.error("The toolset %s is left out: it needs a new name, also in @tool", entry.name)
        else:
            found |= tools
    return list(found.values())
