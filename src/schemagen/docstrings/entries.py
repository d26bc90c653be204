"""Parameter entries in Google, NumPy and Sphinx style, and as Markdown lists."""

import re
from collections.abc import Collection, Iterator, Sequence

from schemagen.docstrings.vocabulary import role_of_title
from schemagen.model import Entry, Section

_NAME = r"(?:\\?\*){0,2}[^\W\d][\w.\[\]]{0,99}"
_ENTRY = re.compile(
    rf"(?:[-*+•] +|\d+[.)] +)?[`*]{{0,3}}(?P<names>{_NAME}(?:, ?{_NAME}){{0,20}})[`*]{{0,3}}"
    r"(?: ?[(（](?P<type>(?:[^()（）]|\([^()]{0,99}\)){0,200})[)）]\*{0,2})?"
    r"(?: {0,40}[:：](?!//)(?:\*\*(?= |$))?| +(?:--?|[–—])(?= )|$)(?P<text>.*)"
)
_FIELD = re.compile(r"[:@](?P<field>\w+) +(?:(?P<type>[^:]{1,200}) )?(?P<name>[^\s:]+) ?:(?P<text>.*)")
_TYPE_WORDS = frozenset(
    "any array array_like bool boolean bytes callable date datetime dict double float frozenset int integer "
    "iterable list mapping number object of optional or path required sequence set str string time timedelta "
    "tuple".split()
)


def entry_name(text: str) -> str | None:
    match = _ENTRY.match(text)
    return match["names"].lstrip("\\*") if match else None


def read_entries(lines: Sequence[str], section: Section, names: Collection[str]) -> Iterator[Entry]:
    """The entries of a parameter section. Lines that belong to none are left to the description."""
    if section.markup == "field":
        yield from _read_field(lines, section)
        return
    numpy = section.markup == "underline"
    body = {index: lines[index] for index in range(section.body, section.end) if lines[index]}
    if section.inline:
        margin = min(map(_indent, body.values()), default=0)
        body = {section.start: " " * margin + section.inline, **body}

    opening: re.Match[str] | None = None
    start = last = margin = 0
    for index, line in body.items():
        deeper = opening is not None and _indent(line) > margin
        match = None if deeper else _match_entry(line.lstrip(), names, numpy)
        if match is None and opening and (deeper or (index == last + 1 and not numpy and not line.endswith(":"))):
            last = index
            continue
        if opening:
            yield from _entries(opening, lines, start, last + 1, names, numpy)
        opening, start, last, margin = match, index, index, _indent(line)
    if opening:
        yield from _entries(opening, lines, start, last + 1, names, numpy)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _match_entry(text: str, names: Collection[str], numpy: bool) -> re.Match[str] | None:
    match = _ENTRY.match(text)
    if match is None:
        return None
    name = match["names"].lstrip("\\*")
    if name in names or all(_declared(part.strip(), names) for part in name.split(",")):
        return match
    # Without a parameter to go by, only what is plainly a name with its text counts: "None" and "Note: ..." do not.
    is_labelled = ":" in text or "：" in text or bool(match["text"])
    is_name = name.isascii() and not name[0].isupper() and (numpy or "," not in name) and not role_of_title(name)
    return match if is_labelled and is_name else None


def _declared(written: str, names: Collection[str]) -> str | None:
    """The parameter that a name means: itself, the same in another letter case, or the owner of a dotted field."""
    name = re.split(r"[.\[]", written.lstrip("\\*"))[0]
    return name if name in names else next((other for other in names if other.casefold() == name.casefold()), None)


def _entries(
    match: re.Match[str], lines: Sequence[str], start: int, end: int, names: Collection[str], numpy: bool
) -> Iterator[Entry]:
    text, remark = match["text"].strip(), match["type"]
    if numpy and (end > start + 1 or _is_only_a_type(text)):
        text, remark = "", text or remark
    text = _with_remark(_joined(text, lines[start + 1 : end]), remark)
    for part in match["names"].split(","):
        written = part.strip().lstrip("\\*")
        name = written if written in names else _declared(written, names) or written
        yield Entry(name, f"{written}: {text}" if len(written) > len(name) else text, start, end)


def _read_field(lines: Sequence[str], section: Section) -> Iterator[Entry]:
    match = _FIELD.match(lines[section.start].lstrip())
    if match is None:
        return
    text = _joined(match["text"].strip(), lines[section.body : section.end])
    text = _with_remark(_with_remark("", text) if match["field"] == "type" else text, match["type"])
    yield Entry(match["name"].lstrip("\\*"), text, section.start, section.end)


def _joined(first: str, rest: Sequence[str]) -> str:
    if not rest:
        return first
    margin = min((_indent(line) for line in rest if line), default=0)
    return "\n".join([first, *(line[margin:] for line in rest)]).strip()


def _with_remark(text: str, remark: str | None) -> str:
    """The schema says the type better than `(int, optional)` does, but `(in seconds)` is the author's own fact."""
    return text if not remark or _is_only_a_type(remark) else f"{text} ({remark})".lstrip()


def _is_only_a_type(text: str) -> bool:
    words = re.findall(r"[\w.]+", text)
    classes = [word for word in words if word.lower() not in _TYPE_WORDS]
    if '"' in text or "'" in text or text.endswith(".") or (len(classes) > 1 and not re.search(r"[\[|,]| or ", text)):
        return False
    return all(word.isascii() and not word.isupper() and re.match(r"[A-Z]|[a-z]\w*\.\w", word) for word in classes)
