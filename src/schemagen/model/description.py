"""The description that a model receives: passages of text, with the examples that stand in them."""

import re
from typing import Any, NamedTuple

_MARKUP_OR_WORD = re.compile(r"</?[\w-]+>|(?:```|~~~)\w*|\bawait\b|^ *\d+[.)]|(?P<word>[^\W_])", re.MULTILINE)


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
        return self.heading + "".join(part if isinstance(part, str) else part.text for part in self.parts)


class WrongExample(NamedTuple):
    """An example whose arguments do not fit the tool."""

    line: int
    reason: str


def says_something(text: str) -> bool:
    """Whether a text is more than fences, bullets and prompts."""
    return any(match.lastgroup for match in _MARKUP_OR_WORD.finditer(text))
