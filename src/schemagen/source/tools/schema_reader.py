"""Read a tool whose parameters are declared apart from any signature: by a model, by types or as JSON Schema."""

import ast
from dataclasses import replace
from typing import Any

from schemagen._util.text import name_words
from schemagen.annotations.forms import is_model_class
from schemagen.frameworks import Framework, Option, ParameterTypes, framework_at, has_ending
from schemagen.frameworks._unnamed import BY_HAND
from schemagen.model import Span, ToolSpec, Unresolved
from schemagen.readers.declaration import Declaration, Policy, Reading
from schemagen.readers.given_schemas import is_python_schema, with_given_parameters
from schemagen.readers.json_text import JsonError
from schemagen.readers.json_tools import read_json_value
from schemagen.readers.spec import read_declaration
from schemagen.source.scoping.scopes import Assignment, External
from schemagen.source.tools.options import Settings
from schemagen.source.tools.registrations import Registration, ScopedExpr, written_entries, written_properties
from schemagen.source.values.evaluation import shown
from schemagen.source.values.evaluator import Evaluator
from schemagen.syntax import span_of

MAX_DEPTH = 40
UNREAD = object()
"""Stands for a value of which nothing is known."""
_KEYWORDS = frozenset(
    """$defs additionalProperties allOf anyOf const default definitions description enum examples exclusiveMaximum
    exclusiveMinimum format items json maxItems maxLength maximum minItems minLength minimum nullable oneOf pattern
    properties required title type""".split()
)


def read_definition(
    evaluator: Evaluator, registration: Registration, declaration: Declaration, policy: Policy
) -> Reading | None:
    """Read a dict that is a whole definition in a provider's format. None if it must be read part by part."""
    written = registration.options.get(Option.DEFINITION)
    if written is None:
        return None
    value, gaps = evaluator.read(written.node, written.scope)
    if gaps:
        return None
    try:
        specs = read_json_value(value, places=declaration.rough_places, policy=policy)
    except JsonError:
        return None
    if len(specs) != 1:
        return None
    return Reading(_with_property_places(specs[0], registration.options.get(Option.SCHEMA)))


def read_with_schema(
    evaluator: Evaluator, registration: Registration, declaration: Declaration, settings: Settings
) -> Reading:
    written = settings.schema
    assert written
    schemas = SchemaEvaluator(evaluator, registration.framework)
    given = schemas.read(written)
    gaps = tuple(dict.fromkeys(schemas.unresolved))
    if given is None:
        return read_declaration(declaration, settings.policy)
    if registration.framework is BY_HAND and isinstance(given, dict):
        given = given.get("json", given)  # Bedrock's format.
    schema = None
    if given is not UNREAD and not (gaps and is_model_class(given)):
        schema = registration.framework.read_schema(given)
    elif is_model_class(given):
        schema = given
    if isinstance(schema, ParameterTypes):
        schema = _as_types(schema)
    if is_python_schema(schema):
        parameters = tuple(with_given_parameters(declaration.parameters, schema))
        return _read_as_python(declaration._replace(parameters=parameters), gaps, settings.policy)
    if not isinstance(schema, dict):
        gaps = gaps or (written.unresolved(f"{shown(written.node)} is not a schema"),)
        return _read_without_schema(declaration, gaps, settings.policy)
    try:
        spec = read_declaration(declaration.with_gaps(*gaps)._replace(schema=schema), settings.policy).brief_spec
    except JsonError as error:
        return _read_without_schema(declaration, gaps or (written.unresolved(error.problem),), settings.policy)
    if gaps and spec.origin.schema_faults:  # What could not be read may be the whole fault.
        return _read_without_schema(declaration, gaps, settings.policy)
    if gaps:
        spec = replace(spec, origin=spec.origin._replace(written_schema=None))
        parameters_unread = [parameter._replace(type_unread=True) for parameter in spec.parameters]
        spec = replace(spec, parameters=tuple(parameters_unread), wrong_examples=(), unknown_entries=())
    return Reading(_with_property_places(spec, written))


def _as_types(declared: ParameterTypes) -> ParameterTypes:
    """No text may pass as a type, since it would be evaluated. A dict is not one either."""
    types = declared.types.items()
    return ParameterTypes({name: Any if isinstance(kind, str | dict | list) else kind for name, kind in types})


