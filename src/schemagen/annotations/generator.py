"""Ask pydantic for the schemas of some annotations, and explain why one has none."""

import contextlib
import enum
import json
import re
import types
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from pydantic import PydanticInvalidForJsonSchema, PydanticSchemaGenerationError, TypeAdapter
from pydantic.json_schema import CoreModeRef, DefsRef, GenerateJsonSchema, JsonSchemaMode
from pydantic_core import PydanticOmit, core_schema

from schemagen._util.limits import MAX_SCHEMA_NODES, MAX_TYPE_DEPTH
from schemagen._util.text import clip, merge_texts, to_json
from schemagen.annotations import class_docs
from schemagen.annotations.fields import NO_DEFAULT, default_keyword
from schemagen.annotations.forms import PYDANTIC_1, TOO_DEEP, TOO_LARGE, UnsupportedTypeError, is_pydantic_1
from schemagen.annotations.members import injected_field, members_of, mentions_pydantic_1
from schemagen.annotations.table import TypeSchemas
from schemagen.annotations.values import alias_keys, fields_of, is_named_tuple, to_json_data
from schemagen.json_schema.canonical import in_order, require_tags, tidy
from schemagen.json_schema.keyword_text import StatedRule
from schemagen.json_schema.walk import add_words, depth_measure, nodes, reachable, transform
from schemagen.model import Schema

_KEY_PATTERNS = {"int": "^-?[0-9]+$", "float": r"^-?[0-9]+(\.[0-9]+)?$", "bool": "^(true|false)$"}
_BOUNDS = {"ge": StatedRule.AT_LEAST, "gt": StatedRule.MORE_THAN, "le": StatedRule.AT_MOST, "lt": StatedRule.LESS_THAN}
_TIME_BOUNDS = {
    "ge": StatedRule.NOT_BEFORE,
    "gt": StatedRule.AFTER,
    "le": StatedRule.NOT_AFTER,
    "lt": StatedRule.BEFORE,
}
_DIGIT_LIMITS = {"max_digits": StatedRule.MAX_DIGITS, "decimal_places": StatedRule.MAX_DECIMAL_PLACES}
_TIME_RULES = {
    ("now_op", "past"): StatedRule.IN_THE_PAST,
    ("now_op", "future"): StatedRule.IN_THE_FUTURE,
    ("tz_constraint", "aware"): StatedRule.WITH_TIME_ZONE,
    ("tz_constraint", "naive"): StatedRule.WITHOUT_TIME_ZONE,
}
_MODULE_OR_ADDRESS = re.compile(r"[^\[\],.]*\.|:[^\[\],]*")


def generate_arguments(annotations: Mapping[str, Any]) -> TypeSchemas:
    """The schemas of parameters. Those that have none are listed in `unsupported`."""
    with contextlib.suppress(UnsupportedTypeError):
        return generate(annotations, "validation")
    unsupported = {}
    for name, annotation in annotations.items():
        try:
            generate({name: annotation}, "validation")
        except UnsupportedTypeError as error:
            unsupported[name] = str(error)
    supported = {name: annotation for name, annotation in annotations.items() if name not in unsupported}
    return generate(supported, "validation")._replace(unsupported=unsupported)


def generate(annotations: Mapping[str, Any], mode: JsonSchemaMode) -> TypeSchemas:
    """The schemas of annotations, made together so that they share definitions. Raises `UnsupportedTypeError`."""
    whole: Any = types.GenericAlias(tuple, tuple(annotations.values()))
    if mentions_pydantic_1(whole):
        raise UnsupportedTypeError(PYDANTIC_1)
    generator = _Generator(mode)
    try:
        # Within a tuple, pydantic also reports a class that is not fully defined, and accepts a deferred one.
        items = generator.generate_inner(TypeAdapter(whole).core_schema).get("prefixItems", ())
        schemas = dict(zip(annotations, items, strict=True))
        definitions = {str(name): body for name, body in generator.definitions.items()}
        _check_and_tag(list(schemas.values()), definitions)
        generator.require_definitions(schemas.values())
    except UnsupportedTypeError:
        raise
    except PydanticOmit:
        raise UnsupportedTypeError("is hidden by SkipJsonSchema, but has no default to take") from None
    except RecursionError:
        raise UnsupportedTypeError(TOO_DEEP) from None
    except Exception as error:  # A class's own hooks run here, and may raise anything.
        raise UnsupportedTypeError(_explain(error, whole)) from None
    return TypeSchemas(
        schemas={name: transform(tidy(schema), in_order) for name, schema in schemas.items()},
        definitions={name: tidy(body) for name, body in definitions.items()},
        classes=generator.classes,
        aliases=generator.aliases,
        injected_fields={name: field for name, each in annotations.items() if (field := injected_field(name, each))},
    )


