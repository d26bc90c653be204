"""Judge a model's answer to one case."""

import enum
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from schemagen._util.text import clip, to_json
from schemagen.annotations.values import to_json_data
from schemagen.calls.parsing import InvalidArgumentsError, arguments_text, parse
from schemagen.evaluation.arguments import ValueReader
from schemagen.evaluation.cases import Case, Expectation, describe_tools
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
    call: RawCall | None = None
    """The call that was judged."""
    parameter: str | None = None
    """The one whose value is wrong."""


def grade(case: Case, calls: Sequence[RawCall], *, readers: Mapping[str, ValueReader], provider: Provider) -> Verdict:
    """Judge the model's first call, after looking through all for one that the case forbids."""
    expected = describe_tools(case.tool, no_call="no call")
    for call in calls:
        if call.name in case.never:
            return Verdict(Outcome.WRONG_TOOL, f"{call.name} must never be called here", call)
    if not calls:
        if None in case.right or not case.right:
            return Verdict(Outcome.PASSED)
        return Verdict(Outcome.NO_CALL, f"expected {expected}, but no tool was called")
    call = calls[0]
    name = str(call.name)
    if name not in readers or (case.right and name not in case.right):
        return Verdict(Outcome.WRONG_TOOL, f"expected {expected}, got {clip(name, MAX_SHOWN_NAME)}", call)
    return _grade_arguments(call, case.right.get(name, Expectation()), readers[name], provider)._replace(call=call)


def _grade_arguments(call: RawCall, expectation: Expectation, reader: ValueReader, provider: Provider) -> Verdict:
    try:
        sent = reader.read_call(call.arguments, provider)
    except InvalidArgumentsError as error:
        return Verdict(Outcome.INVALID_ARGUMENTS, clip(str(error), MAX_SHOWN_REASON))
    try:
        expected = reader.read_some(expectation.arguments)
    except InvalidArgumentsError as error:  # As when an earlier export lacks one of today's parameters.
        return Verdict(Outcome.WRONG_VALUES, f"the tool refuses what is expected: {clip(str(error), MAX_SHOWN_REASON)}")
    for name, wanted in expected.items():
        if name not in sent or not _are_equal(wanted, sent[name]):
            return _wrong_value(name, _shown(wanted), sent)
    written = parse(arguments_text(call.arguments))
    for key, texts in expectation.contains.items():
        for text in texts:
            if not any(_folded(text) in _folded(found) for found in texts_in(written.get(key))):
                return _wrong_value(key, f"text with {_shown(text)}", written)
    return Verdict(Outcome.PASSED)


def _wrong_value(name: str, wanted: str, sent: Mapping[str, Any]) -> Verdict:
    got = _shown(sent[name]) if name in sent else "nothing"
    return Verdict(Outcome.WRONG_VALUES, f"{name}: expected {wanted}, got {got}", parameter=name)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def texts_in(data: Any) -> Iterator[str]:
    """The strings among JSON's values, at any depth."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from texts_in(item)


def _are_equal(first: Any, second: Any) -> bool:
    """Objects of a class without `__eq__` are compared as JSON."""
    try:
        return bool(first == second or to_json_data(first) == to_json_data(second))
    except ValueError:
        return False


def _shown(value: Any) -> str:
    try:
        return clip(to_json(to_json_data(value)), MAX_SHOWN_VALUE)
    except ValueError:
        return f"a {type(value).__name__}"
