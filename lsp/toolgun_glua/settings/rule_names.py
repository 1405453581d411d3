"""Rule names as users write them: ours, and those of LuaLS and GLuaLS."""

from typing import Final

_PEERS: Final = {
    "undefined-global": ("undefined-global",),
    "undefined-global-assignment": ("undefined-global",),
    "undefined-field": ("unknown-member",),
    "undefined-method": ("unknown-member",),
    "lowercase-global": ("accidental-global",),
    "global-element": ("accidental-global",),
    "missing-parameter": ("argument-count",),
    "redundant-parameter": ("argument-count",),
    "param-type-mismatch": ("argument-type",),
    "deprecated": ("deprecated",),
    "duplicate-index": ("duplicate-key",),
    "gmod-realm-mismatch": ("wrong-realm",),
    "gmod-realm-mismatch-heuristic": ("wrong-realm",),
    "gmod-unknown-net-message": ("net-unregistered",),
    "gmod-net-missing-network-counterpart": ("net-unreceived",),
    "gmod-net-read-write-order-mismatch": ("net-mismatch",),
    "gmod-net-read-write-type-mismatch": ("net-mismatch",),
    "gmod-net-read-write-bits-mismatch": ("net-mismatch",),
    "gmod-invalid-hook-name": ("unknown-hook",),
}


def counterparts(name: str) -> tuple[str, ...]:
    """Our rules that report what another checker's rule does."""
    return _PEERS.get(name, ())


def disabled_with(names: set[str]) -> set[str]:
    """Our rules that have no job left once these rules of another checker are off.

    Addons that switch `redundant-parameter` off still want to hear of missing arguments.
    """
    rules = {rule for name in names for rule in counterparts(name)}
    if not {"missing-parameter", "redundant-parameter"} <= names:
        rules.discard("argument-count")
    if "undefined-global" not in names:
        rules.discard("undefined-global")
    if "gmod-realm-mismatch" not in names:
        rules.discard("wrong-realm")
    return rules


def known_rule(name: str) -> str:
    """Raises ValueError, naming the likely rule, for a name that is none of ours."""
    from toolgun_glua.rules.registry import RULES

    if name in RULES:
        return name
    from difflib import get_close_matches

    close = counterparts(name) or get_close_matches(name.lower(), RULES, 1)
    advice = f"Did you mean `{close[0]}`?" if close else "`toolgun rule` lists them."
    raise ValueError(f"there is no rule `{name}`. {advice}")