def _check_and_tag(schemas: list[Schema], definitions: dict[str, Schema]) -> None:
    """Refuse schemas that are not JSON or are too large, and make tagged unions require their tags."""
    text = json.dumps([schemas, definitions], allow_nan=False, ensure_ascii=False, default=_refuse_object)
    text.encode()  # A lone surrogate raises here.
    if '"discriminator"' in text:
        require_tags([*schemas, *definitions.values()], definitions)
    # Each level has a type and each node a brace, so counting them spares most schemas two walks.
    if definitions and text.count('"type"') > MAX_TYPE_DEPTH:
        depth_of = depth_measure(definitions, lambda node: "type" in node)
        if max(map(depth_of, schemas)) > MAX_TYPE_DEPTH:
            raise UnsupportedTypeError(TOO_DEEP)
    sizes = (len(list(reachable(schema, definitions))) for schema in schemas)
    if text.count("{") > MAX_SCHEMA_NODES and max(sizes) > MAX_SCHEMA_NODES:
        raise UnsupportedTypeError(TOO_LARGE)


def _refuse_object(value: object) -> None:
    raise ValueError(f"its schema holds a {type(value).__name__} object")


def _explain(error: Exception, annotation: Any) -> str:
    """The words that complete "parameter x ..." for one of pydantic's errors."""
    if isinstance(error, PydanticSchemaGenerationError | PydanticInvalidForJsonSchema):
        classes = [member.value for member in members_of(annotation) if not member.is_metadata]
        # A class comes before those in its fields, which are the likelier cause.
        for cls in reversed(classes):
            if isinstance(cls, type) and is_unknown_to_pydantic(cls):
                return f"uses the class {cls.__name__}, which has no JSON form"
    message = getattr(error, "message", None) or str(error)
    return f"has a type with no JSON form: {clip(' '.join(message.split()), 200)}"


def is_unknown_to_pydantic(cls: type) -> bool:
    within_tuple: Any = types.GenericAlias(tuple, (cls,))
    try:
        TypeAdapter(within_tuple)
    except Exception as error:
        return isinstance(error, PydanticSchemaGenerationError)
    return False


