"""The source text that the speed benchmark works on."""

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
_TERSE_FUNCTION = '''

def {name}(query: str, region: str, limit: int = {limit}, tags: list[str] | None = None, exact: bool = False) -> str:
    """{Verb} the {noun} records of region {number}.

    Use for: questions about a {noun}.

    Do not use: to change a {noun}.

    Args:
        query: Words in the {noun}.
        region: Where it is.
        limit: How many at most.
        tags: Its labels.
        exact: Whether every word must match.

    Examples:
        "Any {noun} in Lviv?" -> {name}("{other}", "Lviv", limit=5, tags=["{first}"])
    """
    return query
'''
_NESTED_FUNCTION = '''

class Stage{number}(Enum):
    FIRST = "{first}"
    SECOND = "{second}"


class Address{number}(BaseModel):
    street: str = Field(description="Where the {noun} goes.")
    postcode: str = Field(description="As the {other} gives it.", max_length=12)


class Entry{number}(BaseModel):
    """One {noun} of region {number}."""

    title: str = Field(description="What the {noun} is called.")
    address: Address{number} = Field(description="Its place.")
    amounts: list[int] = Field(default_factory=list, description="One for each {other}.")


def {name}(entry: Entry{number}, stage: Stage{number} = Stage{number}.FIRST, limit: int = {limit}) -> str:
    """{Verb} the {noun} records of region {number} that are like a given one.

    Use for:
        - Questions about which {noun} records region {number} holds.

    Do not use:
        - To change a {noun}, or for any region but {number}.

    Args:
        entry: The {noun} to compare with.
        stage: Which stage to look at, where {first} is the earliest.
        limit: How many {noun} records to return at most.

    Examples:
        "Any {noun} in Lviv?" -> {name}({{"title": "a", "address": {{"street": "Rynok", "postcode": "79000"}}}})
    """
    return entry.title
'''


def _words_for(number: int) -> dict[str, object]:
    """Each number gives another name and text, and one of 336 enums."""
    pick = random.Random(number)
    verb, (noun, other), (first, second, third) = pick.choice(_VERBS), pick.sample(_NOUNS, 2), pick.sample(_STATES, 3)
    states = {"first": first, "second": second, "third": third}
    names = {"name": f"{verb}_{noun}_{number}", "Verb": verb.capitalize(), "noun": noun, "other": other}
    return {"number": number, "limit": pick.randint(10, 99), **names, **states}


def module_text(numbers: range, *, decorated: bool = False) -> str:
    """A module of functions whose parameters are plain types."""
    imports, decorator = "from typing import Literal\n", ""
    if decorated:
        imports += "from schemagen import tool\n"
        decorator = "@tool\n"
    return imports + "".join(_FUNCTION.format(decorator=decorator, **_words_for(number)) for number in numbers)


def terse_module_text(numbers: range) -> str:
    """A module of functions with five parameters, an example and little text, which spares a peer more than us."""
    return "".join(_TERSE_FUNCTION.format(**_words_for(number)) for number in numbers)


def nested_module_text(numbers: range) -> str:
    """A module of functions that each take an enum and a nested model of their own."""
    imports = "from enum import Enum\nfrom pydantic import BaseModel, Field\n"
    return imports + "".join(_NESTED_FUNCTION.format(**_words_for(number)) for number in numbers)


def write_tools(folder: Path, tools: int, per_file: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for start in range(0, tools, per_file):
        (folder / f"tools_{start}.py").write_text(module_text(range(start, start + per_file), decorated=True))
