"""LangChain and LangGraph."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolClass, ToolObject
from schemagen.frameworks._delivery import Delivery
from schemagen.frameworks._objects import class_tool_object, given_description, given_schema

_PACKAGES = ("langchain", "langchain_core", "langchain_classic", "langgraph")


def _read_object(thing: Any) -> ToolObject | None:
    schema = given_schema(thing.args_schema, _PACKAGES)
    if found := class_tool_object(thing, ["langchain_core"]):
        return found._replace(description=thing.description, schema=schema)
    coroutine = getattr(thing, "coroutine", None)
    function = getattr(thing, "func", None) or coroutine
    if function is None:
        return None
    description = given_description(thing.description, function)
    return ToolObject(function, name=thing.name, description=description, schema=schema, async_function=coroutine)


FRAMEWORK = Framework(
    "LangChain",
    packages=_PACKAGES,
    adapter="langchain",
    functions={
        "tool": Registrar(),
        "Tool": Registrar((Option.NAME, Option.FUNCTION, Option.DESCRIPTION)),
        "Tool.from_function": Registrar((Option.FUNCTION, Option.NAME, Option.DESCRIPTION)),
        "StructuredTool": Registrar(),
        "StructuredTool.from_function": Registrar((Option.FUNCTION, Option.FUNCTION, Option.NAME, Option.DESCRIPTION)),
    },
    listers={"create_agent": 1, "create_react_agent": 1, "ToolNode": 0},
    list_methods=("bind_tools",),
    list_keywords=("tools",),
    lists_models=True,
    tool_class=ToolClass(bases=("BaseTool", "StructuredTool", "Tool"), run_methods=("_run", "_arun")),
    keywords={
        "name_or_callable": Option.NAME,
        "args_schema": Option.SCHEMA,
        "parse_docstring": Option.PARSES_DOCSTRING,
    },
    injected_names=("callbacks", "run_manager"),
    injected_types=(
        *("ToolRuntime", "RunnableConfig", "CallbackManagerForToolRun", "AsyncCallbackManagerForToolRun"),
        *("InjectedToolArg", "InjectedToolCallId", "InjectedState", "InjectedStore"),
    ),
    # A heading counts only at the start of a paragraph.
    delivery=Delivery(r"\s*\n(?:Args|Returns|Example):"),
    parses_docstring=False,
    reads_entries=True,
    prefers_entries=True,
    sends_schema_docstring=True,
    objects={"langchain_core.BaseTool": _read_object},
    field_classes="BaseTool StructuredTool Tool",
    harmless_fields="name description args_schema func coroutine return_direct verbose tags metadata extras "
    "handle_tool_error=True handle_validation_error=True tool_call_schema_memo",
    steps="invoke ainvoke run arun _parse_input _to_args_and_kwargs",
    toolkits={"langchain_core.BaseToolkit": lambda toolkit: toolkit.get_tools()},
)
