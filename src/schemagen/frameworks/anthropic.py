"""The Anthropic SDK's tool runner."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject
from schemagen.frameworks._delivery import DOCSTRING_PARSER
from schemagen.frameworks._guards import ToolFields
from schemagen.frameworks._objects import given_description, is_instance

_FIELDS = ToolFields(
    "anthropic",
    classes="BaseFunctionTool BetaFunctionTool BetaAsyncFunctionTool",
    harmless="func name description input_schema defer_loading cache_control eager_input_streaming input_examples "
    "strict",
    steps="call",
)


def _read_schema(given: Any) -> Any:
    """Turn a model into its JSON Schema, which is all that the SDK keeps of it."""
    if hasattr(given, "model_json_schema"):
        return given.model_json_schema()
    return given


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "anthropic", "BaseFunctionTool"):
        return None
    found = ToolObject(thing.func, name=thing.name, description=given_description(thing.description, thing.func))
    if thing.input_schema != type(thing)(thing.func).input_schema:
        return found._replace(schema=thing.input_schema)
    return found


FRAMEWORK = Framework(
    "the Anthropic SDK",
    packages=("anthropic",),
    functions={"beta_tool": Registrar(), "beta_async_tool": Registrar()},
    keywords={"input_schema": Option.SCHEMA},
    read_schema=_read_schema,
    delivery=DOCSTRING_PARSER,
    reads_entries=True,
    read_object=_read_object,
    checks_signature=True,
    find_guards=_FIELDS.guards_on,
)
