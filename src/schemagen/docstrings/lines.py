"""A docstring as lines: their margin, their fences and their list markers."""

import re
from collections.abc import Sequence

_FENCE = r"(`{3,}|~{3,})[^`]*"
_LIST_MARKER = re.compile(r"(?:[-*+•]|\d+[.)]) ")


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def is_list_item(text: str) -> bool:
    """Whether a line, without its indent, opens with a bullet or a number."""
    return _LIST_MARKER.match(text) is not None


def dedented(lines: Sequence[str]) -> list[str]:
    """The lines without their common margin."""
    margin = min([len(line) - len(line.lstrip()) for line in lines if line], default=0)
    return [line[margin:] for line in lines]


def clean_lines(text: str) -> list[str]:
    """The lines up to any form feed, without their common margin. Blank ones stay, so indexes match the source."""
    text = text.partition("\f")[0].replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
    first, *rest = [line.rstrip() for line in text.expandtabs().split("\n")]
    return [first.lstrip(), *dedented(rest)]


def fenced_lines(lines: Sequence[str]) -> frozenset[int]:
    """The lines after the opening of a code fence, up to its close. A fence that never closes hides nothing."""
    fenced: list[int] = []
    open_fence = ""
    opened_at = 0
    for index, line in enumerate(lines):
        match = re.fullmatch(_FENCE, line.lstrip()) if "```" in line or "~~~" in line else None
        if match is None:
            continue
        if not open_fence:
            open_fence, opened_at = match[1], index
        elif match[0].startswith(open_fence):
            fenced.extend(range(opened_at + 1, index + 1))
            open_fence = ""
    return frozenset(fenced)
