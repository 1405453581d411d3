"""Deciding whether a name is a slip for another."""

import re
from collections.abc import Collection

from msgspec import Struct

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^A-Z0-9_]+|[0-9]+")


class Suggestion(Struct, frozen=True):
    name: str
    slip: bool
    """So close that the name as written is hardly meant."""


def suggest(name: str, *pools: Collection[str]) -> Suggestion | None:
    """The likeliest intended name. Earlier pools win ties."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    reach = 1 if len(name) < 5 else 2 if len(name) < 12 else 3
    ranked = [
        (not _is_slip(name, candidate, distance), distance, order, candidate)
        for order, pool in enumerate(pools)
        for candidate, distance, _ in process.extract(
            name,
            list(pool),
            scorer=OSA.distance,
            processor=str.lower,
            score_cutoff=reach,
            limit=None,
        )
        if candidate != name and (candidate[0].isidentifier() or not candidate.isascii())
    ]
    if not ranked or len(name) < 3:
        return None
    doubtful, _, _, best = min(ranked)
    return Suggestion(best, not doubtful)


def _is_slip(name: str, candidate: str, distance: int) -> bool:
    """One wrong keystroke inside a word. `GetX` for `GetY`, or `SetPos` for `GetPos`, is none."""
    if distance == 0 or len(name) < 4:
        return distance == 0
    if distance > 1:
        return False
    written, meant = name.lower(), candidate.lower()
    if sorted(written) == sorted(meant):
        return True
    if re.sub(r"[0-9_]", "", written) == re.sub(r"[0-9_]", "", meant):
        return False
    ours, theirs = _WORDS.findall(name), _WORDS.findall(candidate)
    if len(ours) != len(theirs):
        return False
    word, other = next(
        (a.lower(), b.lower()) for a, b in zip(ours, theirs, strict=True) if a.lower() != b.lower()
    )
    if word == other + "s" or other == word + "s":
        return False
    if len(word) == len(other):
        return len(word) > 4 or (len(word) == 4 and len(name) > 7 and word[0] == other[0])
    return max(len(word), len(other)) > 3
