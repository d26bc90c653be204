"""Hold a logged call's arguments to a schema."""

import re
from typing import Any, NamedTuple

from schemagen.json_schema.validation import misfits
from schemagen.json_schema.walk import ANNOTATIONS, nodes
from schemagen.model import ToolSpec
from schemagen.providers import argument_codec, get_provider
from schemagen.providers.dialects.codec import UndecodableError

_SENT_VALUE = re.compile(r"(?<=, got ).*|^.*(?= is not allowed\.| fits several )", re.DOTALL)
_SHAPE_KEYWORDS = frozenset(
    {*ANNOTATIONS, "type", "enum", "const", "properties", "required", "additionalProperties", "items", "anyOf"}
    | {"$ref", "$defs", "minItems", "maxItems"}
)
_NUMBER_KEYWORDS = frozenset({"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"})
_MAX_SHAPES = 1_000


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
