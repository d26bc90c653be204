"""What an entry has beside its text: the names with which it opens, a type, or a fact of the author's own."""

import re
from collections.abc import Collection, Iterable, Mapping

from schemagen.model import Entry

NAME_SEPARATOR = r", ?(?:and )?| ?[/&、] ?| and "
"""What stands between the names of an entry for several parameters, as in `start / stop: text`."""
_TYPE_WORDS = frozenset(
    "any array array_like bool boolean bytes callable date datetime dict double float frozenset int integer "
    "iterable list mapping number object of optional or path required sequence set str string time timedelta "
    "tuple none union literal decimal".split()
)
_TYPE_LABELS = frozenset({"type", "tipo", "typ", "тип", "类型", "型", "タイプ", "타입", "유형", "kiểu"})


def split_names(written: str) -> list[str]:
    """Each name, without the backticks or stars around it."""
    return [name.strip("\\*` ") for name in re.split(NAME_SEPARATOR, written)]


def declared_name(written: str, parameters: Collection[str]) -> str | None:
    """The parameter that a name means: itself, the same in another letter case, or the owner of a dotted field.

    A hyphen counts as an underscore, since people write a header or an option as its service spells it.
    """
    if written in parameters:
        return written
    name = written.partition(".")[0].partition("[")[0]
    if name in parameters:
        return name
    spelling = name.casefold().replace("-", "_")
    return next((parameter for parameter in parameters if parameter.casefold() == spelling), None)


def named_entries(names: Iterable[str], text: str, span: range, parameters: Collection[str]) -> list[Entry]:
    """An entry for each name. One that was written for a field, as `user.age`, says so first."""
    entries = []
    for written in names:
        name = declared_name(written, parameters) or written
        entries.append(Entry(name, f"{written}: {text}" if len(written) > len(name) else text, span.start, span.stop))
    return entries


def describe(name: str, text: str, remarks: Iterable[tuple[str, str]], parameters: Mapping[str, object]) -> str:
    """An entry's text, followed by its labelled remarks in brackets: "How many. (Default: 10; Unit: rows)"."""
    kept = []
    for label, value in remarks:
        is_type = label.casefold() in _TYPE_LABELS and is_only_a_type(value.strip("`"), name, parameters)
        if is_type or not value.strip("-–— "):
            continue
        kept.append(f"{label}: {value}".removeprefix(": "))
    return f"{text} ({'; '.join(kept)})".lstrip() if kept else text


def with_remark(text: str, remark: str | None, name: str, parameters: Mapping[str, object]) -> str:
    """Add a remark such as "in seconds" to an entry's text, but not one such as "int, optional"."""
    return text if not remark or is_only_a_type(remark, name, parameters) else f"{text} ({remark})".lstrip()


def is_only_a_type(text: str, name: str, parameters: Mapping[str, object]) -> bool:
    """Whether a text about the parameter `name` says nothing but a type."""
    if '"' in text or "'" in text or text.endswith("."):
        return False
    classes = [word for word in re.findall(r"[\w.]+", text) if word.lower() not in _TYPE_WORDS]
    if not classes:
        return True
    if len(classes) > 1 and not re.search(r"[\[|,]| or ", text):
        return False
    # The parameter's name and annotation tell a class, such as Order, from a word, such as Seconds.
    declaration = f"{name} {parameters.get(name, '')}".lower()
    if "[" not in text and any(word.istitle() and word.lower() not in declaration for word in classes):
        return False
    return all(word.isascii() and not word.isupper() and re.match(r"[A-Z]|[a-z]\w*\.\w", word) for word in classes)
