"""Tell from text alone where a file may change something that it imports, so that most files need no parsing.

A use is a suspect if it writes into the object, or hands it on to code that might. Inside a definition, a class that
stands where types do is let off, and so is a member of a class: those are most of all uses.
"""

import keyword
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from schemagen.source.effects.references import MUTATING_METHODS, SHARING_METHODS
from schemagen.source.installed import LIBRARY_PACKAGES
from schemagen.source.text_search import line_numbers, offsets_of

MAX_CONTEXT_CHARACTERS = 120
_IMPORT = re.compile(r"import\b[ \t]*(\((?:[^)#]|#.*)*+\)|(?:\\\n|[^\n;#])*+)")
_IMPORT_START = re.compile(r"(?:^|[;:])\s*(?:from\s+(\.*\w*)[\w.\s\\]*)?$")
_COMMENT = re.compile(r"#.*")
_WORD = re.compile(r"[^\W\d]\w*")
_OUTER_STATEMENT = re.compile(r"\n(?=[^\s#)\]}])")
_DEFINITION_STARTS = ("def ", "async def ", "class ", "@")

# What follows a name: its attributes, and then the sign of a call, of a write or of the end of an operand.
_AFTER_NAME = re.compile(
    r"""(?!\w) (?P<attributes> (?:\s*\.\s*\w+)*+ ) [ \t]*+
    (?: (?P<call> \( )
      | (?P<write> \[ | (?:[-+*/|&^%]|//|\*\*|<<|>>)?=(?!=) | :[^\n=]*=(?!=) )
      | (?P<end> [,)\]}\n\#;:+|\\] | (?:if|else|or|and|for|in)\b | \Z )
    )""",
    re.VERBOSE,
)
_HANDS_ON = re.compile(
    r"(?:[(,\[{:*+|\\]|(?<![=!<>])=|\b(?:return|yield|from|or|and|else|del|await|as|match)|\bfor\b.*\sin|^\s*in|#.*)\Z"
)
_TYPE_POSITION = re.compile(
    r"(?:[\w)]:|\||\w\[[^\]()]*|\b(?:isinstance|issubclass)\(.*|\b(?:except |class \w+\(|cast\()[\w\s.,(]*)\s*\Z"
)
_ONLY_READS = re.compile(r"(?:\b(?:len|sorted|str|frozenset|set)|\.(?:join|startswith|endswith))\(\Z")
_SETTERS = ("setattr(", "delattr(", "vars(", "del")
_CHANGING_METHODS = MUTATING_METHODS | {"__setattr__", "__delattr__"}


def suspect_lines(text: str) -> dict[str, list[int]]:
    """For each imported name that may be changed or handed on, the lines where that may happen."""
    lines: dict[str, list[int]] = {}
    suspects = sorted(_Search(text).suspects())
    numbers = line_numbers((offset for offset, _ in suspects), text)
    for (_, name), line in zip(suspects, numbers, strict=True):
        lines.setdefault(name, []).append(line)
    return lines


class _Search:
    def __init__(self, text: str) -> None:
        self._text = text

    def suspects(self) -> Iterator[tuple[int, str]]:
        """The offset of each suspect use, with its name."""
        text = self._text
        names = set()
        pieces = []
        copied_to = 0
        for statement in _IMPORT.finditer(text):
            if imported := self._names_imported_by(statement):
                names |= imported
                pieces += [text[copied_to : statement.start()], " " * len(statement[0])]
                copied_to = statement.end()
        without_imports = "".join([*pieces, text[copied_to:]])
        for name in names.difference(keyword.kwlist):
            for offset in offsets_of(name, without_imports):
                if self._is_suspect(name, offset):
                    yield offset, name

    def _names_imported_by(self, statement: re.Match[str]) -> set[str]:
        """The names that an import may bind, unless they are from a library that the project does not change."""
        line_start = self._text.rfind("\n", 0, statement.start()) + 1
        start = _IMPORT_START.search(self._text[line_start : statement.start()])
        if start is None or start[1] in LIBRARY_PACKAGES:
            return set()
        imported = _COMMENT.sub("", statement[1])
        if imported.strip() == "*":
            return set(_WORD.findall(self._text))
        names = set(_WORD.findall(imported))
        if start[1] is None:
            return names - LIBRARY_PACKAGES
        return names

    def _is_suspect(self, name: str, offset: int) -> bool:
        after = _AFTER_NAME.match(self._text, offset + len(name))
        if after is None:
            return False
        attributes = after["attributes"]
        last_name = (name + attributes).rpartition(".")[2].strip()
        if after["call"] and not (attributes and (last_name in _CHANGING_METHODS or last_name in SHARING_METHODS)):
            return False
        previous = self._text[offset - 1 : offset]
        if previous.isalnum() or previous in ("_", "."):
            return False
        before = self._text[max(offset - MAX_CONTEXT_CHARACTERS, 0) : offset]
        line = before.rpartition("\n")[2]
        if line.lstrip().startswith("#"):
            return False
        if _is_write(last_name, after) or line.rstrip().endswith(_SETTERS):
            return True
        if _is_type_or_member(name + attributes, before) and self._is_in_definition(offset):
            return False
        return _is_handed_on(before) or (bool(attributes) and not line.strip() and after["end"] == ",")

    def _is_in_definition(self, offset: int) -> bool:
        statement = self._outer_statements[bisect_right(self._outer_statements, offset) - 1]
        return self._text.startswith(_DEFINITION_STARTS, statement)

    @cached_property
    def _outer_statements(self) -> list[int]:
        """The offsets of the lines that are not indented."""
        return [0, *(start.end() for start in _OUTER_STATEMENT.finditer(self._text))]


def _is_write(last_name: str, after: re.Match[str]) -> bool:
    """Whether what follows a name sets an attribute or an item, or calls a method such as `append`."""
    sign = after["write"]
    if sign == "[":
        return not _is_class_name(last_name)
    if after["attributes"]:
        return sign is not None or last_name in _CHANGING_METHODS or bool(after["call"])
    return sign is not None and sign[0] not in "=:"


def _is_handed_on(before: str) -> bool:
    """Whether the text before an operand makes it an argument, an item, or the value of a name or a function."""
    previous_line = before.rstrip().rpartition("\n")[2]
    return _HANDS_ON.search(previous_line) is not None and _ONLY_READS.search(previous_line) is None


def _is_type_or_member(dotted: str, before: str) -> bool:
    """Whether a name is like `Color.RED`, or is a class in an annotation, an `except` or an `isinstance`."""
    *owners, last_name = (name.strip() for name in dotted.split("."))
    if any(map(_is_class_name, owners)):
        return not last_name.startswith(("__", "model_"))
    return _is_class_name(last_name) and _TYPE_POSITION.search(before) is not None


def _is_class_name(name: str) -> bool:
    letters = name.lstrip("_")
    return letters[:1].isupper() and not letters.isupper()
