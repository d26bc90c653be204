"""Semantic Kernel."""

import inspect
from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject
from schemagen.frameworks._guards import ToolFields
from schemagen.frameworks._objects import given_description, is_instance

_FIELDS = ToolFields(
    "semantic_kernel",
    classes="KernelFunctionFromMethod",
    harmless="method stream_method metadata invocation_duration_histogram streaming_duration_histogram",
    steps="invoke invoke_stream _invoke_internal",
)


def _read_object(thing: Any) -> ToolObject | None:
    if is_instance(thing, "semantic_kernel", "KernelFunctionFromMethod"):
        return _read_object(thing.method)
    if not (inspect.isfunction(thing) or inspect.ismethod(thing)):
        return None
    function: Any = thing
    description = given_description(function.__kernel_function_description__, function)
    return ToolObject(function, name=function.__kernel_function_name__, description=description)


def _open_toolkit(thing: Any) -> list[Any] | None:
    if not is_instance(thing, "semantic_kernel", "KernelPlugin"):
        return None
    return list(thing.functions.values())


FRAMEWORK = Framework(
    "Semantic Kernel",
    packages=("semantic_kernel",),
    ships_tools=True,
    functions={"kernel_function": Registrar((Option.FUNCTION, Option.NAME, Option.DESCRIPTION))},
    injected_types=("Kernel", "KernelArguments"),
    hiding_flag="include_in_function_choices",
    read_object=_read_object,
    find_guards=_FIELDS.guards_on,
    marks=("__kernel_function__",),
    open_toolkit=_open_toolkit,
)
