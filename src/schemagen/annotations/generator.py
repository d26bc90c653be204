"""pydantic's schema generator, taught to keep what it would drop and to leave out what it would make up."""

import enum
from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaWarningKind, NoDefault
from pydantic_core import core_schema

from schemagen.annotations.class_docs import ORIGIN_ATTRIBUTE, read_class_docs
from schemagen.annotations.fields import deprecation_text, read_metadata, texts_within
from schemagen.annotations.values import alias_keys, is_named_tuple, to_json_data
from schemagen.json_schema.walk import add_words
from schemagen.model import Schema
from schemagen.text import merge_texts, to_json

_KEY_PATTERNS = {"int": "^-?[0-9]+$", "float": r"^-?[0-9]+(\.[0-9]+)?$", "bool": "^(true|false)$"}
_BOUND_WORDS = {"ge": "At least", "gt": "More than", "le": "At most", "lt": "Less than"}
_TIME_BOUND_WORDS = {"ge": "Not before", "gt": "After", "le": "Not after", "lt": "Before"}
_RULE_WORDS = {
    ("now_op", "past"): "Must be in the past.",
    ("now_op", "future"): "Must be in the future.",
    ("tz_constraint", "aware"): "Must have a time zone.",
    ("tz_constraint", "naive"): "Must have no time zone.",
}


class Generator(GenerateJsonSchema):
    ignored_warning_kinds: ClassVar[set[JsonSchemaWarningKind]] = {  # type: ignore[misc]
        "skipped-choice",
        "skipped-discriminator",
    }

    def __init__(self) -> None:
        super().__init__()
        self.classes: dict[type, dict[str, str]] = {}
        """The classes met, each with its fields' exported keys."""

    def sort(self, value: Any, parent_key: str | None = None) -> Any:
        return value

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> Schema:
        generated = self.generate_inner(schema["schema"])
        default = schema.get("default", NoDefault)
        if default is None and self.mode == "serialization":  # `note: str = None` returns null.
            return {"anyOf": [generated, {"type": "null"}]}
        if default is NoDefault or self.mode == "serialization":
            return generated
        try:
            return generated | {"default": to_json_data(default, tuples_as_objects=False)}
        except ValueError:
            return generated

    def is_subclass_schema(self, schema: core_schema.IsSubclassSchema) -> Schema:
        return self.handle_invalid_for_json_schema(schema, "a class")

    def dict_schema(self, schema: core_schema.DictSchema) -> Schema:
        generated = super().dict_schema(schema)
        if patterns := generated.pop("patternProperties", None):
            ((pattern, generated["additionalProperties"]),) = patterns.items()
            generated["propertyNames"] = generated.get("propertyNames", {}) | {"pattern": pattern}
        keys: Any = schema.get("keys_schema", {})
        if keys.get("type") in _KEY_PATTERNS:
            generated["propertyNames"] = _bounds_in_words({"pattern": _KEY_PATTERNS[keys["type"]]}, keys, _BOUND_WORDS)
        elif keys.get("type") in ("literal", "enum") and not isinstance(_members(keys)[0], str):
            generated["propertyNames"] = {"enum": [to_json(member) for member in _members(keys)]}
        elif keys.get("type") in ("tuple", "frozenset", "model"):
            self.handle_invalid_for_json_schema(schema, "a mapping whose keys are not text or numbers")
        return generated

    def date_schema(self, schema: core_schema.DateSchema) -> Schema:
        return _bounds_in_words(super().date_schema(schema), schema, _TIME_BOUND_WORDS)

    def time_schema(self, schema: core_schema.TimeSchema) -> Schema:
        return _bounds_in_words(super().time_schema(schema), schema, _TIME_BOUND_WORDS)

    def datetime_schema(self, schema: core_schema.DatetimeSchema) -> Schema:
        return _bounds_in_words(super().datetime_schema(schema), schema, _TIME_BOUND_WORDS)

    def timedelta_schema(self, schema: core_schema.TimedeltaSchema) -> Schema:
        return _bounds_in_words(super().timedelta_schema(schema), schema, _BOUND_WORDS)

    def decimal_schema(self, schema: core_schema.DecimalSchema) -> Schema:
        generated = super().decimal_schema(schema)
        for branch in generated.get("anyOf", [generated]):
            if branch["type"] == "string":  # pydantic's own pattern changes from release to release.
                branch.pop("pattern", None)
                branch["format"] = "decimal"
        for limit, noun in (("max_digits", "digits"), ("decimal_places", "decimal places")):
            if schema.get(limit) is not None:
                add_words(generated, f"At most {schema.get(limit)} {noun}.")
        return generated

    def enum_schema(self, schema: core_schema.EnumSchema) -> Schema:
        self.classes[schema["cls"]] = {}
        is_combined = issubclass(schema["cls"], enum.Flag) and self.mode == "serialization"
        return {"type": "integer"} if is_combined else {"enum": _members(schema)}

    def generate_inner(self, schema: Any) -> Schema:
        generated = super().generate_inner(schema)
        if schema.get("type") == "enum":  # Only now has pydantic put the class's name and raw docstring there.
            cls = schema["cls"]
            _describe(self.resolve_ref_schema(generated), cls, _enum_description(cls))
        return generated

    def model_schema(self, schema: core_schema.ModelSchema) -> Schema:
        generated = super().model_schema(schema)
        if schema.get("root_model"):
            return self._described(generated, schema["cls"], {})
        return self._described(generated, schema["cls"], _fields_of(schema))

    def dataclass_schema(self, schema: core_schema.DataclassSchema) -> Schema:
        return self._described(super().dataclass_schema(schema), schema["cls"], _fields_of(schema))

    def typed_dict_schema(self, schema: core_schema.TypedDictSchema) -> Schema:
        generated = super().typed_dict_schema(schema)
        return self._described(generated, schema["cls"], schema["fields"]) if "cls" in schema else generated

    # A NamedTuple inside a pydantic model is an array. Older releases of pydantic treat it as a call.
    def named_tuple_schema(self, schema: Any) -> Schema:
        return _with_item_names(super().named_tuple_schema(schema), schema["cls"])

    def call_schema(self, schema: core_schema.CallSchema) -> Schema:
        if not is_named_tuple(schema["function"]):
            return self.handle_invalid_for_json_schema(schema, "a function")
        return _with_item_names(super().call_schema(schema), schema["function"])

    def _described(self, generated: Schema, cls: type, fields: Mapping[str, Any]) -> Schema:
        origin = vars(cls).get(ORIGIN_ATTRIBUTE, cls)
        docs = read_class_docs(cls, fields)
        _describe(generated, cls, docs.description)
        keys = self.classes[origin] = {name: self._key(name, field) for name, field in fields.items()}
        properties = generated.get("properties", {})
        infos = getattr(cls, "__pydantic_fields__", {})
        for name, key in keys.items():
            texts = _field_texts(infos[name]) if name in infos else []
            if key in properties and (texts or name in docs.attributes):
                said = [properties[key].get("description"), *texts, docs.attributes.get(name)]
                properties[key] = properties[key] | {"description": merge_texts(said)}
        if self.mode == "validation" and "properties" in generated:
            generated.setdefault("additionalProperties", False)
        return generated

    def _key(self, name: str, field: Mapping[str, Any]) -> str:
        alias = field.get("validation_alias" if self.mode == "validation" else "serialization_alias")
        return (*alias_keys(alias), name)[0]


