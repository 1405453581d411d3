"""Random valid programs, laid out as people write them."""

import random

NAMES = ["alpha", "beta", "gamma", "items", "ply"]
OPERATORS = ["+", "-", "*", "/", "%", "^", "..", "==", "~=", "<", ">=", "and", "or"]
LITERALS = ["1", "0x1F", "2.5e3", ".5", '"text"', "'a\\n'", "[[long]]", "nil", "true"]


class Programs:
    def __init__(self, seed):
        self.chance = random.Random(seed)

    def name(self):
        return self.chance.choice(NAMES)

    def place(self):
        return self.name() + self.chance.choice(["", ".field", "[1]", ".a.b"])

    def call(self, depth):
        args = ", ".join(self.value(depth + 1) for _ in range(self.chance.randrange(3)))
        return f"{self.place()}{self.chance.choice(['', ':Method'])}({args})"

    def value(self, depth=0):
        forms = [self.place, lambda: self.chance.choice(LITERALS)]
        if depth < 2:
            forms += [
                lambda: self.call(depth),
                lambda: f"{self.value(depth + 1)} {self.chance.choice(OPERATORS)} {self.value(2)}",
                lambda: f"{self.chance.choice(['not ', '- ', '#'])}{self.value(depth + 1)}",
                lambda: f"({self.value(depth + 1)})",
                lambda: f"{{ key = {self.value(depth + 1)}, {self.value(depth + 1)} }}",
            ]
        return self.chance.choice(forms)()

    def block(self, depth, last=()):
        lines = [line for _ in range(self.chance.randint(1, 3)) for line in self.statement(depth)]
        if last and self.chance.random() < 0.4:
            lines.append(self.chance.choice(last))
        return ["\t" + line for line in lines]

    def statement(self, depth):
        forms = [
            lambda: [f"local {self.name()} = {self.value()}"],
            lambda: [f"{self.place()} = {self.value()}"],
            lambda: [self.call(0)],
            lambda: [f"local {self.name()} = {{", f"\tone = {self.value(1)},", "\t[2] = 3,", "}"],
        ]
        if depth < 3:

            def inner(*last):
                return self.block(depth + 1, last)

            forms += [
                lambda: [f"if {self.value()} then", *inner("return"), "end"],
                lambda: [
                    "if alpha then",
                    *inner(),
                    "elseif beta then",
                    *inner(),
                    "else",
                    *inner(),
                    "end",
                ],
                lambda: ["for i = 1, 9 do", *inner("break"), "end"],
                lambda: ["for k, v in pairs(items) do", *inner("break"), "end"],
                lambda: [f"while {self.value()} do", *inner("break"), "end"],
                lambda: ["repeat", *inner(), f"until {self.value()}"],
                lambda: ["function lib.run(a, b)", *inner("return a, b"), "end"],
                lambda: ["local function helper(...)", *inner("return ..."), "end"],
                lambda: ['hook.Add("Think", "id", function()', *inner(), "end)"],
            ]
        return self.chance.choice(forms)()

    def program(self):
        return "\n".join(line for _ in range(3) for line in self.statement(0)) + "\n"
