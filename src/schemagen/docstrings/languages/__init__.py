"""The words with which people introduce each part of a docstring. A new spelling is a new row in one of these files."""

from collections.abc import Mapping
from typing import NamedTuple

TOOL_IN_CODE = r"(?P<tool>`+[\w.-]+(?:\(\))?`+|(?a:[a-z]\w*_\w+))"
"""Another tool's name, as it stands in a sentence of any language."""
TOOL_CLUE = r"[`_]|[a-z][A-Z]| (?i:tool)"
"""What every way of naming a tool contains, in every language. A sentence without it redirects nowhere."""


class Language(NamedTuple):
    """Regular expressions for the phrases of one language."""

    headings: Mapping[str, str]
    """By role. Each matches a whole heading, in lower case and without its markup."""
    openings: Mapping[str, str]
    """By role. Each matches the start of a sentence, which must go on to say something. Where the telling words
    come last, they are in a lookahead."""
    redirections: tuple[str, ...] = ()
    """Sentences that send the model to another tool, and so say when not to use this one. The group `tool` is its
    name."""


def any_of(*patterns: str) -> str:
    return "|".join(patterns)
