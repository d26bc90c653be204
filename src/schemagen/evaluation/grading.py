"""Judge a model's answer to one case."""

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from schemagen.annotations.values import to_json_data
from schemagen.calls.arguments import ArgumentReader, InvalidArgumentsError
from schemagen.evaluation.cases import Case, partial_reader
from schemagen.providers import Call
from schemagen.readers.reading import Reading
from schemagen.text import clip, to_json

PASSED = "passed"
WRONG_TOOL = "wrong-tool"
NO_CALL = "no-call"
INVALID_ARGUMENTS = "invalid-arguments"
WRONG_VALUES = "wrong-values"
SERVICE_FAILURE = "service-failure"
MISTAKES = (WRONG_TOOL, NO_CALL, INVALID_ARGUMENTS, WRONG_VALUES)
_ABSENT = object()


class Verdict(NamedTuple):
    outcome: str
    detail: str = ""
    parameter: str | None = None


def grade(case: Case, calls: Sequence[Call], tool: Reading | None, provider: str) -> Verdict:
    """`tool` is the expected one. Only the model's first call is judged."""
    if not calls:
        return Verdict(PASSED) if tool is None else Verdict(NO_CALL, f"expected {case.tool}, but no tool was called")
    if tool is None or calls[0].name != tool.spec.name:
        return Verdict(WRONG_TOOL, f"expected {case.tool or 'no call'}, got {clip(str(calls[0].name), 100)}")
    spec = tool.spec
    try:
        sent = ArgumentReader(spec.input_schema, tool.fields).read(calls[0].arguments, provider)
    except Exception as error:  # A class's own validator may raise anything at what the model sent.
        return Verdict(INVALID_ARGUMENTS, clip(str(error), 300))

    reader = partial_reader(tool)
    expected = reader.read(case.arguments, None)
    for parameter in (item for item in spec.parameters if item.name in expected):
        node = spec.input_schema["properties"][parameter.key]
        if parameter.name not in sent and "default" in node:
            with contextlib.suppress(InvalidArgumentsError):
                sent |= reader.read({parameter.key: node["default"]}, None)
        wanted, got = expected[parameter.name], sent.get(parameter.name, _ABSENT)
        if wanted != got and _shown(wanted) != _shown(got):
            detail = f"{parameter.key}: expected {clip(_shown(wanted), 120)}, got {clip(_shown(got), 120)}"
            return Verdict(WRONG_VALUES, detail, parameter.name)
    return Verdict(PASSED)


def _shown(value: Any) -> str:
    try:
        return "nothing" if value is _ABSENT else to_json(to_json_data(value))
    except ValueError:
        return f"<{type(value).__name__} {id(value)}>"
