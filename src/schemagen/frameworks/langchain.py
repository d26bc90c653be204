"""LangChain and LangGraph."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolClass, ToolObject
from schemagen.frameworks._delivery import Delivery
from schemagen.frameworks._guards import ToolFields
from schemagen.frameworks._objects import (
    class_tool_object,
    given_description,
    given_schema,
    is_instance,
    reported_error,
)

_PACKAGES = ("langchain", "langchain_core", "langchain_classic", "langgraph")
_RUN_METHODS = ("_run", "_arun")
_FIELDS = ToolFields(
    "langchain_core",
    classes="BaseTool StructuredTool Tool",
    harmless="name description args_schema func coroutine return_direct verbose tags metadata extras "
    "handle_tool_error=True handle_validation_error=True tool_call_schema_memo",
    steps="invoke ainvoke run arun _parse_input _to_args_and_kwargs",
)


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "langchain_core", "BaseTool"):
        return None
    schema = given_schema(thing.args_schema, _PACKAGES)
    if found := class_tool_object(thing, ["langchain_core"]):
        return found._replace(description=thing.description, schema=schema)
    coroutine = getattr(thing, "coroutine", None)
    function = getattr(thing, "func", None) or coroutine
    if function is None:
        return None
    description = given_description(thing.description, function)
    return ToolObject(function, name=thing.name, description=description, schema=schema, async_function=coroutine)


def _read_result(result: Any) -> Any:
    """A message's artifact, and a command's update of the state, are not for the model."""
    if isinstance(result, list) and any(is_instance(item, "langchain_core", "ToolOutputMixin") for item in result[:1]):
        return [_read_result(item) for item in result]
    if is_instance(result, "langgraph", "Command"):
        raise TypeError("only LangGraph can carry out a Command: run the tool through schemagen.adapters.langchain")
    if not is_instance(result, "langchain_core", "ToolMessage"):
        return result
    if result.status == "error":
        raise reported_error(result.content_blocks)
    return result.content


def _open_toolkit(thing: Any) -> list[Any] | None:
    if not is_instance(thing, "langchain_core", "BaseToolkit"):
        return None
    return list(thing.get_tools())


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
    tool_class=ToolClass(bases=("BaseTool", "StructuredTool", "Tool"), run_methods=_RUN_METHODS),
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
    read_object=_read_object,
    read_result=_read_result,
    find_guards=_FIELDS.guards_on,
    open_toolkit=_open_toolkit,
)
