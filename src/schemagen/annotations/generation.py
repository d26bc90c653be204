"""Ask pydantic for the schemas of some annotations, and explain why one has none."""

import contextlib
import json
import types
from collections.abc import Mapping
from typing import Any

from pydantic import PydanticInvalidForJsonSchema, PydanticSchemaGenerationError, TypeAdapter
from pydantic.json_schema import JsonSchemaMode
from pydantic_core import PydanticOmit

from schemagen._util.limits import MAX_SCHEMA_NODES, MAX_TYPE_DEPTH
from schemagen._util.text import clip
from schemagen.annotations.forms import PYDANTIC_1, TOO_DEEP, TOO_LARGE, UnsupportedTypeError
from schemagen.annotations.generator import Generator
from schemagen.annotations.members import injected_field, members_of, mentions_pydantic_1
from schemagen.annotations.table import TypeSchemas
from schemagen.json_schema.canonical import in_order, require_tags, tidy
from schemagen.json_schema.walk import depth_measure, reachable, transform
from schemagen.model import Schema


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
    generator = Generator(mode)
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
