"""Hold a logged call's arguments to today's tool, or to the one that the log says was offered."""

import contextlib
import json
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from schemagen.json_schema.validation import misfits
from schemagen.json_schema.walk import ANNOTATIONS, nodes
from schemagen.model import Places, Span, ToolSpec
from schemagen.providers import argument_codec, get_provider
from schemagen.providers.dialects.codec import UndecodableError
from schemagen.readers.declaration import Policy
from schemagen.readers.json_text import JsonError
from schemagen.readers.json_tools import read_json_value

_SENT_VALUE = re.compile(r"(?<=, got ).*|^.*(?= is not allowed\.| fits several )", re.DOTALL)
_SHAPE_KEYWORDS = frozenset(
    {*ANNOTATIONS, "type", "enum", "const", "properties", "required", "additionalProperties", "items", "anyOf"}
    | {"$ref", "$defs", "minItems", "maxItems"}
)
_NUMBER_KEYWORDS = frozenset({"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"})
_MAX_SHAPES = 1_000
Sets = Mapping[str, Sequence[ToolSpec]]


class Refusal(NamedTuple):
    """Why a schema refuses some arguments."""

    parameter: str | None
    message: str
    masked: str
    """The message without the value that was sent. The rest of it comes from the schema."""


class Judge:
    """Most schemas ask only for keys, types and listed values. There, calls of one shape need one look between them."""

    def __init__(self, spec: ToolSpec) -> None:
        self.spec = spec
        parts = list(nodes(spec.input_schema))
        keywords = {keyword for node in parts for keyword in node}
        listed = [value for node in parts for value in (*node.get("enum", ()), node.get("const", ""))]
        self._listed_texts = {value for value in listed if isinstance(value, str)}
        self._numbers_matter = bool(keywords & _NUMBER_KEYWORDS) or any(type(value) in (int, float) for value in listed)
        has_only_scalars = not any(isinstance(value, dict | list) for value in listed)
        self._goes_by_shape = has_only_scalars and keywords <= _SHAPE_KEYWORDS | _NUMBER_KEYWORDS
        self._fitting_shapes: set[Any] = set()
        self._keys = {key for node in parts for key in node.get("properties", ())}
        # JSON that is no schema, or that allows any object, is read as having no parameters.
        self._is_unread = bool(spec.unresolved) or not (spec.origin.is_python or self._keys)

    def refusal_of(self, arguments: dict[str, Any], *, has_failed: bool) -> Refusal | None:
        try:
            shape = self._shape_of(arguments) if self._goes_by_shape else None
        except RecursionError:
            shape = None
        if shape in self._fitting_shapes or self._is_unread:
            return None
        faults = misfits(arguments, self.spec.input_schema)
        if not faults and shape is not None and len(self._fitting_shapes) < _MAX_SHAPES:
            self._fitting_shapes.add(shape)
        if not faults or (not has_failed and self._fits_in_strict_mode(arguments)):
            return None
        fault = faults[0]
        # A key that the model made up is worth showing, but a mapping's keys are values.
        is_made_up = fault.message.startswith("unknown key") and str(fault.path[-1]).isidentifier()
        names = {*self._keys, fault.path[-1]} if is_made_up else self._keys
        path = tuple(step if isinstance(step, int) or step in names else "<key>" for step in fault.path)
        masked = fault._replace(path=path, message=_SENT_VALUE.sub("...", fault.message))
        return Refusal(str(path[0]) if path else None, str(fault), str(masked))

    def _shape_of(self, value: Any) -> Any:
        kind = type(value)
        if kind is str:
            return value if value in self._listed_texts else str
        if kind is dict:
            return (dict, *value, *map(self._shape_of, value.values()))
        if kind is list:
            return (list, *map(self._shape_of, value))
        return int if kind is int and not self._numbers_matter else (kind, value)

    def _fits_in_strict_mode(self, arguments: dict[str, Any]) -> bool:
        """There a model writes null for what it leaves out, and pairs for a mapping."""
        codec = argument_codec(self.spec, get_provider("openai-strict"))
        try:
            return codec is not None and not misfits(codec.decode(arguments), self.spec.input_schema)
        except (UndecodableError, RecursionError):
            return False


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
