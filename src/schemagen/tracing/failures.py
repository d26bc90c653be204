"""Tell a failed call from its result, and write its message so that the same failure reads the same."""

import re
from collections.abc import Iterator
from typing import Any

from schemagen._util.text import clip
from schemagen.credentials.text import mask_text
from schemagen.project.storage import json_or_none
from schemagen.tracing.events import text_of

_MAX_MESSAGE_CHARACTERS = 240
_MAX_READ_CHARACTERS = 2_000
_MAX_WRAPPED_CHARACTERS = 20_000
_MAX_WRAPPERS = 4
_MAX_NAME_CHARACTERS = 40
# Most logs flag no error, and one further into a text is only its subject.
_ERROR_START = re.compile(
    r"[\s\"'❌⚠️]*(?:<tool_use_error>|{'error': ['\"{]"
    r"|\[?error\b(?!-| (?:handling|codes|rates?|logs?|counts?|messages|reports?)\b)"
    r"|(?-i:[\w.]*(?:Error|Exception))[:(]|an error occurred|traceback \(|failed(?::| to\b)|(?:unknown|no such) tool\b"
    r"|(?:mcp|tool|input validation) error\b|\d+ validation errors? for|tool \S+ (?:not found|does not exist))",
    re.IGNORECASE,
)
_ERROR_WRAPPING = re.compile(r"</?tool_use_error>|^{'error': .|['\"]}$")
# Only a result with one of these near an end is parsed, since most are long and went well.
_WRAPPER_CLUE = re.compile(r'"(?:(?:error|isError|is_error|text)"|(?:ok|success)": ?false|(?:result|output)": ?")')
_PRINTED_BLOCK = re.compile(r"[^\n]{0,80}?TextContent\(type='text', text=")
NO_SUCH_TOOL = re.compile(r"unknown.tool|no such tool|not a valid tool|tool \S+ (?:not found|does not exist)", re.I)
# Claude Code flags these too, but they say nothing of a definition.
NO_FAULT_OF_THE_CALL = re.compile(
    r"The user doesn't want|\[Request interrupted|Sibling tool call errored|Cancelled: parallel|Exit code \d"
)
_QUOTED = re.compile(r"""(?<!\w)(['"`])((?:(?!\1).){1,200})\1(?!\w)|[“„«「][^“”»」]{1,200}[“”»」]""")
_TOKEN = re.compile(r"[\w@~/\\][\w@~/\\.:+%=?&#-]*(?<![.:?])")
_MASKED_TOKENS = (("@", "<address>"), ("://", "<url>"), ("/", "<path>"), ("\\", "<path>"))


def error_in(text: str, *, is_flagged: bool, wrappers: int = 0) -> str | None:
    """The message of a result that is an error, out of its wrappers. None for a success."""
    first = text[:8].lstrip()[:1]
    has_clue = first in "{[" and _WRAPPER_CLUE.search(text[: 160 if first == "{" else 40] + text[-30:])
    if has_clue and len(text) < _MAX_WRAPPED_CHARACTERS and wrappers < _MAX_WRAPPERS:
        inner, says_error = _unwrapped(text)
        if inner is not None:
            return error_in(inner, is_flagged=is_flagged or says_error, wrappers=wrappers + 1)
    start = printed.end() if text.startswith(("meta=", "[Text")) and (printed := _PRINTED_BLOCK.match(text)) else 0
    if is_flagged or _ERROR_START.match(text, start, start + _MAX_READ_CHARACTERS):
        return _ERROR_WRAPPING.sub("", text[start : start + _MAX_READ_CHARACTERS]).strip()
    return None


def _unwrapped(text: str) -> tuple[str | None, bool]:
    """The text inside a result that is JSON, and whether that JSON says that the call failed."""
    data = json_or_none(text)
    data = data[0] if isinstance(data, list) and len(data) == 1 else data
    match data:
        case {"ok": False} | {"success": False} | {"status": "error"} | {"isError": True} | {"is_error": True}:
            texts = (text_of(data[key]) for key in ("error", "hint", "message", "detail", "content") if data.get(key))
            return ": ".join(texts) or "failed", True
        # An error that is not the first key is part of a record.
        case {"error": str() | dict() as error} if error and next(iter(data)) == "error":
            return ": ".join(filter(None, map(text_of, (error, data.get("message"))))), True
        case {"type": "text", "text": str(inner)} | {"result": str(inner)} | {"output": str(inner)}:
            return inner, False
        case {"content": [{"type": "text", "text": str(inner)}]}:
            return inner, False
    return None, False


def with_values(message: str) -> str:
    """A message on one line. Credentials are masked even so."""
    return clip(mask_text(" ".join(message.split())), _MAX_MESSAGE_CHARACTERS)


def without_values(message: str, tool: str, arguments: dict[str, Any] | None) -> str:
    """A message with a parameter's name for each argument, and a mask for all else that looks like a value."""
    text = " ".join(message.split())
    if arguments is None:  # The log does not keep them, so mask what stands where a name would.
        text, arguments = re.sub(r"(?<=[a-z] )[A-Z]\w*|(?<=: )\S+$", "...", text), {}
    names = {value: f"<{key}>" for key, argument in arguments.items() for value in _values_in(argument)}
    names[tool.lower()] = "<tool>"
    # These cannot be looked up word by word: they are several, or in a script without spaces.
    phrases = (value for value in names if not value.isascii() or (len(value) > 3 and not _TOKEN.fullmatch(value)))
    for value in sorted(phrases, key=len, reverse=True):
        is_long = len(value) > _MAX_MESSAGE_CHARACTERS  # Its echo may be cut short.
        if (start := value[:40] if is_long else value) in text.lower():
            text = re.sub(re.escape(start) + ".*" * is_long, names[value].replace("\\", ""), text, flags=re.IGNORECASE)

    def masked_token(match: re.Match[str]) -> str:
        token = match[0]
        if token in arguments:
            return token
        masks = (mask for sign, mask in _MASKED_TOKENS if sign in token)
        whole = names.get(token.lower()) or next(masks, "<n>" if re.search(r"\d", token) else None)
        return whole or "".join(names.get(word.lower(), word) for word in re.split(r"(\W)", token))

    def masked_quote(match: re.Match[str]) -> str:
        inside = match[0][1:-1]
        return match[0] if inside in arguments or re.fullmatch(r"<\w+>", inside) else f"{match[0][0]}...{match[0][-1]}"

    return clip(_QUOTED.sub(masked_quote, _TOKEN.sub(masked_token, mask_text(text))), _MAX_MESSAGE_CHARACTERS)


def _values_in(argument: Any) -> Iterator[str]:
    """The texts in an argument, and the names in those that are short, in lower case."""
    if isinstance(argument, dict):  # A mapping's keys are values too, but a record's are not.
        yield from _values_in([*argument.values(), *(key for key in argument if not key.islower())])
    elif isinstance(argument, list):
        for item in argument:
            yield from _values_in(item)
    elif isinstance(argument, str) and (text := " ".join(argument[:_MAX_READ_CHARACTERS].split())):
        yield text.lower()
        if len(text) < _MAX_NAME_CHARACTERS:
            yield from (word.lower() for word in re.findall(r"\w{3,}", text) if word.istitle())
