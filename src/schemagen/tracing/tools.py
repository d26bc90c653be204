"""The tools that calls are judged by: today's, and those that the log says were offered."""

import contextlib
import json
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from schemagen.model import Places, Span, ToolSpec
from schemagen.readers.declaration import Policy
from schemagen.readers.json_text import JsonError
from schemagen.readers.json_tools import read_json_value
from schemagen.tracing.judging import Judge

Sets = Mapping[str, Sequence[ToolSpec]]


class LoggedTools:
    """Reads each definition once, since a log repeats them in every request."""

    def __init__(self) -> None:
        self.latest: dict[str, ToolSpec] = {}
        self._by_text: dict[str, list[Judge]] = {}
        self._last_list: list[Any] = []
        self._last_judges: dict[str, Judge] = {}

    def read(self, definitions: list[Any]) -> dict[str, Judge]:
        if definitions != self._last_list:
            self._last_list = definitions
            judges = (judge for one in definitions if isinstance(one, dict) for judge in self._judges_of(one))
            self._last_judges = {judge.spec.name: judge for judge in judges}
            self.latest |= {name: judge.spec for name, judge in self._last_judges.items()}
        return self._last_judges

    def _judges_of(self, definition: dict[str, Any]) -> list[Judge]:
        text = json.dumps(definition)
        if text not in self._by_text:
            self._by_text[text] = []
            with contextlib.suppress(JsonError):
                # An SDK's object is often saved with every field that it has.
                given = {key: value for key, value in definition.items() if value is not None}
                specs = read_json_value([given], places=Places("", Span.at(1)), policy=Policy(require=frozenset()))
                self._by_text[text] = [Judge(spec) for spec in specs]
        return self._by_text[text]


def likely_tool(logged_name: str, sets: Sets) -> ToolSpec | None:
    """Today's tool whose name is the longest end of this one. Of two with one name, that of the set in the prefix."""
    ends = {logged_name, *(logged_name[separator.end() :] for separator in re.finditer("[-_.:/]", logged_name))}
    names = sorted(sets, key=lambda name: name.casefold() not in logged_name.casefold())
    found = (spec for name in names for spec in sets[name] if spec.name in ends)
    return max(found, key=lambda spec: len(spec.name), default=None)


def own_prefixes(logged_names: Collection[str], sets: Sets) -> set[str]:
    """The prefixes under which the logs show our sets. Another server may well have a tool or two of the same name."""
    prefixes = set()
    for set_name, specs in sets.items():
        own = {set_name: specs}
        matches = Counter(name.removesuffix(spec.name) for name in logged_names if (spec := likely_tool(name, own)))
        for prefix, matched in matches.items():
            has_most = matched * 2 >= sum(name.startswith(prefix) for name in logged_names)
            # One underscore is no proof: "force_cancel_order" is not our "cancel_order".
            is_clear = matched > 1 or prefix == server_prefix(prefix) or prefix.endswith("-")
            is_named = set_name.casefold() in prefix.casefold()
            if not prefix or is_named or (is_clear and has_most and matched * 2 > max(matches.values())):
                prefixes.add(prefix)
    return prefixes


def server_prefix(logged_name: str) -> str:
    """The part of a name that plainly names a server, such as "mcp__shop__"."""
    return match[0] if (match := re.match(r".*(?:__|[.:/])", logged_name)) else ""
