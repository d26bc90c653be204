"""Parameters that an author declares apart from the function's signature. Both readers use these."""

import inspect
from collections.abc import Sequence
from typing import Any, Unpack

from schemagen.annotations.fields import annotate
from schemagen.annotations.forms import is_model_class, is_typed_dict
from schemagen.decorator import InjectedMarker
from schemagen.frameworks import ParameterTypes
from schemagen.readers.declaration import EMPTY, DeclaredParameter
from schemagen.readers.injection import is_injected


def is_python_schema(schema: Any) -> bool:
    """Whether a schema is given as Python types, and not as JSON."""
    return is_model_class(schema) or is_typed_dict(schema) or isinstance(schema, ParameterTypes)


def with_given_parameters(signature: Sequence[DeclaredParameter], schema: Any) -> list[DeclaredParameter]:
    """The parameters that a model, a TypedDict or `ParameterTypes` declares, and the signature's injected ones."""
    if is_model_class(schema):
        return _with_model_fields(signature, schema)
    if isinstance(schema, ParameterTypes):
        kind = inspect.Parameter.KEYWORD_ONLY
        return [DeclaredParameter(name, kind, annotation, EMPTY) for name, annotation in schema.types.items()]
    return [DeclaredParameter("arguments", inspect.Parameter.VAR_KEYWORD, Unpack[schema], EMPTY)]


def _with_model_fields(signature: Sequence[DeclaredParameter], model: Any) -> list[DeclaredParameter]:
    """The parameters of a function whose arguments a pydantic model declares, as LangChain's `args_schema=` does.

    Each field is a parameter, whether the function names it or takes it through `**kwargs`. Those that it names keep
    their order. A framework shows the model's fields alone, whatever else the function takes.
    """
    named = {parameter.name: parameter for parameter in signature if not parameter.is_variadic}
    for name, parameter in named.items():
        if name not in model.model_fields and not parameter.injected:
            named[name] = parameter._replace(bound=True)
    for name, info in model.model_fields.items():
        parameter = named.get(name) or DeclaredParameter(name, inspect.Parameter.KEYWORD_ONLY, EMPTY, EMPTY)
        if not parameter.injected:
            named[name] = _as_field(parameter, info)
    return list(named.values())


def _as_field(parameter: DeclaredParameter, info: Any) -> DeclaredParameter:
    # A framework hides a field that has a marker of its own, but it knows nothing of ours.
    markers = [item for item in info.metadata if item is not InjectedMarker]
    if not is_injected(annotate(info.annotation, markers), default=None, extra_types=()):
        return DeclaredParameter(parameter.name, parameter.kind, info.annotation, info, bound=parameter.bound)
    if parameter.default is EMPTY and not info.is_required():
        return parameter._replace(injected=True, default=None)
    return parameter._replace(injected=True)
