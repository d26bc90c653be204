"""pydantic-ai."""

import inspect
import json
import re
from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject
from schemagen.frameworks._delivery import INDENTED_BLOCK, SPHINX_FIELD, UNDERLINE, Delivery
from schemagen.frameworks._guards import ToolFields, those_present
from schemagen.frameworks._objects import given_description, is_instance, own_method

_SUMMARY = re.compile(r"<summary>(.*)</summary>", re.DOTALL)
_FIELDS = ToolFields(
    "pydantic_ai",
    classes="Tool",
    harmless="function function_schema takes_ctx name description docstring_format require_parameter_descriptions "
    "max_retries strict metadata annotations defer_loading include_return_schema durable",
    steps="prepare_tool_def tool_def",
)


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "pydantic_ai", "Tool"):
        return None
    hidden = []
    if thing.takes_ctx:
        hidden = list(inspect.signature(thing.function).parameters)[:1]
    description = thing.description
    if summary := _SUMMARY.match(description or ""):  # So it sends a docstring that has a `Returns:` section.
        description = summary[1]
    return ToolObject(
        thing.function,
        name=thing.name,
        description=given_description(description, thing.function),
        schema=_given_schema(thing),
        hidden=tuple(hidden),
        convert=lambda data: thing.function_schema.validator.validate_json(json.dumps(data)),
    )


def _given_schema(tool: Any) -> Any:
    """The schema of a tool made by `Tool.from_schema`, which is known by having no validator of its own."""
    validator = tool.function_schema.validator
    if is_instance(validator, "pydantic_core", "SchemaValidator") and validator.title == "any":
        return tool.function_schema.json_schema
    return None


def _read_result(result: Any) -> Any:
    if not is_instance(result, "pydantic_ai", "ToolReturn"):
        return result
    return [result.return_value, result.content] if result.content else result.return_value  # Never its metadata.


def _open_toolkit(thing: Any) -> list[Any] | None:
    if not is_instance(thing, "pydantic_ai", "FunctionToolset"):
        return None
    return list(thing.tools.values())


def _find_guards(thing: Any) -> list[str]:
    # Its own validator resets that, but would ask for the injected values too, and so cannot run.
    takes_file = "force_download" in str(thing.function_schema.json_schema)
    is_lost = takes_file and "Injected" in str(inspect.signature(thing.function))
    return _FIELDS.guards_on(thing) + those_present({"the reset of force_download": is_lost})


def _find_server_guards(thing: Any) -> list[str]:
    if not is_instance(thing, "pydantic_ai", "AbstractToolset"):
        return []
    name = type(thing).__name__
    # An agent puts wrappers of its own around every tool, and some of those prepare it.
    prepare = getattr(thing, "prepare_func", None)
    is_guard = (
        name in ("ApprovalRequiredToolset", "FilteredToolset")
        or (prepare and not str(prepare.__module__).startswith("pydantic_ai."))
        or any(own_method(thing, step, ["pydantic_ai"]) for step in ("call_tool", "get_tools"))
    )
    return those_present({f"the {name} around it": is_guard})


FRAMEWORK = Framework(
    "pydantic-ai",
    packages=("pydantic_ai",),
    adapter="pydantic_ai",
    functions={
        "Tool": Registrar(),
        "Tool.from_schema": Registrar(
            (Option.FUNCTION, Option.NAME, Option.DESCRIPTION, Option.SCHEMA, Option.TAKES_CONTEXT)
        ),
    },
    methods={
        "tool": Registrar(takes_context=True),
        "tool_plain": Registrar(),
        "add_function": Registrar((Option.FUNCTION, Option.TAKES_CONTEXT, Option.NAME)),
        "add_tool": Registrar(),
    },
    listers={"FunctionToolset": 0},
    list_keywords=("tools",),
    keywords={"takes_ctx": Option.TAKES_CONTEXT, "json_schema": Option.SCHEMA},
    takes_other_keywords=True,
    injected_types=("RunContext",),
    delivery=Delivery(
        stop=rf"(?i:examples){INDENTED_BLOCK}|Examples{UNDERLINE}|{SPHINX_FIELD}",
        resume=r"(?![-\s])(?:#|\*\*|.*:$)",
    ),
    reads_entries=True,
    read_object=_read_object,
    read_result=_read_result,
    find_guards=_find_guards,
    find_server_guards=_find_server_guards,
    open_toolkit=_open_toolkit,
)
