"""The lines of a file that may have to do with a tool, found in its text so that most files need no parsing.

Layout must never decide what is found, so a pattern is a word and the tokens after it, with `_GAP` between them. All
searching is in lower case. Every pattern starts with fixed text, which `re` finds many times faster than a choice.
"""

import ast
import keyword
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

from schemagen.frameworks import all_frameworks
from schemagen.source.discovery.lookalikes import ACTION_WORDS, SERVER_MAKERS, TRANSFORMS
from schemagen.source.modules import SourceModule
from schemagen.source.scoping.cursors import touches
from schemagen.syntax import blocks_of, last_name, uncalled, unsubscripted

_MAX_LOOK_BACK = 200
_GAP = r"(?:[\s\\]++|#.*+){0,50}+"
_CLOSED = rf"{_GAP}(?:\){_GAP})*+"
_TOOL = r"tool(?<!functool)(?<!itertool)(?<!setuptool)"
_NO_OUTCOME = r"(?<!error)(?<!exception)(?<!result)(?<!message)"
"""`ToolError(...)` and the like are about what a call gave."""
_MENTION = re.compile(_TOOL)
_TOOL_IN_USE = re.compile(
    rf"{_TOOL}(?:\w*+{_NO_OUTCOME}{_CLOSED}(?:\(|\.{_GAP}(?:register|add)\b)|\w*+{_GAP}as\b|s{_GAP}=|"
    rf"(?:set|_plain)?[ \t]*+[\[,)#;\\\n])"
)
_SERVER_IN_USE = re.compile(rf"mcp(?<![#/-]mcp)(?:_?server|_app|_instance)?{_GAP}(?:[,()]|as\b)")
_SCHEMA_KEY = rf"""(?:["']{_CLOSED}:|{_GAP}[=:(])"""
_INPUT_SCHEMA = re.compile(rf"input_?schema{_SCHEMA_KEY}")
_SCHEMA = re.compile(rf"schema(?:(?<!\wschema)|(?<=s_json_schema)){_SCHEMA_KEY}")
_PARAMETERS = re.compile(rf"parameters(?<!\wparameters){_SCHEMA_KEY}")
_SCHEMA_TEXT = ('object"', "object'", "json_schema", '"function"', "'function'", ".object")
_ENVELOPE = re.compile(rf"""function(?<=["']function)["']{_CLOSED}:{_GAP}[({{]""")
_PLAIN_BASES = r"(?:(?:abc|basemodel|(?:int|str)?enum|\w*error|exception|namedtuple|protocol|str|typeddict)\b(?:, )?)++"
_CLASS = re.compile(rf"class(?<!\wclass)\s{_GAP}\w++{_GAP}[(\[](?!{_PLAIN_BASES}\))")
_DESCRIPTION = re.compile(rf"description(?<=[ \t;:]description){_GAP}(?::[^=\n]*+)?=")
_NAME = re.compile(rf"name(?<=[ \t;:]name){_GAP}(?::[^=\n]*+)?=")
_DECORATOR = re.compile(rf"@(?<![\w\"'`]@){_GAP}(?:\({_GAP})*+(\w++)((?:{_CLOSED}\.{_GAP}\w++)*+)")
_CURRIED_CALL = re.compile(rf"\){_GAP}\(")
_SET_METHOD = re.compile(rf"\.{_GAP}(?:collect|only|search)\b")
_WORD_BEFORE = re.compile(r"(?<!\w)([a-z]\w*+) ++\w*+\Z")
_ALIASED_NAME = re.compile(r".*(?:tool|tool_plain|mcp|mcp_?server)")
_PLAIN_DECORATORS = frozenset(
    """abstractmethod asynccontextmanager cache cached_property classmethod computed_field contextmanager dataclass
    field_serializer field_validator final lru_cache model_serializer model_validator overload override property
    root_validator runtime_checkable staticmethod unique validate_call validator wraps""".split()
)


def may_register(text: str, decorators: Collection[str], base_classes: Collection[str] = ()) -> bool:
    """Whether a file has any line that may define a tool, register one, or hand a server on."""
    return bool(_offsets(text.lower(), decorators, base_classes))


def promising_lines(module: SourceModule, decorators: Collection[str], base_classes: Collection[str]) -> list[int]:
    """The numbers of those lines, in order. `decorators` and `base_classes` are the user's own."""
    text = module.text.lower()
    offsets = _offsets(text, decorators, base_classes)
    if not offsets:
        return []
    offsets += _starts_of([_CURRIED_CALL, *([_SET_METHOD] if "schemagen" in text else [])], text)
    aliases: set[str] = set()
    while True:
        lines = list(_line_numbers(sorted(offsets), text))
        new = set(_aliases(module.tree.body, lines, aliases)) - aliases
        if not new:
            return lines
        aliases |= new
        offsets += _starts_of(map(_whole_word, new), text)


