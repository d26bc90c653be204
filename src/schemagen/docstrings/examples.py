"""Find example calls in a section's text. They are parsed, never run."""

import ast
import json
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from schemagen.limits import MAX_TYPE_DEPTH
from schemagen.syntax import parse_expression

_OPENING = re.compile(r"(?<![\w.])(?:\w++\.){0,5}(?P<name>[\w-]{1,128}+)\(|\{")
_TOKEN = re.compile(
    r'"""[\s\S]{0,5000}?"""|\'\'\'[\s\S]{0,5000}?\'\'\'|"(?:[^"\\\n]++|\\.)*+"|\'(?:[^\'\\\n]++|\\.)*+\''
    r'|#.*|[\[\](){}"\']'
)
_ARROW = r"(?:-+>|→|=>)"
_PROMPT = re.compile(r"(?:(?:\w+ ?= ?)?(?:print\()?(?:await )?|`+(?:await )?)\Z")
_PROMPT_ENDS = ("=", "= ", "print(", "await ", "`")
_LABEL_END = re.compile(rf"(?:^[\W\d]*|[:：]\**|{_ARROW}|>>>|\s[-–—])\Z")
_REQUEST = re.compile(
    rf"""^[^\n"'“«「]{{0,40}}(?:"(.+|[^"]+)"|'(.+)'|“([^“]+)”|«([^«]+)»|「([^「]+)」)\s*{_ARROW}\s*(?:>>> )?\Z""",
    re.MULTILINE,
)
_COUNTER_EXAMPLE = re.compile(
    r"❌|✗|\b(?:wrong|bad|incorrect|invalid|don't|do not|avoid)\b(?: \w+)?\W*\Z"
    r"|(?:^|\n)[ #*-]*(?:wrong|incorrect|never|don't|do not)\b[^\n(]*[\s>`]*\Z",
    re.IGNORECASE,
)
_OUTPUT_LABEL = re.compile(
    rf"(?:\b(?:outputs?|returns?|results?|responses?)\b[^\n:]{{0,30}}:|返回.?[:：]|{_ARROW})(?:\s|\*|```\w*)*\Z",
    re.IGNORECASE,
)
_SHOWN_OUTPUT = re.compile(r"(?:(?![ ]*(?:>>>|```|~~~|\n)).+\n?)*")
_CONTINUATION_PROMPT = re.compile(r"\n *\.\.\.(?= |\n)")
_LOOK_BACK = 600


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
    """The calls of the tool and the JSON objects of its arguments.

    Outside an Examples section, only doctests and what follows "Example:" count.
    """
    found = list(_scan(text, tool_names, keys, in_section))
    examples = []
    for example, limit in zip(found, [*(later.start for later in found[1:]), len(text)], strict=False):
        if ">>>" in text[example.start : example.call_start] and (
            shown := _SHOWN_OUTPUT.match(text, example.end, limit)
        ):
            if shown[0].lstrip().startswith("Traceback"):
                continue  # The author is showing a call that fails.
            example = example._replace(end=shown.end())
        examples.append(example)
    return examples


def comments_in(call: str) -> list[str]:
    return [token for token in _TOKEN.findall(call) if token.startswith("#")] if "#" in call else []


def _scan(text: str, tool_names: Collection[str], keys: Collection[str], in_section: bool) -> Iterator[WrittenExample]:
    position = 0
    previous: WrittenExample | None = None
    while opening := _OPENING.search(text, position):
        position = opening.end()
        is_call = opening["name"] is not None
        if is_call and opening["name"] not in tool_names:
            # Another function's arguments hold no JSON example.
            position = position if opening["name"] == "print" else _closing(text, position - 1) or position
            continue
        floor = max(previous.end if previous else 0, opening.start() - _LOOK_BACK)
        lead = _read_lead(text, floor, opening.start(), is_call=is_call, in_section=in_section)
        end = _closing(text, opening.end() - 1) if lead or not is_call else None
        position = end or position
        if lead is None or end is None:
            continue
        start, request = lead
        value = _parse_call(text[opening.end() : end]) if is_call else _parse_object(text[opening.start() : end])
        if value is None or (
            isinstance(value, dict) and not request and _is_output(value, text, start, previous, keys)
        ):
            continue
        position = text.find("\n", end) + 1 or len(text)
        previous = WrittenExample(start, opening.start(), end, position, request, value)
        yield previous


def _read_lead(text: str, floor: int, at: int, *, is_call: bool, in_section: bool) -> tuple[int, str | None] | None:
    """Where the example that opens at `at` begins, and its request; None if what leads up to it makes it prose."""
    window = text[floor:at]
    line_start = window.rfind("\n") + 1
    if window.endswith(_PROMPT_ENDS) and (prompt := _PROMPT.search(window, max(line_start, len(window) - 60))):
        if "=" in prompt[0] and not is_call:
            return None
        window = window[: prompt.start()]
    lead = window[line_start:].rstrip()
    if lead.count('"') % 2 and line_start == 0:
        return None
    if window.rstrip().endswith((">", "→")) and (request := _REQUEST.search(window)):
        return floor + request.start(), " ".join(request[request.lastindex or 0].split())
    if not _LABEL_END.search(lead) or _COUNTER_EXAMPLE.search(window[-80:]) or lead.count('"') % 2:
        return None
    if not is_call and (">>>" in lead or _OUTPUT_LABEL.search(window[-120:])):
        return None
    if not in_section and ">>>" not in lead and not lead.lower().endswith(("example:", "examples:")):
        return None
    return floor + line_start, None


def _closing(text: str, opening: int) -> int | None:
    depth = 0
    for token in _TOKEN.finditer(text, opening):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth == 0:
            return token.end()
        if depth > MAX_TYPE_DEPTH or token[0] in ("'", '"'):
            break
    return None


def _parse_call(arguments: str) -> ast.Call | None:
    try:
        node = parse_expression("f(" + _CONTINUATION_PROMPT.sub("\n", arguments))
    except SyntaxError:
        return None
    return node if isinstance(node, ast.Call) else None


def _parse_object(source: str) -> dict[str, Any] | None:
    try:
        value = json.loads(source)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _is_output(
    value: dict[str, Any], text: str, start: int, previous: WrittenExample | None, keys: Collection[str]
) -> bool:
    """JSON after a call is that call's result, unless it names arguments and is no doctest's next line."""
    if previous is None or isinstance(previous.value, dict):
        return False
    answers_doctest = start == previous.end and ">>>" in text[previous.start : previous.call_start]
    return answers_doctest or not value or not all(key in keys for key in value)
