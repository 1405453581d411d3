"""Long work calls a `Pause` often, where the workspace is in order, so that other work can cut in.

That work may change the workspace. So whoever pauses does so in `Workspace.attempt`, or else
looks afterwards whether its result holds.
"""

from collections.abc import Callable
from typing import TypeAlias

Pause: TypeAlias = Callable[[], None]


class Overtaken(BaseException):
    """Ends work whose ground has moved. No `Exception`, as that would count as a rule's fault."""


class TakesLong(BaseException):
    """Ends work that has to be brief, before a step that is not."""


def never() -> None:
    """Lets nothing cut in."""
