"""Parameter entries in Google, NumPy and Sphinx style, as Markdown lists and tables, and in tags."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, zip_longest
from operator import attrgetter
from typing import NamedTuple

from schemagen.docstrings import entry_parts
from schemagen.docstrings.headings import Markup
from schemagen.docstrings.lines import dedented, indent_of
from schemagen.docstrings.tables import Table, read_table, table_entries
from schemagen.docstrings.tags import Tag, read_tag, tagged_entries
from schemagen.docstrings.vocabulary import role_of_title
from schemagen.model import Docstring, Entry, Section

_NAME = r"(?:\\?\*){0,2}[^\W\d](?:[\w.\[\]]|-(?=\w)){0,99}"
_ENTRY = (
    r"(?:[-*+•] +|\d+[.)] +|・)?"
    rf"[`*]{{0,3}}(?P<names>{_NAME}(?:[`*]{{0,3}}(?:{entry_parts.NAME_SEPARATOR})`?{_NAME}){{0,20}})[`*]{{0,3}}"
    r"(?: ?[(（](?P<type>(?:[^()（）]|\([^()]{0,99}\)){0,200})[)）]\*{0,2})?"
    r"(?: {0,40}[:：](?!//)(?:\*\*(?= |$))?| +(?:--?|[–—])(?= )|$)(?P<text>.*)"
)
_BULLETS = ("- ", "* ", "+ ", "• ")

_FIELD = r"[:@](?P<field>\w+) +(?:(?P<type>[^:]{1,200}) )?(?P<name>[^\s:]+) ?:(?P<text>.*)"
_FIELD_WITH_TYPE_LAST = r"([:@]\w+) +(\w+) ?\(([^:]{1,200})\)(?= ?:)"
_TYPE_IN_BACKTICKS = r"^([-*+•] )?`(\w+): ([^`]{1,99})`(?= ?[-–—:])"
_TYPE_IN_SQUARE_BRACKETS = r"^([-*+•] )?(\w+) \[([\w ,|]{1,99})\](?= ?[-–—:])"


class _Opening(NamedTuple):
    """The first line of an entry."""

    line: str
    """Without its indent."""
    indent: int
    names: list[str]
    remark: str | None
    """What stands in brackets after the names."""
    text: str


def entry_name(text: str) -> str | None:
    """The first name of the entry that a line would open. `text` is the line without its indent."""
    match = re.match(_ENTRY, text)
    return None if match is None else entry_parts.split_names(match["names"])[0]


def opens_described_entry(text: str, parameters: Collection[str]) -> bool:
    """Whether a line names a parameter and goes on to describe it."""
    opening = _read_opening(text, parameters, is_numpy=False)
    return opening is not None and opening.names[0] in parameters and bool(opening.text)


def read_entries(lines: Sequence[str], section: Section, parameters: Mapping[str, object]) -> list[Entry]:
    """The entries of a parameter section. Lines that belong to none are left to the description."""
    if section.markup == Markup.FIELD:
        return list(_field_entries(lines, section, parameters))
    tag = read_tag(lines[section.start].lstrip()) if section.markup == Markup.TAG else None
    if tag and "name=" in tag.attributes:  # The section is itself an entry, and not a list of them.
        return list(tagged_entries({index: lines[index] for index in range(section.start, section.end)}, parameters))

    body = _body_lines(lines, section, tag)
    # Tags are entries only in a section that opens with one. Later on, they are an entry's text.
    opens_with_tag = next(iter(body.values()), "").lstrip().startswith("<")
    entries = list(tagged_entries(body, parameters)) if opens_with_tag else []
    taken = lines_of(entries)
    for table in _tables_in(lines, body, section.end):
        if rows := list(table_entries(table, parameters)):
            entries += rows
            taken.update(range(table.start, table.end))
    for is_taken, indexes in groupby(body, key=taken.__contains__):
        if not is_taken:
            entries += _listed_entries(body, list(indexes), parameters, is_numpy=section.markup == Markup.UNDERLINE)
    return sorted(entries, key=attrgetter("start"))


def lines_of(entries: Iterable[Entry]) -> set[int]:
    """The indexes of the lines that these entries fill."""
    return {index for entry in entries for index in range(entry.start, entry.end)}


def marked_up_entries(docstring: Docstring) -> list[Entry]:
    """The indented entries under `Args:` that open with a bullet or the like, which the frameworks' parsers lose."""
    blocks = [range(each.start, each.end) for each in docstring.sections if each.markup is Markup.COLON]
    listed = [entry for entry in docstring.entries if any(entry.start in block for block in blocks)]
    return [each for each in listed if re.match(r" +(?:[-*+•] |`|\*\*\w+\*|\w+, ).*:", docstring.lines[each.start])]


def _body_lines(lines: Sequence[str], section: Section, tag: Tag | None) -> dict[int, str]:
    """A section's lines by index, without its heading, the close of its `tag` and its blank lines."""
    body = {index: lines[index] for index in range(section.body, section.end) if lines[index]}
    if tag and body:
        last = max(body)
        body[last] = body[last].removesuffix(tag.closing).rstrip()
        if not body[last]:
            del body[last]
    if not section.inline:
        return body
    margin = min(map(indent_of, body.values()), default=0)
    return {section.start: " " * margin + section.inline, **body}


