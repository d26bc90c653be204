"""Parameters that an author declares apart from the function's signature. Both readers use these."""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

from schemagen.annotations.forms import is_typed_dict
from schemagen.annotations.pydantic_objects import is_model_class
from schemagen.frameworks import ParameterTypes
from schemagen.model import ToolSpec
from schemagen.readers.declaration import EMPTY, Declaration, DeclaredParameter, Policy, with_model_fields
from schemagen.readers.json_tools import read_json_schema


def is_python_schema(schema: Any) -> bool:
    """Whether a schema is given as Python types, and not as JSON."""
    return is_model_class(schema) or is_typed_dict(schema) or isinstance(schema, ParameterTypes)


def with_given_parameters(signature: Sequence[DeclaredParameter], schema: Any) -> list[DeclaredParameter]:
    """The parameters that a model, a TypedDict or `ParameterTypes` declares, and the signature's injected ones."""
    if is_model_class(schema):
        return with_model_fields([_bound_unless_declared(parameter, schema) for parameter in signature], schema)
    if isinstance(schema, ParameterTypes):
        kind = inspect.Parameter.KEYWORD_ONLY
        return [DeclaredParameter(name, kind, annotation, EMPTY) for name, annotation in schema.types.items()]
    return [DeclaredParameter("arguments", inspect.Parameter.VAR_KEYWORD, Unpack[schema], EMPTY)]


def _bound_unless_declared(parameter: DeclaredParameter, model: Any) -> DeclaredParameter:
    """A framework shows the model's fields alone, whatever else the function takes."""
    if parameter.injected or parameter.name in model.model_fields:
        return parameter
    return parameter._replace(bound=True)


def read_with_json_schema(declaration: Declaration, schema: Any, policy: Policy) -> ToolSpec:
    """The tool that has a declaration's name and text, and this JSON Schema. Raises `JsonError`."""
    options = declaration.options
    spec = read_json_schema(
        name=options.name or declaration.function_name,
        description=options.description or inspect.cleandoc(declaration.docstring or ""),
        schema=schema,
        places=declaration.find_places(),
        policy=policy,
        options=options,
    )
    return replace(
        spec,
        function_name=declaration.function_name,
        text_unread=declaration.text_unread,
        unresolved=declaration.unresolved,
    )
