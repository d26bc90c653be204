"""The rules' docstrings as the page `docs/rules.md`."""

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
    """A rule's manual in its three parts."""
    explanation, _, samples = rule.manual.partition("\nBad:\n")
    bad, _, good = samples.partition("\nGood:\n")
    return Manual(explanation.strip(), dedent(bad).strip(), dedent(good).strip())


def manual_page(rules: Sequence[Rule]) -> str:
    """The Markdown page: a table of the rules, and then each one's manual."""
    table = ["| Rule | Kind | Fires when |", "|---|---|---|"]
    table += [f"| [`{rule.name}`](#{rule.name}) | {rule.severity} | {rule.summary} |" for rule in rules]
    return "\n".join([_INTRODUCTION, "\n".join(table) + "\n", *map(_section, rules)])


def _section(rule: Rule) -> str:
    explanation, bad, good = read_manual(rule)
    return f"## {rule.name}\n\n{explanation}\n\nBad:\n\n```python\n{bad}\n```\n\nGood:\n\n```python\n{good}\n```\n"
