"""Tell from text alone where a file may change something that it imports, so that most files need no parsing.

A use is let off only if it plainly cannot hand the object on: it is called, compared, used as a type, or is prose.
"""

import keyword
import re
from collections.abc import Iterator

from schemagen.readers.source.installed import LIBRARY_PACKAGES
from schemagen.readers.source.namespaces import may_get_module_by_name
from schemagen.readers.source.references import MUTATING_METHODS, SHARING_METHODS

MAX_CONTEXT_CHARACTERS = 200
_IMPORT = re.compile(r"import\b[ \t]*(\((?:[^)#]|#.*)*+\)|(?:\\\n|[^\n;#])*+)")
_IMPORT_START = re.compile(r"(?:^|[;:])\s*(?:from\s+(\.*\w*)[\w.\s\\]*)?$")
_COMMENT = re.compile(r"#.*")
_WORD = re.compile(r"[^\W\d]\w*")
_ATTRIBUTES = re.compile(r"((?:\s*\.\s*\w+)*+)[ \t]*")
_WRITE = re.compile(r"\[|(?:[-+*/|&^%]|//|\*\*|<<|>>)?=(?!=)|:[^\n=]*=(?!=)")
_END_OF_OPERAND = re.compile(r"[,)\]}\n#;:+*|\\]|(?:if|else|or|and|for|in)\b|\Z")
_HANDING_ON_WORDS = ("return", "yield", "from", "in", "or", "and", "else", "del", "await", "for", "as", "match")
_LAST_WORD = re.compile(r"\w+\Z")
_TYPE_POSITION = re.compile(r"(?:[\w)]:|\||\w\[|(?:isinstance|issubclass)\([\w.]+,|\bexcept \(?[\w., ]*)\Z")
_OPEN_SUBSCRIPT = re.compile(r"\w\[[\w\s.,|]*\Z")
_CHANGING_METHODS = MUTATING_METHODS | SHARING_METHODS | {"__setattr__", "__delattr__"}


def may_change_imports(text: str) -> bool:
    """Whether a file may rebind or change anything of another file. If not, `changes_in` finds nothing."""
    return may_get_module_by_name(text) or next(_suspect_uses(text), None) is not None


def suspect_lines(text: str) -> dict[str, list[int]]:
    """For each imported name that may be changed or handed on, the lines where that may happen."""
    lines: dict[str, list[int]] = {}
    line, counted_to = 1, 0
    for offset, name in sorted((offset, name) for name, offset in _suspect_uses(text)):
        line += text.count("\n", counted_to, offset)
        counted_to = offset
        lines.setdefault(name, []).append(line)
    return lines


def _suspect_uses(text: str) -> Iterator[tuple[str, int]]:
    """Each suspect name, with its offset in the text."""
    names = set()
    statements = []
    for statement in _IMPORT.finditer(text):
        if imported := _names_imported_by(statement, text):
            names |= imported
            statements.append(range(*statement.span()))
    for name in names.difference(keyword.kwlist):
        offset = text.find(name)
        while offset >= 0:
            if _is_suspect(name, offset, text) and not any(offset in span for span in statements):
                yield name, offset
            offset = text.find(name, offset + len(name))


def _names_imported_by(statement: re.Match[str], text: str) -> set[str]:
    """The names that an import may bind, unless they are from a library that the project does not change."""
    line_start = text.rfind("\n", 0, statement.start()) + 1
    start = _IMPORT_START.search(text[line_start : statement.start()])
    if start is None or start[1] in LIBRARY_PACKAGES:
        return set()
    imported = _COMMENT.sub("", statement[1])
    if imported.strip() == "*":
        return set(_WORD.findall(text))
    names = set(_WORD.findall(imported))
    if start[1] is None:
        return names - LIBRARY_PACKAGES
    return names


def _is_suspect(name: str, offset: int, text: str) -> bool:
    end = offset + len(name)
    if _is_word_character(text[end : end + 1]) or _is_word_character(text[offset - 1 : offset]):
        return False
    attributes = _ATTRIBUTES.match(text, end)
    assert attributes
    following = attributes.end()
    last_attribute = attributes[1].rpartition(".")[2].strip()
    if text.startswith("(", following) and last_attribute not in _CHANGING_METHODS:
        return False
    if text[offset - 1 : offset] == ".":
        return False
    before = text[max(offset - MAX_CONTEXT_CHARACTERS, 0) : offset]
    if before.rpartition("\n")[2].lstrip().startswith("#"):
        return False
    if attributes[1] and (last_attribute in _CHANGING_METHODS or _WRITE.match(text, following)):
        return True
    if not attributes[1] and _is_class_name(name) and _is_type_position(before.rstrip()):
        return False
    return _is_changed_or_handed_on(before, following, text, has_attributes=bool(attributes[1]))


def _is_changed_or_handed_on(before: str, following: int, text: str, *, has_attributes: bool) -> bool:
    if text.startswith(("[", "+=", "|=", "*=", "-=", "&=", "^="), following):
        return True
    if not _END_OF_OPERAND.match(text, following):
        return False
    starts_line = not before.rpartition("\n")[2].strip()
    before = before.rstrip()
    if before.endswith(("==", "!=", "<=", ">=")):
        return False
    if before.endswith(tuple("(,=[{:*+|\\")):
        return True
    if starts_line:  # It may open an unpacking, or follow a comment inside brackets.
        return has_attributes or "#" in before.rpartition("\n")[2]
    word = _LAST_WORD.search(before[-len("return") - 1 :])
    return word is not None and word[0] in _HANDING_ON_WORDS


def _is_word_character(character: str) -> bool:
    return character.isalnum() or character == "_"


def _is_class_name(name: str) -> bool:
    return name[0].isupper() and not name.isupper()


def _is_type_position(before: str) -> bool:
    line = before.rpartition("\n")[2]
    return bool(_TYPE_POSITION.search(line) or _OPEN_SUBSCRIPT.search(line))
