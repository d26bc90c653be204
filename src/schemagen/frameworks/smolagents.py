"""smolagents."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolClass, ToolObject
from schemagen.frameworks._delivery import Delivery

_TYPES_OUTSIDE_JSON = ("any", "image", "audio")


def _read_schema(inputs: Any) -> Any:
    """Make one schema of `inputs`, which has one for each parameter. There, `nullable` means optional."""
    if not isinstance(inputs, dict) or not all(isinstance(schema, dict) for schema in inputs.values()):
        return None
    properties = {
        name: {key: value for key, value in schema.items() if key != "type" or value not in _TYPES_OUTSIDE_JSON}
        for name, schema in inputs.items()
    }
    required = [name for name, schema in inputs.items() if not schema.get("nullable")]
    return {"type": "object", "properties": properties, "required": required}


def _read_object(thing: Any) -> ToolObject:
    if type(thing).__name__ == "SimpleTool" and hasattr(thing.forward, "__wrapped__"):
        # `@tool` made this class, and gave its copy of the function a `self` that the function does not take.
        return ToolObject(thing.forward.__wrapped__, name=thing.name)
    schema = _read_schema(thing.inputs)
    # Calling the tool runs its `setup` first.
    return ToolObject(thing.forward, thing.name, thing.description, schema, call=thing, cls=type(thing))


FRAMEWORK = Framework(
    "smolagents",
    packages=("smolagents",),
    ships_tools=True,
    functions={"tool": Registrar()},
    tool_class=ToolClass(bases=("Tool", "PipelineTool"), run_methods=("forward",)),
    keywords={"inputs": Option.SCHEMA},
    read_schema=_read_schema,
    delivery=Delivery(r" *(?:Args|Returns|Raises):"),
    reads_entries=True,
    prefers_entries=True,
    objects={"smolagents.Tool": _read_object},
    field_classes="Tool",
    harmless_fields="name description inputs output_type output_schema",
)