def _describe(generated: Schema, cls: type, description: str) -> None:
    if generated.get("title") == cls.__name__:
        del generated["title"]
    # pydantic put the raw docstring there; anything else is from the class's config or root field.
    own = generated.pop("description", "")
    is_docstring = own.split() == (cls.__doc__ or "").split()
    if merged := merge_texts([None if is_docstring else own, description]):
        generated["description"] = merged


def _enum_description(cls: Any) -> str:
    docs = read_class_docs(cls, cls.__members__)
    lines = [docs.description] if docs.description else []
    for name, member in cls.__members__.items():
        value = to_json_data(member)
        # A number says nothing by itself, so its name is the meaning that the author gave it.
        meaning = docs.attributes.get(name, "") if isinstance(value, str) else _named(name, docs.attributes)
        lines += [f"{value if isinstance(value, str) else to_json(value)}: {meaning}"] if meaning else []
    return "\n".join(lines)


def _members(schema: Any) -> list[Any]:
    if not (members := schema.get("members") or schema.get("expected")):
        raise ValueError("an enum has no members")
    return list(map(to_json_data, members))


def _named(name: str, attributes: Mapping[str, str]) -> str:
    return f"{name}. {attributes[name]}" if name in attributes else name


def _fields_of(schema: Any) -> Mapping[str, Any]:
    """A class's fields, under whatever validators wrap them."""
    inner = schema["schema"]
    while "fields" not in inner and "schema" in inner:
        inner = inner["schema"]
    fields = inner.get("fields", {})
    return fields if isinstance(fields, dict) else {field["name"]: field for field in fields}


def _field_texts(info: Any) -> list[str]:
    texts = [item for item in info.metadata if isinstance(item, str) or hasattr(item, "documentation")]
    return [*read_metadata(texts).descriptions, *texts_within(info.annotation), *deprecation_text(info)]


def _with_item_names(generated: Schema, cls: Any) -> Schema:
    docs = read_class_docs(cls, cls._fields)
    generated["prefixItems"] = [
        item | {"description": merge_texts([_named(name, docs.attributes), item.get("description")])}
        for name, item in zip(cls._fields, generated.get("prefixItems", []), strict=False)
    ]
    return generated | {"description": docs.description} if docs.description else generated


def _bounds_in_words(generated: Schema, schema: Mapping[str, Any], phrases: Mapping[str, str]) -> Schema:
    """JSON Schema has bounds for numbers only."""
    for bound, phrase in phrases.items():
        if schema.get(bound) is not None:
            add_words(generated, f"{phrase} {to_json_data(schema[bound])}.")
    for (rule, value), sentence in _RULE_WORDS.items():
        if schema.get(rule) == value:
            add_words(generated, sentence)
    return generated
