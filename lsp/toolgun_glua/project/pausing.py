"""Long work calls a `Pause` often, where the workspace is in order, so that other work can cut in.

That work may change the workspace. So whoever pauses looks afterwards whether its result holds.
"""

from collections.abc import Callable
from typing import TypeAlias

Pause: TypeAlias = Callable[[], None]


def never() -> None:
    """Lets nothing cut in."""
