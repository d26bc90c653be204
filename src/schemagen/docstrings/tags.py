"""Sections and parameter entries that are written as XML-like tags."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from schemagen.docstrings.entry_parts import describe
from schemagen.docstrings.lines import dedented
from schemagen.docstrings.vocabulary import role_of_title
from schemagen.model import ARGS, Entry

_OPENING_TAG = r"<(?P<name>[^\W\d][\w-]{0,60})(?P<attributes>(?: [^<>]{0,500})?)>"
_CLOSING_TAG = r"</([\w-]{1,61})>"
_ATTRIBUTE = r"""([\w-]+) ?= ?("[^"]*"|'[^']*')"""


class Tag(NamedTuple):
    """The opening tag at the start of a line."""

    name: str
    attributes: str
    rest: str
    """The rest of the line."""

    @property
    def title(self) -> str:
        """The name as a heading's words: `when-to-use`, `when_to_use` and `whenToUse` all say "when to use"."""
        return re.sub(r"[-_]|(?<=[a-z])(?=[A-Z])", " ", self.name)

    @property
    def closing(self) -> str:
        return f"</{self.name}>"


def read_tag(text: str) -> Tag | None:
    """The tag with which a line opens. `text` is the line without its indent."""
    match = re.match(_OPENING_TAG, text) if text.startswith("<") else None
    return Tag(match["name"], match["attributes"], text[match.end() :].strip()) if match else None


def closed_tag_names(lines: Sequence[str]) -> set[str]:
    """The names of the tags that are closed somewhere. Any other word in angle brackets is a placeholder."""
    return {name for line in lines if "</" in line for name in re.findall(_CLOSING_TAG, line)}


def without_tags(text: str) -> str:
    """The text without the tags at its two ends."""
    return text if "<" not in text else re.sub(rf"^ *{_OPENING_TAG}|{_CLOSING_TAG}$", "", text)


def tagged_entries(lines: Mapping[int, str], parameters: Mapping[str, object]) -> Iterator[Entry]:
    """The entries written `<param name="x">text</param>` or `<x>text</x>`, among a section's lines by index."""
    tag = None
    start = 0
    for index, line in lines.items():
        opened = None if tag else read_tag(line.lstrip())
        if opened and (opened.name in parameters or role_of_title(opened.title) == ARGS):
            tag, start = opened, index
        if tag is None or not line.endswith(tag.closing):
            continue
        inner_lines = [lines.get(later, "").removesuffix(tag.closing).rstrip() for later in range(start + 1, index + 1)]
        content = "\n".join([tag.rest.removesuffix(tag.closing), *dedented(inner_lines)])
        if entry := _read_element(tag, content, range(start, index + 1), parameters):
            yield entry
        tag = None


def _read_element(tag: Tag, content: str, span: range, parameters: Mapping[str, object]) -> Entry | None:
    """An element's entry. Its attributes, other than the name, follow the text as remarks."""
    attributes = [(key, quoted[1:-1]) for key, quoted in re.findall(_ATTRIBUTE, tag.attributes)]
    name = dict(attributes).get("name", tag.name if tag.name in parameters else None)
    if name is None:
        return None
    flags = re.sub(_ATTRIBUTE, "", tag.attributes).strip()
    remarks = [pair for pair in (*attributes, ("", flags)) if pair != ("name", name)]
    return Entry(name, describe(name, content.strip(), remarks, parameters), span.start, span.stop)
