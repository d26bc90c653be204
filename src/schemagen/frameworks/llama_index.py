"""LlamaIndex."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, Toolkit, ToolObject
from schemagen.frameworks._guards import ToolFields
from schemagen.frameworks._objects import given_schema, is_instance

_FUNCTION_FIRST = Registrar((Option.FUNCTION, Option.NAME, Option.DESCRIPTION))
_FIELDS = ToolFields(
    "llama_index", classes="FunctionTool", harmless="fn async_fn metadata", steps="call acall __call__"
)


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "llama_index", "FunctionTool"):
        return None
    metadata = thing.metadata
    description = metadata.description
    if description.startswith(f"{metadata.name}("):  # It made that of the signature and the docstring.
        description = None
    return ToolObject(
        thing.real_fn,
        name=metadata.name,
        description=description,
        schema=given_schema(metadata.fn_schema, ["llama_index"]),
        hidden=tuple(thing.partial_params),
    )


def _open_toolkit(thing: Any) -> list[Any] | None:
    if not is_instance(thing, "llama_index", "BaseToolSpec"):
        return None
    return list(thing.to_tool_list())


FRAMEWORK = Framework(
    "LlamaIndex",
    # Its workflows, and so their context, live in the second.
    packages=("llama_index", "workflows.context"),
    ships_tools=True,
    functions={
        "FunctionTool.from_defaults": _FUNCTION_FIRST,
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
    read_object=_read_object,
    find_guards=_FIELDS.guards_on,
    open_toolkit=_open_toolkit,
)
