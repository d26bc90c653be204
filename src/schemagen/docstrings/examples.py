"""Find example calls in a section's text. They are parsed, never run."""

import ast
import json
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from schemagen._util.limits import MAX_TYPE_DEPTH
from schemagen.docstrings.languages.english import EXAMPLE_LABEL
from schemagen.syntax import parse_expression

_OPENING = r"(?<![\w.])(?:\w++\.){0,5}(?P<name>[\w-]{1,128}+)\(|\{"
_TOKEN = (
    r'"""[\s\S]{0,5000}?"""|\'\'\'[\s\S]{0,5000}?\'\'\'|"(?:[^"\\\n]++|\\.)*+"|\'(?:[^\'\\\n]++|\\.)*+\''
    r'|#.*|[\[\](){}"\']'
)
_DEPTH_CHANGES = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_ARROW = r"(?:-+>|→|=>)"
_PROMPT = r"(?:(?:\w+ ?= ?)?(?:print\()?(?:await )?|`+(?:await )?)\Z"
_PROMPT_ENDS = ("=", "= ", "print(", "await ", "`")
_LABEL_END = rf"(?:^[\W\d]*|[:：]\**|{_ARROW}|>>>|\s[-–—]|<(?:examples?|call|input|code)>)\Z"
_REQUEST = (
    rf"""(?m)^[^\n"'“«「]{{0,40}}(?:"(.+|[^"]+)"|'(.+)'|“([^“]+)”|«([^«]+)»|「([^「]+)」)\s*{_ARROW}\s*(?:>>> )?\Z"""
)
# "- List all zones:" asks for something, while "- Basic usage:" and "- With a filter:" only tell examples apart.
_LISTED_REQUEST = (
    r"(?i) *(?:[-*+•]|\d+[.)]) +\**(?!(?:with|without|using|by)\b|.*\b(?:examples?|usage|call)\b)"
    r"(?P<request>[^\W\d]\S* [^:：*]+)\**[:：]\**"
)
_COUNTER_EXAMPLE = (
    r"(?i)❌|✗|\b(?:wrong|bad|incorrect|invalid|don't|do not|avoid)\b(?: \w+)?\W*\Z"
    r"|(?:^|\n)[ #*-]*(?:wrong|incorrect|never|don't|do not)\b[^\n(]*[\s>`]*\Z"
)
_OUTPUT_LABEL = (
    rf"(?i)(?:\b(?:outputs?|returns?|results?|responses?)\b[^\n:]{{0,30}}:|返回.?[:：]|{_ARROW})(?:\s|\*|```\w*)*\Z"
)
_SHOWN_OUTPUT = r"(?:(?![ ]*(?:>>>|```|~~~|\n)).+\n?)*"
_CONTINUATION_PROMPT = r"\n *\.\.\.(?= |\n)"
_ARGUMENT_LINE = r"""[-*+• ]*[`"'*]*(?P<name>\w+)[`"'*]* ?[:：=](?P<value>.*)"""

# How far back from an example each thing that may lead up to it is looked for, in characters.
MAX_LEAD = 600
MAX_PROMPT = 60
MAX_COUNTER_EXAMPLE_LABEL = 80
MAX_OUTPUT_LABEL = 120


class WrittenExample(NamedTuple):
    """An example's spans in the text: whole lines from `start` to `end`, and the call inside them."""

    start: int
    call_start: int
    call_end: int
    end: int
    request: str | None
    value: ast.Call | dict[str, Any]


def find_examples(
    text: str, tool_names: Collection[str], keys: Collection[str], *, in_section: bool
) -> list[WrittenExample]:
    """Find the calls of the tool, and the JSON objects of its arguments, whose names are `keys`.

    Outside an Examples section, only doctests and what follows "Example:" count.
    """
    if not _may_have_examples(text, tool_names):
        return []
    found = list(_Scanner(text, tool_names, keys, in_section=in_section).scan())
    return list(_with_doctest_output(found, text)) if ">>>" in text else found


def calls_and_objects(text: str, tool_names: Collection[str]) -> Iterator[ast.Call | dict[str, Any]]:
    """Every call of the tool and every JSON object in a text, whether or not it is meant as an example."""
    position = 0 if _may_have_examples(text, tool_names) else len(text)
    while opening := re.compile(_OPENING).search(text, position):
        position = opening.end()
        end = _end_of_brackets(text, opening) if opening["name"] in (None, *tool_names) else None
        if end and (value := _parse(opening, end)) is not None:
            position = end
            yield value


def _may_have_examples(text: str, tool_names: Collection[str]) -> bool:
    return "{" in text or any(f"{name}(" in text for name in tool_names)


def _with_doctest_output(examples: list[WrittenExample], text: str) -> Iterator[WrittenExample]:
    """Stretch each doctest over its output. One that ends in a traceback shows a call that fails, and is dropped."""
    next_starts = [*(later.start for later in examples[1:]), len(text)]
    for example, next_start in zip(examples, next_starts, strict=False):
        output = re.compile(_SHOWN_OUTPUT).match(text, example.end, next_start)
        if output is None or not _is_doctest(example, text):
            yield example
        elif not output[0].lstrip().startswith("Traceback"):
            yield example._replace(end=output.end())


def comments_in(call: str) -> list[str]:
    """The `#` comments inside a call."""
    return [token for token in re.findall(_TOKEN, call) if token.startswith("#")] if "#" in call else []


