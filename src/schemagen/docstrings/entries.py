"""Parameter entries in Google, NumPy and Sphinx style, and as Markdown lists."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from schemagen.docstrings.vocabulary import role_of_title
from schemagen.model import Entry, Section

_NAME = r"(?:\\?\*){0,2}[^\W\d][\w.\[\]]{0,99}"
_ENTRY = re.compile(
    rf"(?:[-*+•] +|\d+[.)] +)?[`*]{{0,3}}(?P<names>{_NAME}(?:, ?{_NAME}){{0,20}})[`*]{{0,3}}"
    r"(?: ?[(（](?P<type>(?:[^()（）]|\([^()]{0,99}\)){0,200})[)）]\*{0,2})?"
    r"(?: {0,40}[:：](?!//)(?:\*\*(?= |$))?| +(?:--?|[–—])(?= )|$)(?P<text>.*)"
)
_FIELD = re.compile(r"[:@](?P<field>\w+) +(?:(?P<type>[^:]{1,200}) )?(?P<name>[^\s:]+) ?:(?P<text>.*)")
# `name: type` in backticks, and name [type], say what name (type) says.
_OTHER_TYPE_NOTATION = re.compile(r"(?:`(\w+): ([^`]{1,99})`|(\w+) \[([\w ,|]{1,99})\])(?= ?[-–—:])")
_FIELD_TYPE_LAST = re.compile(r"([:@]\w+) +(\w+) ?\(([^:]{1,200})\)(?= ?:)")
_BULLET = re.compile(r"[-*+•] ")
_TYPE_WORDS = frozenset(
    "any array array_like bool boolean bytes callable date datetime dict double float frozenset int integer "
    "iterable list mapping number object of optional or path required sequence set str string time timedelta "
    "tuple none union literal decimal".split()
)


def entry_name(text: str) -> str | None:
    match = _ENTRY.match(text)
    return match["names"].lstrip("\\*") if match else None


def read_entries(lines: Sequence[str], section: Section, names: Mapping[str, object]) -> Iterator[Entry]:
    """The entries of a parameter section. Lines that belong to none are left to the description."""
    if section.markup == "field":
        yield from _read_field(lines, section, names)
        return
    numpy = section.markup == "underline"
    body = {index: lines[index] for index in range(section.body, section.end) if lines[index]}
    if section.inline:
        margin = min(map(_indent, body.values()), default=0)
        body = {section.start: " " * margin + section.inline, **body}

    opening: re.Match[str] | None = None
    start = last = margin = 0
    for index, line in body.items():
        deeper = opening is not None and _continues(opening, line.lstrip(), _indent(line) - margin, names)
        match = None if deeper else _match_entry(line.lstrip(), names, numpy)
        if match is None and opening and (deeper or (index == last + 1 and not numpy and not line.endswith(":"))):
            last = index
            continue
        if opening:
            yield from _entries(opening, lines, start, last + 1, names, numpy)
        opening, start, last, margin = match, index, index, _indent(line)
    if opening:
        yield from _entries(opening, lines, start, last + 1, names, numpy)


def _continues(opening: re.Match[str], text: str, further_in: int, names: Collection[str]) -> bool:
    """Whether a line belongs to the open entry, whatever it looks like."""
    if further_in not in (0, 1):
        return further_in > 0
    is_its_list = _BULLET.match(text) and not _BULLET.match(opening.string)
    return bool(further_in or is_its_list or text.startswith("default:")) and entry_name(text) not in names


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _match_entry(text: str, names: Collection[str], numpy: bool) -> re.Match[str] | None:
    if ("`" in text or " [" in text) and (other := _OTHER_TYPE_NOTATION.match(text, 2 * bool(_BULLET.match(text)))):
        text = f"{text[: other.start()]}{other[1] or other[3]} ({other[2] or other[4]}){text[other.end() :]}"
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
    match: re.Match[str], lines: Sequence[str], start: int, end: int, hints: Mapping[str, object], numpy: bool
) -> Iterator[Entry]:
    text, remark = match["text"].strip(), match["type"]
    known = f"{match['names']} {hints.get(match['names'], '')}" if remark or numpy or " : " in match.string else ""
    has_body = end > start + 1
    if (numpy and has_body) or ((numpy or (has_body and " : " in match.string)) and _is_only_a_type(text, known)):
        text, remark = "", text or remark
    text = _with_remark(_joined(text, lines[start + 1 : end]), remark, known)
    for part in match["names"].split(","):
        written = part.strip().lstrip("\\*")
        name = written if written in hints else _declared(written, hints) or written
        yield Entry(name, f"{written}: {text}" if len(written) > len(name) else text, start, end)


def _read_field(lines: Sequence[str], section: Section, hints: Mapping[str, object]) -> Iterator[Entry]:
    match = _FIELD.match(_FIELD_TYPE_LAST.sub(r"\1 \3 \2", lines[section.start].lstrip(), count=1))
    if match is None:
        return
    text = _joined(match["text"].strip(), lines[section.body : section.end])
    known = f"{match['name']} {hints.get(match['name'], '')}"
    text = _with_remark(_with_remark("", text, known) if match["field"] == "type" else text, match["type"], known)
    yield Entry(match["name"].lstrip("\\*"), text, section.start, section.end)


def _joined(first: str, rest: Sequence[str]) -> str:
    if not rest:
        return first
    margin = min((_indent(line) for line in rest if line), default=0)
    return "\n".join([first, *(line[margin:] for line in rest)]).strip()


def _with_remark(text: str, remark: str | None, known: str) -> str:
    """The schema says the type better than `(int, optional)` does, but `(in seconds)` is the author's own fact."""
    return text if not remark or _is_only_a_type(remark, known) else f"{text} ({remark})".lstrip()


def _is_only_a_type(text: str, known: str) -> bool:
    """`known` is the parameter's name and annotation, which tell a class such as Order from a word such as Seconds."""
    words = re.findall(r"[\w.]+", text)
    classes = [word for word in words if word.lower() not in _TYPE_WORDS]
    if '"' in text or "'" in text or text.endswith(".") or (len(classes) > 1 and not re.search(r"[\[|,]| or ", text)):
        return False
    if "[" not in text and any(word.istitle() and word.lower() not in known.lower() for word in classes):
        return False
    return all(word.isascii() and not word.isupper() and re.match(r"[A-Z]|[a-z]\w*\.\w", word) for word in classes)
