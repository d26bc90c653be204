"""A docstring, split into sections and parameter entries. Line indexes count from 0."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

SUMMARY = "summary"
USE_FOR = "use-for"
DO_NOT_USE = "do-not-use"
ARGS = "args"
EXAMPLES = "examples"
REQUIRABLE = (SUMMARY, USE_FOR, DO_NOT_USE, ARGS, EXAMPLES)


class Section(NamedTuple):
    """A run of docstring lines under one heading, or of prose under none."""

    role: str | None
    title: str
    markup: str
    """How the heading is written, such as `colon` or `markdown`; `prose` where there is none."""
    start: int
    body: int
    end: int
    inline: str = ""
    """The text after the heading on its own line."""


class Entry(NamedTuple):
    """What a docstring says of one parameter or attribute, and the lines that say it."""

    name: str
    text: str
    start: int
    end: int


class Docstring(NamedTuple):
    """The lines of a docstring, and what was found in them."""

    lines: tuple[str, ...]
    sections: tuple[Section, ...]
    entries: tuple[Entry, ...]
    parts: Mapping[str, tuple[int, ...]]
    """The lines at which the summary and each kind of guidance begin; a kind that is absent has no key."""
    placeholders: Mapping[str, Section]
    """The sections that are empty or only say TODO, by role."""


def parse_require(names: Iterable[str]) -> frozenset[str]:
    """Check the value of a `require` option, and return the parts that it names."""
    if isinstance(names, str):
        raise TypeError(f"require takes a collection of names: write require=[{names!r}]")
    required = frozenset(names)
    if unknown := sorted(map(repr, required.difference(REQUIRABLE))):
        raise ValueError(f"require does not know {', '.join(unknown)}; choose from {', '.join(REQUIRABLE)}")
    return required
