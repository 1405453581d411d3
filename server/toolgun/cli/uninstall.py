"""`toolgun uninstall`: exits with 1 when the user declines, and with 2 when it cannot be done."""

import argparse

from toolgun.errors import ToolgunError
from toolgun.install import terminal
from toolgun.install.plan import NO_GAME, Removal, known_games


def configure(parser: argparse.ArgumentParser) -> None:
    terminal.add_options(parser, yes=True)


def run(args: argparse.Namespace) -> int:
    with terminal.session():
        plans = [Removal.plan(game) for game in known_games(args.game)]
        if not plans:
            raise ToolgunError(NO_GAME)
        for plan in plans:
            if steps := list(plan.steps()):
                terminal.confirm(f"In {plan.game}, toolgun will:", steps, yes=args.yes)
            plan.carry_out()
            print("Uninstalled." if steps else f"toolgun is not installed in {plan.game}.")
    return 0
