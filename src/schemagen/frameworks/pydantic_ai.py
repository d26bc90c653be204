"""pydantic-ai."""

import inspect
import json
import re
from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject, is_instance
from schemagen.frameworks._delivery import INDENTED_BLOCK, SPHINX_FIELD, UNDERLINE, Delivery
from schemagen.frameworks._objects import given_description, own_method

_SUMMARY = re.compile(r"<summary>(.*)</summary>", re.DOTALL)


def _read_object(thing: Any) -> ToolObject:
    validator = thing.function_schema.validator
    # A tool from `Tool.from_schema` is known by having no validator of its own.
    has_schema = is_instance(validator, "pydantic_core.SchemaValidator") and validator.title == "any"
    summary = _SUMMARY.match(thing.description or "")  # So it sends a docstring that has a `Returns:` section.
    return ToolObject(
        thing.function,
        name=thing.name,
        description=given_description(summary[1] if summary else thing.description, thing.function),
        schema=thing.function_schema.json_schema if has_schema else None,
        hidden=tuple(inspect.signature(thing.function).parameters)[:1] if thing.takes_ctx else (),
        convert=lambda data: validator.validate_json(json.dumps(data)),
    )


def _find_guards(thing: Any) -> list[str]:
    # Its own validator resets that, but would ask for the injected values too, and so cannot run.
    takes_file = "force_download" in str(thing.function_schema.json_schema)
    is_lost = takes_file and "Injected" in str(inspect.signature(thing.function))
    return ["the reset of force_download"] if is_lost else []


def _find_server_guards(thing: Any) -> list[str]:
    name = type(thing).__name__
    # An agent puts wrappers of its own around every tool, and some of those prepare it.
    prepare = getattr(thing, "prepare_func", None)
    is_guard = (
        name in ("ApprovalRequiredToolset", "FilteredToolset")
        or (prepare and not str(prepare.__module__).startswith("pydantic_ai."))
        or any(own_method(thing, step, ["pydantic_ai"]) for step in ("call_tool", "get_tools"))
    )
    return [f"the {name} around it"] if is_guard else []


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
    drops_annotated_text=True,
    reads_field_docstrings=True,
    objects={"pydantic_ai.Tool": _read_object},
    field_classes="Tool",
    harmless_fields="function function_schema takes_ctx name description docstring_format max_retries strict "
    "require_parameter_descriptions metadata annotations defer_loading include_return_schema durable",
    steps="prepare_tool_def tool_def",
    find_other_guards=_find_guards,
    holders={"pydantic_ai.AbstractToolset": _find_server_guards},
    toolkits={"pydantic_ai.FunctionToolset": lambda toolkit: toolkit.tools.values()},
)
