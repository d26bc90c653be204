"""The lines of a file that may have to do with a tool, found in its text so that most files need no parsing.

All searching is in lower case. Every pattern starts with fixed text, which `re` finds many times faster than a choice.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from schemagen.frameworks import all_frameworks
from schemagen.frameworks._unnamed import BY_HAND
from schemagen.source.text_search import line_numbers

MAX_CHARACTERS_BEFORE = 200
_TOOL = r"tool(?<!functool)(?<!itertool)(?<!setuptool)"
_CALLED = r"(?:\[[^\]\n]*\])?(?:\.\w+)?\("
_TOOL_WORD = re.compile(_TOOL)
_DEFINITION_LINE = re.compile(r"[ \t]*(?:async )?def ")
_PASSED_SERVER = re.compile(r"mcp(?:_?server|_app|_instance)?(?:[,)]|$)", re.MULTILINE)
_ARGUMENT_BEFORE = re.compile(r"(?:^|[(,=])[ \t]*[\w.]*\Z")
_IMPORT_ALIAS = re.compile(rf"{_TOOL}\w* +as +(\w+)(?![\w:])")
_ALIASED_VALUE = re.compile(r"= *[\w.(]*(?:tool\b|mcp(?:_?server)?\()")
_ASSIGNED_NAME = re.compile(r"(\w+)(?:: [^=]+)? *\Z")
_DECORATOR = re.compile(r"@([\w.]+)")
_TOOL_CLASS = re.compile(r"class [^:\n]*?(?:tool(?!error|exception|result)|\(\n)")
_CLASS_DESCRIPTION = re.compile(r"description(?<=[ \t]description)(?:: (?:str|classvar\[str\]))? = f?[\"'(]")
_CLASS_NAME = re.compile(r"name(?<=[ \t]name)(?:: (?:str|classvar\[str\]))? = ")
_CURRIED_CALL = re.compile(r"\)\([\w.]+\)$", re.MULTILINE)
_PATCHED_METHOD = re.compile(r"\.tool = ")
_RENAMED_SET = re.compile(r"\.prefixed\(")
_NARROWED_SET = re.compile(r"\.(?:only|search)\(")
_SCHEMA_TEXT = ('object"', "object'", "json_schema", '"function"', "'function'", ".object")
_PLAIN_DECORATORS = frozenset(
    """abstractmethod asynccontextmanager cache cached_property classmethod computed_field contextmanager dataclass
    field_serializer field_validator final lru_cache model_serializer model_validator overload override property
    root_validator runtime_checkable staticmethod unique validate_call validator wraps""".split()
)


def may_register(text: str, decorators: Collection[str]) -> bool:
    """Whether a file has any line that may define a tool, register one, or hand a server on."""
    return bool(promising_lines(text, decorators))


def promising_lines(text: str, decorators: Collection[str]) -> list[int]:
    """The numbers of those lines, in order. `decorators` are the user's own."""
    text = text.lower()
    custom = [name.rpartition(".")[2].lower() for name in decorators]
    offsets = [*_starts_of(_framework_patterns(), text), *_schemas(text), *_classes(text)]
    offsets += _starts_of([_RENAMED_SET, *map(_whole_word, custom)], text)
    if offsets or "mcp" in text or _TOOL_WORD.search(text):
        offsets += [*_tool_calls(text), *_decorators(text), *_passed_servers(text)]
        offsets += _starts_of([_CURRIED_CALL, _PATCHED_METHOD], text)
        offsets += _starts_of(map(_whole_word, _aliases(text)), text)
        if "schemagen" in text:
            offsets += _starts_of([_NARROWED_SET], text)
    return list(dict.fromkeys(line_numbers(sorted(offsets), text)))


@cache
def _framework_patterns() -> list[re.Pattern[str]]:
    """Patterns for the frameworks' names that lack the word "tool"."""
    patterns = set()
    for framework in all_frameworks():
        for name in (*framework.functions, *framework.methods, *framework.listers, *framework.mount_methods):
            if "tool" not in name.lower():
                patterns.add(rf"{name.lower().rpartition('.')[2]}(?:\(| as \w+(?:,|$)|$)")
        if framework.toolkit and framework.toolkit.names_attribute:
            patterns.add(framework.toolkit.names_attribute)
        if framework.tool_class:
            # A public name, such as `run`, is too common to tell anything.
            patterns.update(
                rf"def {name}\(\s*self" for name in framework.tool_class.run_methods if name.startswith("_")
            )
    return [re.compile(pattern, re.MULTILINE) for pattern in sorted(patterns)]


