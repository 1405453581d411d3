"""The file was not checked, and the message says why.

It is an error when the file cannot be opened, is larger than 8 MB, is saved as UTF-16, or is
binary or compiled. It is a hint when the file is in another language and nothing includes it.
"""

from toolgun_glua.rules.rule import Rule

RULE = Rule(
    name="unreadable-file",
    explanation=__doc__,
    bad="-- lua/entities/robot/macros.lua\nmacro twice(x)\nmacro half(x)\nmacro square(x)",
    good="-- lua/entities/robot/macros.lua\nlocal function twice(x) return x * 2 end\nreturn twice",
)
