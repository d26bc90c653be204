"""Requests, with the calls that they should lead to."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from schemagen._util.text import did_you_mean
from schemagen.calls.parsing import InvalidArgumentsError
from schemagen.evaluation.arguments import ValueReader, reader_for
from schemagen.readers.reading import Reading

_KEYS = ("request", "tool", "arguments")


class CaseError(ValueError):
    """The cases cannot be run. Each argument is one line, with its place and remedy."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class Case(NamedTuple):
    request: str
    tool: str | None
    """None means that no tool should be called."""
    arguments: dict[str, Any]
    """The arguments that matter. The model may send others too."""


def cases_from_examples(tools: Sequence[Reading]) -> list[Case]:
    """A case for each example that is written with its request."""
    cases = []
    for tool in tools:
        for example in tool.brief_spec.examples():
            if example.request:
                cases.append(Case(example.request, tool.brief_spec.name, example.arguments))
    return cases


def cases_from_lines(text: str, file: str, tools: Sequence[Reading]) -> list[Case]:
    """Read a JSON Lines file. Raises `CaseError`, which names every bad line."""
    lines = {f"{file}:{number}": line for number, line in enumerate(text.split("\n"), start=1) if line.strip()}
    return _read_cases(lines, _case_of_line, tools)


def cases_from_records(records: Iterable[Any], tools: Sequence[Reading]) -> list[Case]:
    """Read cases that are given as mappings. Raises `CaseError`, which names every bad one."""
    by_place = {f"<cases>:{number}": record for number, record in enumerate(records, start=1)}
    return _read_cases(by_place, _case_of, tools)


def _read_cases(by_place: Mapping[str, Any], read_case: Callable[[Any], Case], tools: Sequence[Reading]) -> list[Case]:
    readers = {tool.brief_spec.name: reader_for(tool) for tool in tools}
    cases = []
    faults = []
    for place, written in by_place.items():
        try:
            case = read_case(written)
            _require_valid_call(case, readers)
        except CaseError as error:
            faults.append(f"{place}: {error}")
        else:
            cases.append(case)
    if faults:
        raise CaseError(*faults)
    return cases


def _require_valid_call(case: Case, readers: Mapping[str, ValueReader]) -> None:
    if case.tool is None:
        if case.arguments:
            raise CaseError('a case with "tool": null takes no arguments.')
        return
    if case.tool not in readers:
        raise CaseError(f'there is no tool "{case.tool}".{did_you_mean(case.tool, readers)}')
    try:
        readers[case.tool].read_some(case.arguments)
    except InvalidArgumentsError as error:
        raise CaseError(f"the arguments do not fit {case.tool}: {error}") from None


def _case_of_line(line: str) -> Case:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too large or too deep")
        raise CaseError(f"not JSON ({reason}). Write one whole object a line.") from None
    return _case_of(record)


def _case_of(record: Any) -> Case:
    if not isinstance(record, Mapping):
        raise CaseError('a case is an object such as {"request": "...", "tool": "name"}.')
    for key in record:
        if key not in _KEYS:
            raise CaseError(f'unknown key "{key}"; the keys are {", ".join(_KEYS)}.{did_you_mean(str(key), _KEYS)}')
    request = record.get("request")
    has_request = isinstance(request, str) and request.strip()
    has_tool = "tool" in record and isinstance(record["tool"], str | None)
    if not (has_request and has_tool):
        raise CaseError('a case needs a "request" with text, and a "tool" that is a name or null.')
    arguments = record.get("arguments") or {}
    if not isinstance(arguments, Mapping):
        raise CaseError('"arguments" must be an object such as {"number": 7}.')
    return Case(record["request"], record["tool"], dict(arguments))
