"""Conversations, with the calls that they should lead to."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from schemagen._util.text import did_you_mean, shown_path
from schemagen.calls.parsing import InvalidArgumentsError
from schemagen.evaluation.arguments import reader_for
from schemagen.evaluation.conversation import SYSTEM_ROLES, Message, read_messages
from schemagen.lint.parameter import alternatives_of, as_schema
from schemagen.model import UsageError
from schemagen.project.storage import read_text
from schemagen.readers.declaration import Reading
from schemagen.readers.json_text import JsonText

_KEYS = ("id", "request", "messages", "system", "tool", "arguments", "contains", "never")
WrittenCases = str | PathLike[str] | Iterable[Mapping[str, Any]]


class Expectation(NamedTuple):
    """What a call of one tool must hold. The model may send other arguments too."""

    arguments: Mapping[str, Any] = {}
    contains: Mapping[str, Sequence[str]] = {}


@dataclass(frozen=True)
class Case:
    messages: Sequence[Message]
    right: Mapping[str | None, Expectation]
    """The right tools, with None for no call. Without any, all is right that `never` does not name."""
    never: Sequence[str] = ()
    id: str | None = field(default=None, repr=False)
    place: str = field(default="", repr=False)
    """Where it is written. Neither this nor `id` is in the `repr`, which tells whether two cases are the same."""

    @property
    def user_texts(self) -> list[str]:
        return [message["content"] for message in self.messages if message["role"] == "user"]

    @property
    def request(self) -> str:
        """What the user said last."""
        return self.user_texts[-1]

    @property
    def tool(self) -> str | list[str | None] | None:
        """The right tools, as a case writes them."""
        return next(iter(self.right)) if len(self.right) == 1 else list(self.right)

    @property
    def arguments(self) -> dict[str, Any]:
        return {key: value for expected in self.right.values() for key, value in expected.arguments.items()}


def describe_tools(tool: str | Sequence[str | None] | None, *, no_call: str) -> str:
    """Words for a case's `tool`."""
    names = [tool] if isinstance(tool, str | None) else tool
    return " or ".join(name or no_call for name in names) or "(any other)"


def all_cases(tools: Sequence[Reading], written: WrittenCases | None, system: str | PathLike[str] | None) -> list[Case]:
    """The cases of the examples and those written. Each has the `system` prompt, a text or a file, or its own."""
    if isinstance(written, str | PathLike):
        given = _cases_from_file(Path(written), tools)
    else:
        given = read_cases(((f"<cases>:{number}", each) for number, each in enumerate(written or (), start=1)), tools)
    prompt = read_text(Path(system)) if isinstance(system, PathLike) else system or ""
    cases = _cases_from_examples(tools) + given
    for number, case in enumerate(cases):
        if prompt.strip() and not any(message["role"] in SYSTEM_ROLES for message in case.messages):
            cases[number] = replace(case, messages=[{"role": "system", "content": prompt}, *case.messages])
    return cases


def _cases_from_examples(tools: Sequence[Reading]) -> list[Case]:
    """A case for each example that is written with its request."""
    cases = []
    for spec in (tool.spec for tool in tools):
        place = f"{shown_path(spec.places.file)}:{spec.key.line}"
        for example in spec.examples():
            if example.request:
                messages = [{"role": "user", "content": example.request}]
                cases.append(Case(messages, {spec.name: Expectation(example.arguments)}, place=place))
    return cases


def _cases_from_file(path: Path, tools: Sequence[Reading]) -> list[Case]:
    """Read JSON Lines, or one JSON array. Raises `UsageError`, which names every bad case."""
    text, file = read_text(path), shown_path(path)
    if not text.strip("[] \n"):
        raise UsageError(f"{file}: it holds no case. Write one, or leave the file out.")
    if not text.lstrip().startswith("["):
        lines = [(f"{file}:{number}", line) for number, line in enumerate(text.split("\n"), start=1) if line.strip()]
        return read_cases(lines, tools, parse=_parse_line)
    array = JsonText(text, file)
    places = (f"{file}:{array.value_span((index,)).line}" for index in range(len(array.value)))
    return read_cases(zip(places, array.value, strict=True), tools)


def read_cases(
    written: Iterable[tuple[str, Any]], tools: Sequence[Reading], parse: Callable[[Any], Any] = lambda record: record
) -> list[Case]:
    """Read records, each with its place. Raises `UsageError`, which names every bad one."""
    reader = _CaseReader(tools)
    cases: dict[str | int, Case] = {}
    faults = []
    for number, (place, record) in enumerate(written):
        try:
            case = reader.read(parse(record), place)
            if (first := cases.setdefault(case.id or number, case)) is not case:
                raise UsageError(f'the id "{case.id}" is taken, at {first.place}. Choose another.')
        except UsageError as error:
            faults.append(f"{place}: {error}")
    if faults:
        raise UsageError(*faults)
    return list(cases.values())


