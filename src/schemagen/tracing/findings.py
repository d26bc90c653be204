"""What a tally says of each tool, and the lines of the definitions to change."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from schemagen._util.text import clip, count, did_you_mean, shown_path, to_json, words
from schemagen.json_schema.validation import misfits
from schemagen.lint.parameter import ToolParameter
from schemagen.model import ToolSpec, span_in
from schemagen.providers import tool_costs
from schemagen.tracing.conversations import Group
from schemagen.tracing.failures import with_values
from schemagen.tracing.tally import INVALID, OVERSIZED, OVERSIZED_CHARACTERS, RECURRING, Tally, ToolTally
from schemagen.tracing.tools import Sets, own_prefixes, server_prefix

MIN_CONVERSATIONS = 3
_MAX_PLACES = 3
_MAX_SHOWN_VALUE = 60


class ToolRow(NamedTuple):
    name: str
    file: str | None
    line: int | None
    calls: int
    errors: int
    invalid: int
    result_tokens: int
    definition_tokens: int | None


class TraceFinding(NamedTuple):
    kind: str
    tool: str
    parameter: str | None
    file: str | None
    line: int | None
    count: int  # type: ignore[assignment]
    conversations: int
    message: str
    where: list[str]


class _Tool(NamedTuple):
    name: str
    spec: ToolSpec | None
    """Today's, if the tool is ours."""
    tallies: list[ToolTally]
    """One for each name that it has in the logs."""


class Analysis:
    def __init__(self, tally: Tally, sets: Sets, *, provider: str, show_values: bool):
        self._logged = tally.logged.latest
        self._provider = provider
        self._show_values = show_values
        self._prefixes = own_prefixes(tally.tools.keys() | self._logged.keys(), sets)
        self.todays = {spec.name: spec for specs in sets.values() for spec in specs}
        tools: dict[Any, _Tool] = {spec: _Tool(spec.name, spec, []) for specs in sets.values() for spec in specs}
        self.own_names: dict[str, str] = {}
        """By the name that the logs have for one of today's tools, its own."""
        for name, counted in tally.tools.items():
            if counted.likely and name.removesuffix(counted.likely.spec.name) in self._prefixes:
                self.own_names[name] = counted.likely.spec.name
                tools[counted.likely.spec].tallies.append(counted)
                continue
            tools[name] = _Tool(name, None, [counted])
            if counted.likely and name not in self._logged:  # It was judged by a tool that proved to be another.
                counted.successes, counted.refused_successes = counted.successes + counted.refused_successes, 0
                counted.groups = {key: group for key, group in counted.groups.items() if key[0] != INVALID}
        for name in self._logged:
            if not any(name.removeprefix(prefix) in self.todays for prefix in self._prefixes):
                tools.setdefault(name, _Tool(name, None, []))
        self._tools = list(tools.values())

    def rows(self) -> list[ToolRow]:
        return sorted(map(self._row, self._tools), key=lambda row: (-row.calls, row.name))

    def findings(self) -> list[TraceFinding]:
        """An error is grouped across a server's tools, and shown at the tool that has it most."""
        found = [self._unknown(tool) for tool in self._tools if self._is_unknown(tool)]
        alike: dict[tuple[str, str | None, str | int], list[tuple[_Tool, Group]]] = defaultdict(list)
        for number, tool in enumerate(tool for tool in self._tools if not self._is_unknown(tool)):
            server = "" if tool.spec else server_prefix(tool.name)
            for (kind, key), group in (item for one in tool.tallies for item in one.groups.items()):
                alike[kind, key, server if kind == RECURRING else number].append((tool, group))
        for (kind, key, _), pairs in alike.items():
            finding = self._finding_of(kind, key, sorted(pairs, key=lambda pair: -len(pair[1].places)))
            if kind != RECURRING or finding.conversations >= MIN_CONVERSATIONS:
                found.append(finding)
        return sorted(found, key=lambda one: (-one.conversations, -one.count, one.tool, one.message))

    def _row(self, tool: _Tool) -> ToolRow:
        calls = sum(one.calls.count for one in tool.tallies)
        errors = sum(one.failures + one.refused_successes for one in tool.tallies)
        definition = tool.spec or self._logged.get(tool.name)
        return ToolRow(
            tool.name,
            *_place(tool.spec, None),
            calls=calls,
            errors=calls if self._is_unknown(tool) else errors,
            invalid=sum(one.groups[key].count for one in tool.tallies for key in one.groups if key[0] == INVALID),
            result_tokens=sum(one.result_tokens for one in tool.tallies),
            definition_tokens=tool_costs([definition], self._provider)[0] if definition else None,
        )

    def _is_unknown(self, tool: _Tool) -> bool:
        """Whether a name is no tool at all. Another server's tool is one, even if it always fails."""
        if tool.spec or tool.name in self._logged or not tool.tallies or tool.tallies[0].successes:
            return False
        is_said_unknown = tool.tallies[0].is_said_unknown
        if not self.todays:
            return is_said_unknown or bool(self._logged)
        prefix = server_prefix(tool.name)
        if prefix and prefix not in self._prefixes:
            return False
        is_beside_ours = any(tool.name.startswith(own) and (own or not prefix) for own in self._prefixes)
        return is_said_unknown or bool(self._logged) or is_beside_ours

    def _unknown(self, tool: _Tool) -> TraceFinding:
        advice = did_you_mean(tool.name.removeprefix(server_prefix(tool.name)), self.todays or self._logged)
        return _finding("unknown-tool", tool, None, [tool.tallies[0].calls], f"There is no such tool.{advice}")

    def _finding_of(self, kind: str, key: str | None, pairs: Sequence[tuple[_Tool, Group]]) -> TraceFinding:
        (tool, first), groups = pairs[0], [group for _, group in pairs]
        if kind == OVERSIZED:
            largest = max(one.largest_result for one in tool.tallies)
            size = f"Results pass {OVERSIZED_CHARACTERS:,} characters, and reach {largest:,}."
            remedy = 'Return less, or set Toolset(max_result_size=..., overflow="truncate").'
            return _finding(kind, tool, None, groups, f"{size} {remedy}")
        if kind == INVALID:
            fits_today = tool.spec and key and not misfits(first.arguments, tool.spec.input_schema)
            today = " Today's schema accepts that call." if fits_today else ""
            return _finding(kind, tool, key, groups, first.sample + self._repair(tool, first, key) + today)
        parameter = _blamed_parameter(first, key or "")
        names = sorted({other.name for other, _ in pairs} - {tool.name})
        also = f" Also in {clip(', '.join(names), 200)}." if names else ""
        return _finding(kind, tool, parameter, groups, f'"{first.sample}"{also}{self._repair(tool, first, parameter)}')

    def _repair(self, tool: _Tool, group: Group, parameter: str | None) -> str:
        if parameter is None:
            return ""
        text = ""
        if times := group.repairs[parameter]:
            old, new = (with_values(clip(to_json(value), _MAX_SHOWN_VALUE)) for value in group.changes[parameter])
            values = f", as from {old} to {new}" if self._show_values else ""
            text = f" The model repaired it {count(times, 'time')} by changing {parameter} alone{values}."
        spec = tool.spec or self._logged.get(tool.name)
        node = spec.input_schema["properties"].get(parameter) if spec else None
        if isinstance(node, dict) and _offers(node.get("description", ""), group.arguments.get(parameter)):
            text += " Its description offers a value like the one that was refused."
        return text