@cache
def _tool_call_pattern() -> re.Pattern[str]:
    """A call or a keyword whose name ends as one of the frameworks' does, from the word "tool" on."""
    called, keywords = {"", "s"}, set()
    for framework in all_frameworks():
        for dotted in (*framework.functions, *framework.methods, *framework.listers, *framework.list_methods):
            called.update(_endings_after_tool(dotted.split(".")))
        keywords.update(_endings_after_tool(framework.list_keywords))
    return re.compile(rf"{_TOOL}(?:(?:{'|'.join(sorted(called))}){_CALLED}|(?:{'|'.join(sorted(keywords))})=)")


def _endings_after_tool(names: Iterable[str]) -> list[str]:
    return [name.lower().rpartition("tool")[2] for name in names if "tool" in name.lower()]


def _schemas(text: str) -> Iterator[int]:
    """Where a schema may be written by hand."""
    if "name" not in text and "description" not in text:
        return
    for keyword in BY_HAND.keywords:
        if keyword.lower() not in text:
            continue
        if "schema" in keyword.lower() or any(word in text for word in _SCHEMA_TEXT):
            yield from _starts_of([_given_value(keyword.lower())], text)
    yield from _starts_of([re.compile(r"function[\"']: *\{")], text)


def _tool_calls(text: str) -> Iterator[int]:
    for match in _tool_call_pattern().finditer(text):
        if not _DEFINITION_LINE.match(_line_before(match.start(), text)):
            yield match.start()


def _decorators(text: str) -> Iterator[int]:
    """The decorators that speak of tools, and the bare ones that may be another name for such a one."""
    for match in _DECORATOR.finditer(text):
        name = match[1]
        may_be_alias = "." not in name and name not in _PLAIN_DECORATORS
        if (may_be_alias or _TOOL_WORD.search(name)) and not _line_before(match.start(), text).strip():
            yield match.start()


def _passed_servers(text: str) -> Iterator[int]:
    for match in _PASSED_SERVER.finditer(text):
        before = _line_before(match.start(), text)
        if _ARGUMENT_BEFORE.search(before) and not _DEFINITION_LINE.match(before) and "import " not in before:
            yield match.start()


def _classes(text: str) -> Iterator[int]:
    if "class " not in text:
        return
    if _TOOL_WORD.search(text):
        yield from _starts_of([_TOOL_CLASS], text)
    if _CLASS_NAME.search(text):
        yield from _starts_of([_CLASS_DESCRIPTION], text)


def _aliases(text: str) -> set[str]:
    """The file's own names for a decorator or a server, as in `import tool as mark` or `app = FastMCP()`."""
    names = set(_IMPORT_ALIAS.findall(text))
    for match in _ALIASED_VALUE.finditer(text):
        before = _line_before(match.start(), text)
        if assigned := _ASSIGNED_NAME.search(before):
            names.add(assigned[1])
    return {name for name in names if not name.startswith("mcp")}


def _given_value(word: str) -> re.Pattern[str]:
    """The word as a key, a keyword, an attribute or a property, with a value that is not a list."""
    return re.compile(rf"{word}(?<!\w{word})(?:[\"']:|=|\(self| = (?=[{{(])|: [\w\[\], .|]+ = (?=[{{(]))(?! ?\[)")


def _whole_word(word: str) -> re.Pattern[str]:
    escaped = re.escape(word)
    return re.compile(rf"{escaped}(?<!\w{escaped})\b")


def _starts_of(patterns: Iterable[re.Pattern[str]], text: str) -> Iterator[int]:
    for pattern in patterns:
        yield from (match.start() for match in pattern.finditer(text))


def _line_before(offset: int, text: str) -> str:
    """The part of a line before an offset, or the end of that part if it is very long."""
    start = max(offset - MAX_CHARACTERS_BEFORE, 0)
    return text[start:offset].rpartition("\n")[2]
