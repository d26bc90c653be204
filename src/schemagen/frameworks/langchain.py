"""LangChain and LangGraph."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolClass, ToolObject
from schemagen.frameworks._delivery import Delivery
from schemagen.frameworks._objects import given_description, given_schema, is_instance, own_method

_PACKAGES = ("langchain", "langchain_core", "langchain_classic", "langgraph")
_RUN_METHODS = ("_run", "_arun")


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "langchain_core", "BaseTool"):
        return None
    schema = given_schema(thing.args_schema, _PACKAGES)
    if method := own_method(thing, _RUN_METHODS, ["langchain_core"]):
        return ToolObject(method, name=thing.name, description=thing.description, schema=schema, cls=type(thing))
    function = getattr(thing, "func", None) or getattr(thing, "coroutine", None)
    if function is None:
        return None
    description = given_description(thing.description, function)
    return ToolObject(function, name=thing.name, description=description, schema=schema)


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
    read_object=_read_object,
    open_toolkit=_open_toolkit,
)
