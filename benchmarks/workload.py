"""The source text that the speed benchmark works on."""

import math
import random
from pathlib import Path

_VERBS = "find list count export review compare forecast audit".split()
_NOUNS = (
    "order invoice parcel ticket refund coupon supplier shelf route driver payment review contract branch asset "
    "budget campaign device employee forum gift hotel journal kiosk lesson"
).split()
_STATES = "open closed pending shipped lost draft archived flagged".split()
_FUNCTION = '''

{decorator}def {name}(
    {noun}_query: str,
    status: Literal["{first}", "{second}", "{third}"] = "{first}",
    limit: int = {limit},
    tags: list[str] | None = None,
    include_{other}: bool = False,
) -> str:
    """{Verb} the {noun} records of region {number} that match a query, with their {other} totals.

    Use for:
        - Questions about which {noun} records region {number} holds.
        - Checking a {noun} against its {other} before a change.

    Do not use:
        - To change a {noun}, or for any region but {number}.

    Args:
        {noun}_query: Words that a {noun} of region {number} must contain.
        status: Which stage to look at, where {first} is the earliest.
        limit: How many {noun} records to return at most.
        tags: Labels that every {noun} must carry.
        include_{other}: Whether to add the linked {other} to each row.

    Examples:
        "Any {second} {noun} for Lviv in region {number}?" -> {name}("Lviv {number}", status="{second}", limit=5)
    """
    return {noun}_query
'''
_FILLER = '''

class Ledger{number}:
    """Sums rows by key."""

    def __init__(self, rows: list[dict], scale: float = {number}.5) -> None:
        self.rows = [row for row in rows if row.get("amount") is not None]
        self.scale = scale

    def totals(self, key: str) -> dict[str, float]:
        found: dict[str, float] = {{}}
        for row in self.rows:
            try:
                found[row[key]] = found.get(row[key], 0.0) + row["amount"] * self.scale
            except KeyError as error:
                raise ValueError(f"no {{key}} in row {{row!r}}") from error
        return dict(sorted(found.items(), key=lambda item: -item[1]))


def report_{number}(rows: list[dict]) -> str:
    return ", ".join(f"{{name}}: {{total:.2f}}" for name, total in Ledger{number}(rows).totals("name").items())
'''


def function_text(number: int, decorator: str = "") -> str:
    """Each number gives another name and text, and one of 336 enums."""
    pick = random.Random(number)
    verb, (noun, other), (first, second, third) = pick.choice(_VERBS), pick.sample(_NOUNS, 2), pick.sample(_STATES, 3)
    name, limit = f"{verb}_{noun}_{number}", pick.randint(10, 99)
    return _FUNCTION.format(Verb=verb.capitalize(), **locals())


def module_text(numbers: range, *, decorated: bool = False) -> str:
    opening = "from typing import Literal\n" + "from schemagen import tool\n" * decorated
    return opening + "".join(function_text(number, "@tool\n" * decorated) for number in numbers)


def write_tools(folder: Path, tools: int, per_file: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for start in range(0, tools, per_file):
        (folder / f"tools_{start}.py").write_text(module_text(range(start, start + per_file), decorated=True))


def write_tree(folder: Path, *, lines: int, tools: int) -> None:
    """Every file has three tools among ordinary code, so none can be passed over."""
    files = tools // 3
    for number in range(files):
        text = module_text(range(number * 3, number * 3 + 3), decorated=True)
        fillers = math.ceil((lines / files - text.count("\n")) / _FILLER.count("\n"))
        text += "".join(_FILLER.format(number=number * fillers + index) for index in range(fillers))
        package = folder / f"package_{number // 20}"
        package.mkdir(parents=True, exist_ok=True)
        (package / f"module_{number}.py").write_text(text)