def _offsets(text: str, decorators: Collection[str], base_classes: Collection[str]) -> list[int]:
    speaks_of_tools = _MENTION.search(text) is not None
    patterns = [_SERVER_IN_USE, *(_whole_word(name.rpartition(".")[2]) for name in decorators)]
    if speaks_of_tools:
        patterns.append(_TOOL_IN_USE)
    if "class" in text and (speaks_of_tools or base_classes or (_NAME.search(text) and _DESCRIPTION.search(text))):
        patterns.append(_CLASS)
    if "name" in text or "description" in text:
        patterns += [_INPUT_SCHEMA, _ENVELOPE]
        if any(word in text for word in _SCHEMA_TEXT):
            patterns += [_PARAMETERS, _SCHEMA]
    takes_all = speaks_of_tools or "mcp" in text
    offsets = [*_starts_of(patterns, text), *_framework_names(text), *_decorators(text, takes_all=takes_all)]
    return [] if all(_is_prose(text, offset) for offset in offsets) else offsets


def _is_prose(text: str, offset: int) -> bool:
    """Whether a word is surely no code: its line is a comment, or it follows a word that is no keyword."""
    newline, before = _line_up_to(offset, text)
    if newline and before.lstrip().startswith("#") and '"""' not in before and "'''" not in before:
        return True
    pair = _WORD_BEFORE.search(before)
    return pair is not None and not (keyword.iskeyword(pair[1]) or pair[1] in ("case", "match", "type"))


def _line_up_to(offset: int, text: str) -> tuple[str, str]:
    """The line break before an offset, if it is near, and what stands between them."""
    return text[max(offset - _MAX_LOOK_BACK, 0) : offset].rpartition("\n")[1:]


def _framework_names(text: str) -> Iterator[int]:
    """Where the frameworks' names that lack the word "tool" are used."""
    for stem, names in _names_by_stem().items():
        if stem in text:
            matches = re.finditer(rf"{stem}\w*+(?={_CLOSED}[(\[=:]|{_GAP}as\b)", text)
            yield from (match.start() for match in matches if _is_one_of(names, text, match.end()))


@cache
def _names_by_stem() -> dict[str, tuple[str, ...]]:
    """Those names, by a part that several share, so that the text is searched fewer times."""
    names = {"prefixed", "functions", *SERVER_MAKERS, *TRANSFORMS}
    for framework in all_frameworks():
        names.update(framework.functions, framework.methods, framework.listers, framework.mount_methods)
        if framework.toolkit and framework.toolkit.names_attribute:
            names.add(framework.toolkit.names_attribute)
        if framework.tool_class:  # A public name, such as `run`, is too common to tell anything.
            names.update(name for name in framework.tool_class.run_methods if name.startswith("_"))
    by_stem: dict[str, tuple[str, ...]] = {}
    for name in {dotted.lower().rpartition(".")[2] for dotted in names}:
        if "tool" not in name:
            stem = next((stem for stem in ("function", "from_", "_agent") if stem in name), name)
            by_stem[stem] = (*by_stem.get(stem, ()), name)
    return by_stem


def _is_one_of(names: tuple[str, ...], text: str, end: int) -> bool:
    """Whether the name that ends here is one of these, and not a longer one such as `dry_run` or `amount`."""
    return text.endswith(names, 0, end) and re.findall(r"\w+", text[max(end - 40, 0) : end])[-1] in names


def _decorators(text: str, *, takes_all: bool) -> Iterator[int]:
    """The decorators that may make a tool. A bare name may stand for one from any other file."""
    for match in _DECORATOR.finditer(text):
        first, rest = match.groups()
        is_telling = takes_all or not rest or any(word in rest for word in ACTION_WORDS)
        opens_line = not _line_up_to(match.start(), text)[1].strip()
        if is_telling and opens_line and (rest.rpartition(".")[2] or first) not in _PLAIN_DECORATORS:
            yield match.start(1)


def _aliases(block: Sequence[ast.stmt], lines: Sequence[int], known: Collection[str]) -> Iterator[str]:
    """The file's own names for a framework's function or a server, as in `tool as mark` or `app = FastMCP()`."""
    for statement in block:
        if not touches(statement, lines):
            continue
        match statement:
            case ast.ImportFrom(names=names):
                yield from (alias.asname for alias in names if alias.asname)
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                parts = [unsubscripted(uncalled(value)), *getattr(value, "args", ())[:1]]
                if any(name in known or _ALIASED_NAME.fullmatch(name.lower()) for name in map(last_name, parts)):
                    yield from filter(None, [last_name(target)])
        for inner in blocks_of(statement):
            yield from _aliases(inner, lines, known)


def _whole_word(word: str) -> re.Pattern[str]:
    escaped = re.escape(word.lower())
    return re.compile(rf"{escaped}(?<!\w{escaped})\b")


def _starts_of(patterns: Iterable[re.Pattern[str]], text: str) -> list[int]:
    return [match.start() for pattern in patterns for match in pattern.finditer(text)]


def _line_numbers(offsets: Iterable[int], text: str) -> Iterator[int]:
    """The line, counted from 1, of each of these offsets, which are in ascending order."""
    line, counted_to = 1, 0
    for offset in offsets:
        line += text.count("\n", counted_to, offset)
        counted_to = offset
        yield line
