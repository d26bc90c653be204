"""The Anthropic SDK's tool runner."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject
from schemagen.frameworks._delivery import DOCSTRING_PARSER
from schemagen.frameworks._objects import given_description


def _read_schema(given: Any) -> Any:
    """Turn a model into its JSON Schema, which is all that the SDK keeps of it."""
    return given.model_json_schema() if hasattr(given, "model_json_schema") else given


def _read_object(thing: Any) -> ToolObject:
    schema = None if thing.input_schema == type(thing)(thing.func).input_schema else thing.input_schema
    return ToolObject(thing.func, thing.name, given_description(thing.description, thing.func), schema)


FRAMEWORK = Framework(
    "the Anthropic SDK",
    packages=("anthropic",),
    functions={"beta_tool": Registrar(), "beta_async_tool": Registrar()},
    keywords={"input_schema": Option.SCHEMA},
    read_schema=_read_schema,
    delivery=DOCSTRING_PARSER,
    reads_entries=True,
    drops_annotated_text=True,
    objects={"anthropic.BaseFunctionTool": _read_object},
    checks_signature=True,
    field_classes="BaseFunctionTool BetaFunctionTool BetaAsyncFunctionTool",
    harmless_fields="func name description input_schema defer_loading cache_control eager_input_streaming "
    "input_examples strict",
    steps="call",
)
