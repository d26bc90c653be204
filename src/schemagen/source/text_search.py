"""Find places in a file's text, which is far quicker than walking its syntax tree."""

from collections.abc import Iterable, Iterator


def offsets_of(part: str, text: str) -> Iterator[int]:
    """Where each occurrence of `part` begins."""
    offset = text.find(part)
    while offset >= 0:
        yield offset
        offset = text.find(part, offset + len(part))


def line_numbers(offsets: Iterable[int], text: str) -> Iterator[int]:
    """The line, counted from 1, of each of these offsets, which are in ascending order."""
    line, counted_to = 1, 0
    for offset in offsets:
        line += text.count("\n", counted_to, offset)
        counted_to = offset
        yield line
