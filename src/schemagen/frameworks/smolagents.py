"""smolagents."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolClass, ToolObject
from schemagen.frameworks._delivery import Delivery
from schemagen.frameworks._guards import ToolFields
from schemagen.frameworks._objects import is_instance

_TYPES_OUTSIDE_JSON = ("any", "image", "audio")
_FIELDS = ToolFields("smolagents", classes="Tool", harmless="name description inputs output_type output_schema")


def _read_schema(inputs: Any) -> Any:
    """Make one schema of `inputs`, which has one for each parameter. There, `nullable` means optional."""
    if not isinstance(inputs, dict) or not all(isinstance(schema, dict) for schema in inputs.values()):
        return None
    return {
        "type": "object",
        "properties": {name: _without_own_type(schema) for name, schema in inputs.items()},
        "required": [name for name, schema in inputs.items() if not schema.get("nullable")],
    }


def _without_own_type(schema: dict[str, Any]) -> dict[str, Any]:
    if schema.get("type") in _TYPES_OUTSIDE_JSON:
        return {keyword: value for keyword, value in schema.items() if keyword != "type"}
    return schema


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "smolagents", "Tool"):
        return None
    if type(thing).__name__ == "SimpleTool" and hasattr(thing.forward, "__wrapped__"):
        # `@tool` made this class, and gave its copy of the function a `self` that the function does not take.
        return ToolObject(thing.forward.__wrapped__, name=thing.name)
    schema = _read_schema(thing.inputs)
    found = ToolObject(thing.forward, name=thing.name, description=thing.description, schema=schema, cls=type(thing))
    return found._replace(call=thing)  # Calling the tool runs its `setup` first.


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
    read_object=_read_object,
    find_guards=_FIELDS.guards_on,
)