def _tables_in(lines: Sequence[str], body: Mapping[int, str], end: int) -> Iterator[Table]:
    """The tables of a section. One that is indented under an entry is that entry's text, and is passed over."""
    candidates = [index for index, line in body.items() if "|" in line]
    margin = min(map(indent_of, body.values())) if candidates else 0
    read_until = 0
    for index in candidates:
        if index < read_until or indent_of(body[index]) > margin:
            continue
        if table := read_table(lines, index, end):
            read_until = table.end
            yield table


def _listed_entries(
    body: Mapping[int, str], indexes: list[int], parameters: Mapping[str, object], *, is_numpy: bool
) -> Iterator[Entry]:
    """The entries that each open on a line of their own, and go on in the lines below."""
    opening = None
    for index, following in zip_longest(indexes, indexes[1:]):
        if opening is None:
            start, opening = index, _read_opening(body[index], parameters, is_numpy=is_numpy)
        may_wrap = following == index + 1 and not is_numpy
        if opening and not (following and _continues(opening, body[following], parameters, may_wrap=may_wrap)):
            yield from _entries(opening, body, range(start, index + 1), parameters, is_numpy=is_numpy)
            opening = None


def _continues(opening: _Opening, line: str, parameters: Collection[str], *, may_wrap: bool) -> bool:
    """Whether a line belongs to the open entry. With `may_wrap`, it need not be indented for that."""
    text = line.lstrip()
    further_in = len(line) - len(text) - opening.indent
    if further_in > 1:
        return True
    if text.partition(": ")[0] in parameters:
        return False
    is_its_list = text.startswith(_BULLETS) and not opening.line.startswith(_BULLETS)
    looks_subordinate = further_in == 1 or (further_in == 0 and (is_its_list or text.startswith("default:")))
    if looks_subordinate and entry_name(text) not in parameters:
        return True
    return may_wrap and not line.endswith(":") and _read_opening(text, parameters, is_numpy=False) is None


def _entries(
    opening: _Opening, body: Mapping[int, str], span: range, parameters: Mapping[str, object], *, is_numpy: bool
) -> list[Entry]:
    """One entry for each of an opening's names."""
    line, _, names, remark, text = opening
    has_body = len(span) > 1
    if not (has_body or is_numpy or remark) and len(names) == 1 and names[0] in parameters:
        return [Entry(names[0], text, span.start, span.stop)]  # In the usual `name: text`, nothing is left to work out.
    subject = ", ".join(names)
    may_be_type = is_numpy or (has_body and " : " in line)  # As in NumPy's `name : type`.
    if (is_numpy and has_body) or (may_be_type and entry_parts.is_only_a_type(text, subject, parameters)):
        text, remark = "", text or remark
    text = _joined(text, [body.get(index, "") for index in span[1:]])
    text = entry_parts.with_remark(text, remark, subject, parameters)
    return entry_parts.named_entries(names, text, span, parameters)


def _read_opening(line: str, parameters: Collection[str], *, is_numpy: bool) -> _Opening | None:
    """The entry that a line opens, if any."""
    text = line.lstrip()
    indent = len(line) - len(text)
    name, colon, description = text.partition(": ")
    if colon and name in parameters:
        return _Opening(text, indent, [name], None, description.strip())  # The usual form needs no pattern.
    if "`" in text or " [" in text:
        text = re.sub(_TYPE_IN_SQUARE_BRACKETS, r"\1\2 (\3)", re.sub(_TYPE_IN_BACKTICKS, r"\1\2 (\3)", text))
    match = re.match(_ENTRY, text)
    if match is None:
        return None
    opening = _Opening(text, indent, entry_parts.split_names(match["names"]), match["type"], match["text"].strip())
    if all(entry_parts.declared_name(name, parameters) for name in opening.names):
        return opening

    # Without a parameter to go by, only what is plainly a name with its text counts: "None" and "Note: ..." do not.
    if len(opening.names) > 1 and not (is_numpy and "," in match["names"]):
        return None
    name = opening.names[0]
    is_labelled = ":" in text or "：" in text or bool(match["text"])
    is_a_name = name.isascii() and not (name[0].isupper() or "-" in name or role_of_title(name))
    return opening if is_labelled and is_a_name else None


def _field_entries(lines: Sequence[str], section: Section, parameters: Mapping[str, object]) -> Iterator[Entry]:
    """The entry of a `:param x:` or a `:type x:`."""
    first_line = re.sub(_FIELD_WITH_TYPE_LAST, r"\1 \3 \2", lines[section.start].lstrip(), count=1)
    match = re.match(_FIELD, first_line)
    if match is None:
        return
    text = _joined(match["text"].strip(), lines[section.body : section.end])
    names, remark = entry_parts.split_names(f"{match['type'] or ''} {match['name']}".strip()), None
    if not all(name in parameters for name in names):  # What stands before the last word is a type.
        names, remark = entry_parts.split_names(match["name"]), match["type"]
    for name in names:
        own_text = entry_parts.with_remark("", text, name, parameters) if match["field"] == "type" else text
        yield Entry(name, entry_parts.with_remark(own_text, remark, name, parameters), section.start, section.end)


def _joined(first_line: str, later_lines: Sequence[str]) -> str:
    return "\n".join([first_line, *dedented(later_lines)]).strip()
