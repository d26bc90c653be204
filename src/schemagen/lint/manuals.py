"""The rules' docstrings as the page `docs/rules.md`."""

import re
from collections.abc import Sequence
from textwrap import dedent
from typing import NamedTuple

from schemagen.lint.rule import Rule

_INTRODUCTION = """\
# Rules

Errors stop `Toolset(...)` and `export`. Warnings belong to `check`, and fail it only with `--strict`. Each sample shows
one rule and leaves out its imports. This page is the output of `schemagen rule --output-format markdown`.
"""


class Manual(NamedTuple):
    explanation: str
    bad: str
    good: str


def read_manual(rule: Rule) -> Manual:
    explanation, bad, good = [*re.split(r"\n(?:Bad|Good):\n", rule.manual), "", ""][:3]
    return Manual(explanation.strip(), dedent(bad).strip(), dedent(good).strip())


def manual_page(rules: Sequence[Rule]) -> str:
    index = (f"| [`{rule.name}`](#{rule.name}) | {rule.severity} | {rule.summary} |\n" for rule in rules)
    pieces = [_INTRODUCTION, "".join(["| Rule | Kind | Fires when |\n|---|---|---|\n", *index])]
    for rule in rules:
        explanation, bad, good = read_manual(rule)
        pieces.append(
            f"## {rule.name}\n\n{explanation}\n\nBad:\n\n```python\n{bad}\n```\n\nGood:\n\n```python\n{good}\n```\n"
        )
    return "\n".join(pieces)
