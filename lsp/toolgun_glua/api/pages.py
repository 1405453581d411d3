"""The wiki's page for an entry, also before the wiki's list of pages is known."""

import re

from toolgun_glua.api.model import TYPES, Entry
from toolgun_glua.api.view import Api


def page_address(api: Api, entry: Entry) -> str:
    """Empty when there is no page, or the name does not tell which."""
    if entry.address or entry.source != "built-in" or (api.wiki and api.wiki.encoded):
        return entry.address
    if entry.kind == "value":
        if enum := re.fullmatch(r"number\{(\w+)\}", entry.type):
            return f"Enums/{enum[1]}#{entry.name}"
        return f"{entry.group[:-1]}#{entry.name}" if entry.group.startswith("Structures/") else ""
    if entry.name.isupper() and entry.kind in ("library", "class"):
        return f"Enums/{entry.name}" if entry.kind == "library" else f"{entry.name}_Hooks"
    if entry.group == TYPES or entry.kind == "library":
        return entry.qualified
    return f"{entry.group or 'Global.'}{entry.name}"