def _is_doctest(example: WrittenExample, text: str) -> bool:
    return ">>>" in text[example.start : example.call_start]


class _Scanner:
    """Goes through a text from one `name(` or `{` to the next."""

    def __init__(self, text: str, tool_names: Collection[str], keys: Collection[str], *, in_section: bool) -> None:
        self._text = text
        self._tool_names = tool_names
        self._keys = keys
        self._in_section = in_section
        self._previous: WrittenExample | None = None

    def scan(self) -> Iterator[WrittenExample]:
        position = 0
        while opening := re.compile(_OPENING).search(self._text, position):
            name = opening["name"]
            is_call = name in self._tool_names
            lead = self._read_lead(opening.start(), is_call=is_call) if is_call or not name else None
            # The arguments of `print`, or of the tool where it is only mentioned, may hold an example. No others do.
            end = None if (name == "print" or is_call) and not lead else _end_of_brackets(self._text, opening)
            position = end or opening.end()
            if lead and end and (example := self._read_example(opening, end, *lead)):
                self._previous = example
                position = example.end
                yield example

    def _read_example(self, opening: re.Match[str], end: int, start: int, request: str | None) -> WrittenExample | None:
        value = _parse(opening, end)
        if value is None:
            return None
        is_bare_object = isinstance(value, dict) and not request
        if is_bare_object and (self._is_output(value, start) or self._is_one_argument(start, opening)):
            return None
        line_end = self._text.find("\n", end) + 1 or len(self._text)
        return WrittenExample(start, opening.start(), end, line_end, request, value)

    def _read_lead(self, opening: int, *, is_call: bool) -> tuple[int, str | None] | None:
        """Where the text that leads up to a call or an object starts, and its request. None if it makes it prose."""
        floor = max(opening - MAX_LEAD, self._previous.end if self._previous else 0)
        before = self._text[floor:opening]
        line_start = before.rfind("\n") + 1
        prompt_start = max(line_start, len(before) - MAX_PROMPT)
        if before.endswith(_PROMPT_ENDS) and (prompt := re.compile(_PROMPT).search(before, prompt_start)):
            if "=" in prompt[0] and not is_call:
                return None
            before = before[: prompt.start()]
        label = before[line_start:].rstrip()
        is_inside_quotes = label.count('"') % 2 == 1
        if is_inside_quotes and line_start == 0:
            return None
        if before.rstrip().endswith((">", "→")) and (request := re.search(_REQUEST, before)):
            words = request[request.lastindex or 0].split()
            return floor + request.start(), " ".join(words)
        if is_inside_quotes or not self._introduces_example(label, before, is_call=is_call):
            return None
        listed = re.fullmatch(_LISTED_REQUEST, label) if is_call else None
        return floor + line_start, listed["request"] if listed else None

    def _introduces_example(self, label: str, before: str, *, is_call: bool) -> bool:
        """`label` is the start of the example's own line, and `before` also has the lines above."""
        if not re.search(_LABEL_END, label) or re.search(_COUNTER_EXAMPLE, before[-MAX_COUNTER_EXAMPLE_LABEL:]):
            return False
        if not is_call and (">>>" in label or re.search(_OUTPUT_LABEL, before[-MAX_OUTPUT_LABEL:])):
            return False
        return self._in_section or ">>>" in label or bool(re.search(rf"(?i){EXAMPLE_LABEL} ?[:：]\**\Z", label))

    def _is_output(self, value: Any, start: int) -> bool:
        """Whether an object is the result of the call above: it is, unless it names arguments and follows no `>>>`."""
        previous = self._previous
        if previous is None or isinstance(previous.value, dict):
            return False
        if start == previous.end and _is_doctest(previous, self._text):
            return True
        return not value or not all(key in self._keys for key in value)

    def _is_one_argument(self, line_start: int, opening: re.Match[str]) -> bool:
        """Whether an object is only one argument's value, in a call that is written as `name: value` lines."""
        *earlier_lines, label = self._text[max(0, line_start - MAX_LEAD) : opening.start()].split("\n")
        above = re.fullmatch(_ARGUMENT_LINE, next(reversed(earlier_lines), ""))
        if not label.strip():
            return above is not None and above["name"] in self._keys and not above["value"].strip()
        own = re.fullmatch(_ARGUMENT_LINE, label)
        if own is None:
            return False
        follows_an_argument = above is not None and above["name"] in self._keys and "{" not in above["value"]
        return own["name"] in self._keys or follows_an_argument


def _end_of_brackets(text: str, opening: re.Match[str]) -> int | None:
    """The position after the bracket that closes an opening, if one does."""
    depth = 0
    for token in re.compile(_TOKEN).finditer(text, opening.end() - 1):
        depth += _DEPTH_CHANGES.get(token[0], 0)
        if depth == 0:
            return token.end()
        if depth > MAX_TYPE_DEPTH or token[0] in ("'", '"'):
            break
    return None


def _parse(opening: re.Match[str], end: int) -> ast.Call | dict[str, Any] | None:
    """A call or a JSON object, unless it is malformed or holds what cannot be sent, such as NaN."""
    rest = opening.string[opening.end() : end]
    try:
        if opening["name"]:
            node = parse_expression("f(" + re.sub(_CONTINUATION_PROMPT, "\n", rest))
            return node if isinstance(node, ast.Call) else None
        value: dict[str, Any] = json.loads("{" + rest)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (SyntaxError, ValueError):
        return None
    return value
