"""LlamaIndex."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, Toolkit, ToolObject
from schemagen.frameworks._objects import given_schema


def _read_object(thing: Any) -> ToolObject:
    metadata = thing.metadata
    is_derived = metadata.description.startswith(f"{metadata.name}(")  # From the signature and the docstring.
    description = None if is_derived else metadata.description
    schema = given_schema(metadata.fn_schema, ["llama_index"])
    return ToolObject(thing.real_fn, metadata.name, description, schema, hidden=tuple(thing.partial_params))


FRAMEWORK = Framework(
    "LlamaIndex",
    # Its workflows, and so their context, live in the second.
    packages=("llama_index", "workflows.context"),
    ships_tools=True,
    functions={
        "FunctionTool.from_defaults": Registrar((Option.FUNCTION, Option.NAME, Option.DESCRIPTION)),
        "FunctionTool": Registrar((Option.FUNCTION, Option.METADATA)),
    },
    listers={"from_tools": 0, "from_tools_or_functions": 0},
    list_keywords=("tools", "tools_or_functions"),
    toolkit=Toolkit(bases=("BaseToolSpec",), names_attribute="spec_functions"),
    keywords={
        "async_fn": Option.FUNCTION,
        "fn_schema": Option.SCHEMA,
        "partial_params": Option.HIDDEN,
        "tool_metadata": Option.METADATA,
    },
    injected_types=("Context",),
    objects={"llama_index.FunctionTool": _read_object},
    field_classes="FunctionTool",
    harmless_fields="fn async_fn metadata",
    steps="call acall __call__",
    toolkits={"llama_index.BaseToolSpec": lambda toolkit: toolkit.to_tool_list()},
)
