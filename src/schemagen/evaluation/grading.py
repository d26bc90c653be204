"""Judge a model's answer to one case."""

import enum
from collections.abc import Sequence
from typing import Any, NamedTuple

from schemagen._util.text import clip, to_json
from schemagen.annotations.values import to_json_data
from schemagen.calls.parsing import InvalidArgumentsError
from schemagen.evaluation.arguments import ValueReader
from schemagen.evaluation.cases import Case
from schemagen.providers import Provider, RawCall

MAX_SHOWN_NAME = 100
MAX_SHOWN_VALUE = 120
MAX_SHOWN_REASON = 300


class Outcome(enum.StrEnum):
    PASSED = "passed"
    WRONG_TOOL = "wrong-tool"
    NO_CALL = "no-call"
    INVALID_ARGUMENTS = "invalid-arguments"
    WRONG_VALUES = "wrong-values"
    SERVICE_FAILURE = "service-failure"
    """There was no whole reply, which says nothing of the definitions."""


MISTAKES = (Outcome.WRONG_TOOL, Outcome.NO_CALL, Outcome.INVALID_ARGUMENTS, Outcome.WRONG_VALUES)


class Verdict(NamedTuple):
    outcome: Outcome
    detail: str = ""
    parameter: str | None = None
    """The one whose value is wrong."""


def grade(case: Case, calls: Sequence[RawCall], *, reader: ValueReader | None, provider: Provider) -> Verdict:
    """Judge the model's first call. `reader` is the expected tool's, and None where no call is wanted."""
    if not calls and reader is None:
        return Verdict(Outcome.PASSED)
    if not calls:
        return Verdict(Outcome.NO_CALL, f"expected {case.tool}, but no tool was called")
    call = calls[0]
    if reader is None or call.name != case.tool:
        called = clip(str(call.name), MAX_SHOWN_NAME)
        return Verdict(Outcome.WRONG_TOOL, f"expected {case.tool or 'no call'}, got {called}")
    try:
        sent = reader.read_call(call.arguments, provider)
    except InvalidArgumentsError as error:
        return Verdict(Outcome.INVALID_ARGUMENTS, clip(str(error), MAX_SHOWN_REASON))
    try:
        expected = reader.read_some(case.arguments)
    except InvalidArgumentsError as error:  # As when an earlier export lacks one of today's parameters.
        return Verdict(Outcome.WRONG_VALUES, f"the tool refuses what is expected: {clip(str(error), MAX_SHOWN_REASON)}")
    return _compare(expected, sent)


def _compare(expected: dict[str, Any], sent: dict[str, Any]) -> Verdict:
    for name, wanted in expected.items():
        if name in sent and _are_equal(wanted, sent[name]):
            continue
        got = "nothing"
        if name in sent:
            got = _shown(sent[name])
        return Verdict(Outcome.WRONG_VALUES, f"{name}: expected {_shown(wanted)}, got {got}", parameter=name)
    return Verdict(Outcome.PASSED)


def _are_equal(first: Any, second: Any) -> bool:
    """Objects of a class without `__eq__` are compared as JSON."""
    if first == second:
        return True
    try:
        return bool(to_json_data(first) == to_json_data(second))
    except ValueError:
        return False


def _shown(value: Any) -> str:
    try:
        return clip(to_json(to_json_data(value)), MAX_SHOWN_VALUE)
    except ValueError:
        return f"a {type(value).__name__}"