def _read_as_python(declaration: Declaration, gaps: tuple[Unresolved, ...], policy: Policy) -> Reading:
    if gaps:
        parameters = [parameter._replace(type_unread=True) for parameter in declaration.parameters]
        declaration = declaration.with_gaps(*gaps)._replace(parameters=tuple(parameters))
    return read_declaration(declaration, policy)


def _read_without_schema(declaration: Declaration, gaps: tuple[Unresolved, ...], policy: Policy) -> Reading:
    """Read the name and the text of a tool whose parameters are not known."""
    reading = read_declaration(declaration.with_gaps(*gaps)._replace(parameters=()), policy)
    return reading.changed(wrong_examples=(), unknown_entries=())


def _with_property_places(spec: ToolSpec, schema: ScopedExpr | None) -> ToolSpec:
    """Let findings about a parameter point to its property, where that is written out in the tool's own file."""
    if schema is None or str(schema.scope.module.path) != spec.places.file:
        return spec
    spans = {}
    for name, entry in written_properties(schema).items():
        if name in spec.input_schema["properties"] or spec.origin.schema_faults:
            start = span_of(entry.node, schema.scope.module.lines)
            spans[name] = Span.at(start.line, start.column, length=1)
    last_line = max((span.line for span in spans.values()), default=0)
    return replace(spec, places=spec.places._replace(parameters=spans, signature_end=last_line))


class SchemaEvaluator:
    """Reads one tool's schema.

    Attributes:
        unresolved: What could not be read, and was left out.
    """

    def __init__(self, evaluator: Evaluator, framework: Framework) -> None:
        self._evaluator = evaluator
        self._framework = framework
        self._open: list[ast.expr] = []
        self._values: dict[ScopedExpr, Any] = {}
        self.unresolved: list[Unresolved] = []

    def read(self, written: ScopedExpr) -> Any:
        """An expression's value, or as much of it as is known, or `UNREAD`."""
        if written not in self._values:
            self._values[written] = self._read(written)
        return self._values[written]

    def _read(self, written: ScopedExpr) -> Any:
        value, gaps = self._evaluator.read(written.node, written.scope)
        if not gaps:
            return value
        symbol = self._evaluator.resolver.follow(written.node, written.scope)
        if self._is_type_name(symbol):
            assert isinstance(symbol, External)
            return symbol.dotted.rpartition(".")[2].lower()
        if isinstance(symbol, Assignment):
            if symbol.doubt:
                self.unresolved += gaps
            written = ScopedExpr(symbol.value, symbol.scope)
        if self._is_record(written) and written.node not in self._open and len(self._open) < MAX_DEPTH:
            self._open.append(written.node)
            record = self._read_record(written, gaps)
            self._open.pop()
            return record
        self.unresolved += gaps
        return value if is_model_class(value) else UNREAD  # Only some of a model's fields are unread.

    def _read_record(self, written: ScopedExpr, gaps: tuple[Unresolved, ...]) -> dict[str, Any]:
        entries = written_entries(written)
        node = written.node
        is_call = isinstance(node, ast.Call)
        if len(entries) < len(getattr(node, "keys", None) or getattr(node, "keywords", ())):
            self.unresolved += gaps  # Some keys are computed, or spread.
        record = {}
        for key, entry in entries.items():
            value = self.read(entry)
            if is_call:
                key = _camel_case(key)
            if value is not UNREAD:
                record[key] = value
            elif key not in _KEYWORDS:
                record[key] = {}  # It is a property, which is still there.
        return record

    def _is_record(self, written: ScopedExpr) -> bool:
        if not isinstance(written.node, ast.Call):
            return isinstance(written.node, ast.Dict)
        callee = self._evaluator.resolver.identify(written.node.func, written.scope)
        return isinstance(callee, External) and any(has_ending(callee.dotted, name) for name in self._framework.records)

    def _is_type_name(self, symbol: object) -> bool:
        """Whether a symbol is a member such as `Type.OBJECT`, of the framework whose records are being read."""
        if not isinstance(symbol, External) or not self._framework.records:
            return False
        return framework_at(symbol.dotted) is self._framework and symbol.dotted.split(".")[-2] == "Type"


def _camel_case(keyword: str) -> str:
    first, *rest = name_words(keyword)
    return first + "".join(word.title() for word in rest)
