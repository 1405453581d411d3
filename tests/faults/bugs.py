"""Two like files, and a way to make toolgun fail on one of them."""

BAD, GOOD = "lua/autorun/server/bad.lua", "lua/autorun/server/good.lua"
CODE = "prnit(1)\nLocalPlayer()\n"
FILES = {BAD: f"-- cursed\n{CODE}", GOOD: CODE}
BOTH = ["undefined-global", "wrong-realm"]


def failing(function, when):
    def instead(*arguments, **options):
        if when(*arguments):
            raise KeyError("a bug")
        return function(*arguments, **options)

    return instead