class _Generator(GenerateJsonSchema):
    """pydantic's generator, taught to keep what it would drop and to leave out what it would make up.

    `generate_inner` gives the schema of a core schema, and leaves those of its classes in `definitions`.
    """

    ignored_warning_kinds: ClassVar[set[Any]] = {"skipped-choice", "skipped-discriminator"}  # type: ignore[misc]

    def __init__(self, mode: JsonSchemaMode) -> None:
        super().__init__()
        self._chosen_mode = mode
        self.classes: dict[type, dict[str, str]] = {}
        """The classes met, each with its fields' exported keys."""
        self.aliases: dict[str, list[str]] = {}
        """For each name of a field that has several, all of them."""
        self._definition_names: dict[CoreModeRef, DefsRef] = {}

    @property
    def mode(self) -> JsonSchemaMode:
        return self._chosen_mode

    def get_defs_ref(self, core_mode_ref: CoreModeRef) -> DefsRef:
        """Name a definition after its class, with a number that `compact` takes off again."""
        if core_mode_ref not in self._definition_names:
            name = self.normalize_name(_MODULE_OR_ADDRESS.sub("", core_mode_ref[0]))
            self._definition_names[core_mode_ref] = DefsRef(f"{name}__{len(self._definition_names)}")
        return self._definition_names[core_mode_ref]

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> Schema:
        generated = self.generate_inner(schema["schema"])
        default = schema.get("default", NO_DEFAULT)
        if is_pydantic_1(default):
            raise UnsupportedTypeError(PYDANTIC_1)
        if self.mode == "validation":
            return generated | default_keyword(default, tuples_as_objects=False)
        # `note: str = None` returns null.
        return {"anyOf": [generated, {"type": "null"}]} if default is None else generated

    def is_subclass_schema(self, schema: core_schema.IsSubclassSchema) -> Schema:
        return self.handle_invalid_for_json_schema(schema, "a class")

    def dict_schema(self, schema: core_schema.DictSchema) -> Schema:
        """Say which texts stand for the keys of a mapping, since JSON's keys are text."""
        generated = super().dict_schema(schema)
        for pattern, values in generated.pop("patternProperties", {}).items():
            generated["additionalProperties"] = values
            generated["propertyNames"] = generated.get("propertyNames", {}) | {"pattern": pattern}
        keys: Any = schema.get("keys_schema", {})
        kind = keys.get("type")
        if kind in _KEY_PATTERNS:
            generated["propertyNames"] = _with_bounds_in_words({"pattern": _KEY_PATTERNS[kind]}, keys, _BOUNDS)
        elif kind in ("literal", "enum") and not isinstance(_choices_of(keys)[0], str):
            generated["propertyNames"] = {"enum": [to_json(choice) for choice in _choices_of(keys)]}
        elif kind in ("tuple", "frozenset", "model"):
            self.handle_invalid_for_json_schema(schema, "a mapping whose keys are not text or numbers")
        return generated

    def date_schema(self, schema: core_schema.DateSchema) -> Schema:
        return _with_bounds_in_words(super().date_schema(schema), schema, _TIME_BOUNDS)

    def time_schema(self, schema: core_schema.TimeSchema) -> Schema:
        return self._with_time_zone_rule(super().time_schema(schema), schema)

    def datetime_schema(self, schema: core_schema.DatetimeSchema) -> Schema:
        return self._with_time_zone_rule(super().datetime_schema(schema), schema)

    def _with_time_zone_rule(self, generated: Schema, schema: Mapping[str, Any]) -> Schema:
        """State a time's bounds. A result that may be naive loses its format, which would promise a time zone."""
        if self.mode == "serialization" and schema.get("tz_constraint") != "aware":
            generated.pop("format", None)
        return _with_bounds_in_words(generated, schema, _TIME_BOUNDS)

    def timedelta_schema(self, schema: core_schema.TimedeltaSchema) -> Schema:
        return _with_bounds_in_words(super().timedelta_schema(schema), schema, _BOUNDS)

    def decimal_schema(self, schema: core_schema.DecimalSchema) -> Schema:
        generated = super().decimal_schema(schema)
        for branch in generated.get("anyOf", [generated]):
            if branch["type"] == "string":  # pydantic's own pattern changes from release to release.
                branch.pop("pattern", None)
                branch["format"] = "decimal"
        return _with_bounds_in_words(generated, schema, _DIGIT_LIMITS)

    def enum_schema(self, schema: core_schema.EnumSchema) -> Schema:
        if issubclass(schema["cls"], enum.Flag) and self.mode == "serialization":
            return {"type": "integer"}  # A result may combine members.
        return {"enum": _choices_of(schema)}

    def generate_inner(self, schema: Any) -> Schema:
        generated = super().generate_inner(schema)
        if schema.get("type") == "enum":  # Only now has pydantic put the class's name and raw docstring there.
            cls = schema["cls"]
            self.classes[cls] = {}
            class_docs.describe_class(self.resolve_ref_schema(generated), cls, class_docs.enum_description(cls))
        return generated

    def definition_ref_schema(self, schema: core_schema.DefinitionReferenceSchema) -> Schema:
        """Raise for a class that has no schema, as pydantic does where such a class is used only once."""
        generated = super().definition_ref_schema(schema)
        self.get_schema_from_definitions(generated["$ref"])
        return generated

    def require_definitions(self, schemas: Iterable[Schema]) -> None:
        """Raise if a schema refers to a class that turned out later to have none."""
        if len(self.definitions) == len(self._definition_names):
            return
        for schema in (*schemas, *self.definitions.values()):
            for node in nodes(schema):
                if node.get("$ref") in self.json_to_defs_refs:
                    self.get_schema_from_definitions(node["$ref"])

    def model_schema(self, schema: core_schema.ModelSchema) -> Schema:
        generated = super().model_schema(schema)
        return self._described(generated, schema["cls"], {} if schema.get("root_model") else fields_of(schema))

    def dataclass_schema(self, schema: core_schema.DataclassSchema) -> Schema:
        return self._described(super().dataclass_schema(schema), schema["cls"], fields_of(schema))

    def typed_dict_schema(self, schema: core_schema.TypedDictSchema) -> Schema:
        generated = super().typed_dict_schema(schema)
        return generated if "cls" not in schema else self._described(generated, schema["cls"], schema["fields"])

    def named_tuple_schema(self, schema: Any) -> Schema:
        return self._with_field_names(super().named_tuple_schema(schema), schema["cls"])

    def call_schema(self, schema: core_schema.CallSchema) -> Schema:
        """Refuse a function, but not a NamedTuple, which older releases of pydantic treat as a call."""
        if not is_named_tuple(schema["function"]):
            return self.handle_invalid_for_json_schema(schema, "a function")
        return self._with_field_names(super().call_schema(schema), schema["function"])

    def _with_field_names(self, array: Schema, cls: Any) -> Schema:
        """A NamedTuple in a model is read as an array. It is sent as an object, unless the model's code gives it."""
        fields = dict(zip(cls._fields, map(dict, array.get("prefixItems", ())), strict=False))
        labelled = {"type": "object", "properties": fields, "required": list(fields)}
        array = class_docs.with_item_names(array, cls)
        return array if self.mode == "validation" else {"anyOf": [labelled, array]}

    def _described(self, generated: Schema, cls: type, fields: Mapping[str, Any]) -> Schema:
        """Add what a class's docstrings say of it and its fields, and close it to other keys."""
        docs = class_docs.read_class_docs(cls, fields)
        class_docs.describe_class(generated, cls, docs.description)
        keys = {name: next(iter(alias_keys(field.get(f"{self.mode}_alias"))), name) for name, field in fields.items()}
        self.classes[class_docs.authored_class(cls)] = keys
        properties = generated.get("properties", {})
        for name, key in keys.items():
            self._note_aliases(name, fields[name])
            texts = class_docs.texts_of_field(cls, name)
            if name in docs.attributes:
                texts.append(docs.attributes[name])
            if texts and key in properties:
                description = merge_texts([properties[key].get("description"), *texts])
                properties[key] = properties[key] | {"description": description}
        if self.mode == "validation" and "properties" in generated:
            generated.setdefault("additionalProperties", False)
        return generated

    def _note_aliases(self, name: str, field: Mapping[str, Any]) -> None:
        names = [name, *alias_keys(field.get("validation_alias")), *alias_keys(field.get("serialization_alias"))]
        for key in names if len(names) > 1 else ():
            self.aliases.setdefault(key, []).extend(names)


def _choices_of(schema: Any) -> list[Any]:
    """The values of an enum's or a `Literal`'s core schema."""
    choices = schema.get("members") or schema.get("expected")
    if not choices:
        raise ValueError("an enum has no members")
    return [to_json_data(choice) for choice in choices]


def _with_bounds_in_words(generated: Schema, schema: Mapping[str, Any], bounds: Mapping[str, StatedRule]) -> Schema:
    """Describe the constraints of a core schema that JSON Schema has no keywords for."""
    for name, rule in bounds.items():
        if schema.get(name) is not None:
            add_words(generated, rule.sentence(to_json_data(schema[name])))
    for (name, value), rule in _TIME_RULES.items():
        if schema.get(name) == value:
            add_words(generated, rule.sentence())
    return generated
