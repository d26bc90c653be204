"""Semantic Kernel."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject
from schemagen.frameworks._objects import given_description


def _read_function(function: Any) -> ToolObject:
    description = given_description(function.__kernel_function_description__, function)
    return ToolObject(function, name=function.__kernel_function_name__, description=description)


FRAMEWORK = Framework(
    "Semantic Kernel",
    packages=("semantic_kernel",),
    ships_tools=True,
    functions={"kernel_function": Registrar((Option.FUNCTION, Option.NAME, Option.DESCRIPTION))},
    injected_types=("Kernel", "KernelArguments"),
    hiding_flag="include_in_function_choices",
    objects={"semantic_kernel.KernelFunctionFromMethod": lambda tool: _read_function(tool.method)},
    field_classes="KernelFunctionFromMethod",
    harmless_fields="method stream_method metadata invocation_duration_histogram streaming_duration_histogram",
    steps="invoke invoke_stream _invoke_internal",
    marks={"__kernel_function__": _read_function},
    toolkits={"semantic_kernel.KernelPlugin": lambda toolkit: toolkit.functions.values()},
)