def _parse_line(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too large or too deep")
        raise UsageError(f"not JSON ({reason}). Write one whole object a line, or one array of them.") from None


class _CaseReader:
    def __init__(self, tools: Sequence[Reading]) -> None:
        self._schemas = {tool.brief_spec.name: tool.brief_spec.input_schema for tool in tools}
        self._readers = {tool.brief_spec.name: reader_for(tool) for tool in tools}

    def read(self, record: Any, place: str) -> Case:
        if not isinstance(record, Mapping):
            raise UsageError('a case is an object such as {"request": "...", "tool": "name"}.')
        for key in record:
            if key not in _KEYS:
                advice = did_you_mean(str(key), _KEYS)
                raise UsageError(f'unknown key "{key}"; the keys are {", ".join(_KEYS)}.{advice}')
        messages = _conversation_of(record)
        never = self._tool_names(record.get("never") or [], key="never")
        names = self._tool_names(record.get("tool", []), key="tool")
        if not (names or never):
            raise UsageError('a case needs a "tool": a name, a list of names, or null for no call.')
        if None in never or set(names) & set(never):
            raise UsageError('"never" takes the names of tools that "tool" does not name.')
        right = self._expectations(names, _object_at(record, "arguments"), _object_at(record, "contains"))
        if not isinstance(written_id := record.get("id"), str | int | None):
            raise UsageError('"id" must be text.')
        return Case(messages, right, never, None if written_id is None else str(written_id), place)

    def _tool_names(self, written: Any, *, key: str) -> list[Any]:
        names = list(written) if isinstance(written, list | tuple) else [written]
        for name in names:
            if not isinstance(name, str | None):
                raise UsageError(f'"{key}" must be a tool\'s name, or a list of names.')
            if name is not None and name not in self._readers:
                raise UsageError(f'there is no tool "{name}".{did_you_mean(name, self._readers)}')
        return names

    def _expectations(
        self, names: Sequence[str | None], arguments: dict[str, Any], contains: dict[str, Any]
    ) -> dict[str | None, Expectation]:
        """Give each right tool the arguments that it has. Those that none has go to all, to be refused."""
        keys_by_tool = {name: self._schemas[name]["properties"].keys() for name in names if name is not None}
        if (arguments or contains) and not keys_by_tool:
            raise UsageError('a case that expects no tool takes no "arguments" or "contains".')
        known = set().union(*keys_by_tool.values())
        texts = {key: _texts_to_find(key, written, known) for key, written in contains.items()}
        right = dict.fromkeys(names, Expectation())
        for name, keys in keys_by_tool.items():
            own = {key: value for key, value in arguments.items() if key in keys or key not in known}
            try:
                self._readers[name].read_some(own)
            except InvalidArgumentsError as error:
                raise UsageError(f"the arguments do not fit {name}: {error}") from None
            for key in texts.keys() & keys:
                branches = alternatives_of(as_schema(self._schemas[name]["properties"][key]), self._schemas[name])
                if all(branch.get("type") in ("integer", "number", "boolean", "null") for branch in branches):
                    raise UsageError(f'"contains" looks for text, but "{key}" holds none. Put it in "arguments".')
            right[name] = Expectation(own, {key: texts[key] for key in texts if key in keys})
        return right


def _conversation_of(record: Mapping[str, Any]) -> list[Message]:
    messages = read_messages(record.get("messages") or [])
    system, request = record.get("system"), record.get("request")
    if not (isinstance(system, str | None) and isinstance(request, str | None)):
        raise UsageError('"request" and "system" must be text.')
    if system and system.strip():
        messages.insert(0, {"role": "system", "content": system})
    if request and request.strip():
        messages.append({"role": "user", "content": request})
    roles = [message["role"] for message in messages if message["role"] not in SYSTEM_ROLES]
    if "user" not in roles:
        raise UsageError('a case needs a "request" with text, or "messages" with one from the user.')
    if roles[-1] == "assistant":
        raise UsageError('"messages" ends with the model\'s own turn. Remove that, or add a "request".')
    return messages


def _object_at(record: Mapping[str, Any], key: str) -> dict[str, Any]:
    written = record.get(key) or {}
    if not isinstance(written, Mapping):
        raise UsageError(f'"{key}" must be an object, by the names of parameters.')
    return dict(written)


def _texts_to_find(key: str, written: Any, parameters: set[str]) -> list[str]:
    if key not in parameters:
        raise UsageError(f'"contains" names "{key}", which is no parameter.{did_you_mean(str(key), parameters)}')
    texts = list(written) if isinstance(written, list | tuple) else [written]
    if not (texts and all(isinstance(text, str) and text for text in texts)):
        raise UsageError(f'"contains" must give "{key}" a text to look for, or a list of them.')
    return texts
