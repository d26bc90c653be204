"""A tool's text: the docstring as it is written, and the description that a model receives. Lines count from 0."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

SUMMARY = "summary"
USE_FOR = "use-for"
DO_NOT_USE = "do-not-use"
ARGS = "args"
EXAMPLES = "examples"
REQUIRABLE = (SUMMARY, USE_FOR, DO_NOT_USE, ARGS, EXAMPLES)
_MARKUP_OR_WORD = re.compile(r"</?[\w-]+>|(?:```|~~~)\w*|\bawait\b|^ *\d+[.)]|(?P<word>[^\W_])", re.MULTILINE)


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


class Example(NamedTuple):
    """One valid example. `before + call + after` is the text as the author wrote it."""

    arguments: dict[str, Any]
    request: str | None
    line: int
    before: str
    call: str
    after: str
    is_verbatim: bool
    """Whether `call` shows the model exactly the tool and the arguments that it can use."""
    has_only_arguments: bool
    """Whether the text says nothing but the arguments, so that a provider's own field can replace it."""

    @property
    def text(self) -> str:
        return self.before + self.call + self.after


class Passage(NamedTuple):
    """One section of the description."""

    role: str | None
    heading: str
    parts: tuple[str | Example, ...]

    @property
    def text(self) -> str:
        """The passage as the author wrote it."""
        return self.heading + "".join([part if isinstance(part, str) else part.text for part in self.parts])


class WrongExample(NamedTuple):
    """An example whose arguments do not fit the tool."""

    line: int
    reason: str


def says_something(text: str) -> bool:
    """Whether a text is more than fences, bullets and prompts."""
    return any(match.lastgroup for match in _MARKUP_OR_WORD.finditer(text))


def parse_require(names: Iterable[str]) -> frozenset[str]:
    """Check the value of a `require` option, and return the parts that it names."""
    if isinstance(names, str):
        raise TypeError(f"require takes a collection of names: write require=[{names!r}]")
    required = frozenset(names)
    if unknown := sorted(map(repr, required.difference(REQUIRABLE))):
        raise ValueError(f"require does not know {', '.join(unknown)}; choose from {', '.join(REQUIRABLE)}")
    return required
