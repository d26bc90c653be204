"""JSON as text: its value, and where each part of the value stands."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Mapping
from typing import Any, NamedTuple

from schemagen._util.text import clip
from schemagen.json_schema.walk import JsonPath
from schemagen.model import Span, UsageError

MAX_JSON_CHARACTERS = 50_000_000
MAX_JSON_DEPTH = 150
_TOO_DEEP = f"it is nested more than {MAX_JSON_DEPTH} levels deep"
_FLATTEN = "Flatten the schema."
_TOKEN_START = re.compile(r"[^ \t\n\r,:]")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_ESCAPE = re.compile(r"(?P<line_break>\\r\\n|\\[nr]|\\u000[aAdD])|\\.")
_SURROGATE = re.compile("[\ud800-\udfff]")


class JsonError(UsageError):
    """Something is wrong with JSON that should hold tools: what, its remedy, and where."""

    def __init__(self, problem: str, remedy: str, file: str, span: Span) -> None:
        super().__init__(f"{file}:{span.line}:{span.column}: {problem}. {remedy}")
        self.problem = problem
        self.remedy = remedy
        self.span = span


class NotJsonError(Exception):
    """A Python value has a part with no JSON form. `path` leads to it."""

    def __init__(self, problem: str, *, remedy: str, path: JsonPath) -> None:
        super().__init__(problem)
        self.remedy = remedy
        self.path = path


def plain_json(value: Any, path: JsonPath = ()) -> Any:
    """A copy of a value with only dicts, lists and JSON's scalars in it. Raises `NotJsonError`."""
    if len(path) > MAX_JSON_DEPTH:
        raise NotJsonError(_TOO_DEEP, remedy=_FLATTEN, path=path)
    if isinstance(value, Mapping):
        return {_text(key, path): plain_json(item, (*path, key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_json(item, (*path, index)) for index, item in enumerate(value)]
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return _text(value, path)


def _text(value: Any, path: JsonPath) -> str:
    if not isinstance(value, str):
        problem = f"{clip(repr(value), 60)} has no place in JSON"
        raise NotJsonError(problem, remedy="Use text as keys, and only JSON's own values.", path=path)
    if _SURROGATE.search(value):
        raise NotJsonError("its text has half of a surrogate pair", remedy="Write the whole character.", path=path)
    return str.__str__(value)  # Also the value of an enum member that is text.


class _Member(NamedTuple):
    """The offsets of a value and of its key. An item of a list is its own key."""

    key_start: int
    key_end: int
    start: int
    end: int


class JsonText:
    """The text of a JSON file. Raises `JsonError` if it is not JSON, or is past a limit."""

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self._text = text.removeprefix("\ufeff")
        if len(text) > MAX_JSON_CHARACTERS:
            problem = f"it is larger than the limit of {MAX_JSON_CHARACTERS:,} characters"
            raise JsonError(problem, "Split it into several files.", file, Span.at(1))
        self._line_starts = [0, *(match.end() for match in _LINE_BREAK.finditer(self._text))]
        self._members: dict[int, dict[str | int, _Member]] = {}
        self._decoder = json.JSONDecoder()
        self.value = self._parse()

    def _parse(self) -> Any:
        try:
            return plain_json(self._decoder.decode(self._text))
        except json.JSONDecodeError as error:
            remedy = "Mend it; JSON has no comments, single quotes or trailing commas."
            raise JsonError(f"not JSON: {error.msg}", remedy, self.file, self._span(error.pos, error.pos)) from None
        except RecursionError:
            raise JsonError(_TOO_DEEP, _FLATTEN, self.file, Span.at(1)) from None
        except ValueError:
            raise JsonError("it holds a number with too many digits", "Shorten it.", self.file, Span.at(1)) from None
        except NotJsonError as error:
            raise JsonError(str(error), error.remedy, self.file, self.key_span(error.path)) from None

    def key_span(self, path: JsonPath) -> Span:
        """The place of the key at the end of a path, or of as much of the path as there is."""
        member = self._find(path)
        return self._span(member.key_start, member.key_end)

    def value_span(self, path: JsonPath) -> Span:
        member = self._find(path)
        return self._span(member.start, member.end)

    def line_spans(self, path: JsonPath) -> list[Span]:
        """The place of each line of a string, whose line breaks are written as escapes."""
        member = self._find(path)
        spans = []
        start = member.start + 1
        for escape in _ESCAPE.finditer(self._text, start, member.end):
            if escape["line_break"]:
                spans.append(self._span(start, escape.start()))
                start = escape.end()
        return [*spans, self._span(start, member.end - 1)]

    def _find(self, path: JsonPath) -> _Member:
        start = self._next_token(0)
        member = _Member(key_start=start, key_end=start + 1, start=start, end=start + 1)
        for step in path:
            if member.start not in self._members:
                self._members[member.start] = self._read_members(member.start)
            if step not in self._members[member.start]:
                break
            member = self._members[member.start][step]
        return member

    def _read_members(self, start: int) -> dict[str | int, _Member]:
        """The members of the object or list that opens at an offset. The parser itself skips over each."""
        members: dict[str | int, _Member] = {}
        if self._text[start] not in "{[":
            return members
        position = self._next_token(start + 1)
        while self._text[position] not in "}]":
            key, key_start, key_end = len(members), position, position + 1
            if self._text[start] == "{":
                key, key_end = self._decoder.raw_decode(self._text, key_start)
                position = self._next_token(key_end)
            if key in members:
                problem = f'the key "{clip(str(key), 60)}" is given twice'
                raise JsonError(problem, "Keep the one that is meant.", self.file, self._span(key_start, key_end))
            _, end = self._decoder.raw_decode(self._text, position)
            members[key] = _Member(key_start=key_start, key_end=key_end, start=position, end=end)
            position = self._next_token(end)
        return members

    def _next_token(self, position: int) -> int:
        return next(_TOKEN_START.finditer(self._text, position)).start()

    def _span(self, start: int, end: int) -> Span:
        line = bisect_right(self._line_starts, start)
        end_line = bisect_right(self._line_starts, end)
        return Span(line, start - self._line_starts[line - 1] + 1, end_line, end - self._line_starts[end_line - 1] + 1)
