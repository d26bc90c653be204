"""Requests, with the calls that they should lead to."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from schemagen.calls.arguments import ArgumentReader, InvalidArgumentsError
from schemagen.model import Example, ToolSpec
from schemagen.readers.reading import Reading
from schemagen.text import did_you_mean

_KEYS = ("request", "tool", "arguments")


class CaseError(ValueError):
    """Each argument is one line, with its place and remedy."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class Case(NamedTuple):
    request: str
    tool: str | None
    """None means that no tool should be called."""
    arguments: dict[str, Any]
    """The arguments that matter. The model may send others too."""


def cases_from_examples(specs: Sequence[Reading]) -> list[Case]:
    return [
        Case(item.request, tool.spec.name, item.arguments)
        for tool in specs
        for item in tool.spec.examples()
        if item.request
    ]


def cases_from_lines(text: str, file: str, specs: Sequence[Reading]) -> list[Case]:
    def records() -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(text.split("\n"), 1):
            try:
                yield from [(number, json.loads(line))] if line.strip() else []
            except (ValueError, RecursionError) as error:
                yield (
                    number,
                    CaseError(f"not JSON ({getattr(error, 'msg', 'too deep')}). Write one whole object a line"),
                )

    return cases_from_records(records(), file, specs)


def cases_from_records(records: Iterable[tuple[int, Any]], file: str, specs: Sequence[Reading]) -> list[Case]:
    by_name = {tool.spec.name: tool for tool in specs}
    cases, faults = [], []
    for number, record in records:
        try:
            cases.append(_case(record, by_name))
        except CaseError as error:
            faults.append(f"{file}:{number}: {str(error).rstrip('.')}{'' if str(error).endswith('?') else '.'}")
    if faults:
        raise CaseError(*faults)
    return cases


def _case(record: Any, specs: Mapping[str, Reading]) -> Case:
    if isinstance(record, CaseError):
        raise record
    if not isinstance(record, Mapping):
        raise CaseError('a case is an object such as {"request": "...", "tool": "name"}')
    if unknown := [key for key in record if key not in _KEYS]:
        raise CaseError(
            f'unknown key "{unknown[0]}"; the keys are {", ".join(_KEYS)}.{did_you_mean(str(unknown[0]), _KEYS)}'
        )
    request, tool, arguments = record.get("request"), record.get("tool", ...), record.get("arguments") or {}
    if not isinstance(request, str) or not request.strip() or not isinstance(tool, str | None):
        raise CaseError('a case needs a "request" with text, and a "tool" that is a name or null')
    if tool is None:
        if arguments:
            raise CaseError('a case with "tool": null takes no arguments')
    elif tool not in specs:
        raise CaseError(f'there is no tool "{tool}".{did_you_mean(tool, specs)}')
    else:
        try:
            partial_reader(specs[tool]).read(arguments if isinstance(arguments, Mapping) else [arguments], None)
        except InvalidArgumentsError as error:
            raise CaseError(f"the arguments do not fit {tool}: {error}") from None
    return Case(request, tool, dict(arguments))


def partial_reader(tool: Reading) -> ArgumentReader:
    """Reads some of a tool's arguments, without asking for the rest."""
    parameters = tuple(item._replace(required=False, make_default=None) for item in tool.fields)
    return ArgumentReader(tool.spec.input_schema | {"required": []}, parameters)


def without_answer(spec: ToolSpec, case: Case) -> ToolSpec:
    """The tool without any example that would give the case away."""

    def reveals(part: str | Example) -> bool:
        is_answer = isinstance(part, Example) and (spec.name, part.arguments) == (case.tool, case.arguments)
        return is_answer or (isinstance(part, Example) and part.request == case.request)

    if not any(map(reveals, spec.examples())):
        return spec
    passages = (
        item._replace(parts=tuple(part for part in item.parts if not reveals(part))) for item in spec.description
    )
    return replace(spec, description=tuple(passages))