def _finding(kind: str, tool: _Tool, parameter: str | None, groups: Sequence[Group], message: str) -> TraceFinding:
    places = {number: place for group in groups for number, place in group.places.items()}
    calls, where = sum(group.count for group in groups), list(dict.fromkeys(places.values()))[:_MAX_PLACES]
    return TraceFinding(kind, tool.name, parameter, *_place(tool.spec, parameter), calls, len(places), message, where)


def _place(spec: ToolSpec | None, key: str | None) -> tuple[str | None, int | None]:
    """A parameter's entry in the docstring, else the parameter, else the tool."""
    if spec is None:
        return None, None
    parameter = next((each for each in spec.parameters if each.key == key), None)
    name, entry = (parameter.name, ToolParameter(spec, parameter).entry) if parameter else (None, None)
    span = span_in(spec, parameter=name, docstring_line=entry.start if entry else None)
    return shown_path(spec.places.file), span.line


def _blamed_parameter(group: Group, masked_message: str) -> str | None:
    """The parameter whose change repaired the call, else the one that the message speaks of most."""
    if group.repairs:
        return group.repairs.most_common(1)[0][0]
    said = set(words(masked_message))
    mentions = Counter({key: len(said & {*words(key), *_kind_of(value)}) for key, value in group.arguments.items()})
    mentions.update({key: len(said) for key in group.arguments if f"<{key}>" in masked_message})
    (first, most), (_, next_most) = [*mentions.most_common(2), (None, 0), (None, 0)][:2]
    return first if most > next_most else None


def _kind_of(value: Any) -> list[str]:
    """The words of a value such as "gift_card_7815826", without its numbers."""
    is_name = isinstance(value, str) and re.fullmatch(r"[\w.-]{1,60}", value)
    return [word for word in words(value) if word.isalpha()] if is_name else []


def _offers(description: str, value: Any) -> bool:
    quoted = re.findall(r"""['"`]([\w.-]+)['"`]""", description)
    return bool(_kind_of(value)) and _kind_of(value) in map(_kind_of, quoted)
