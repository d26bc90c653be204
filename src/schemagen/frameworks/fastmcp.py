"""FastMCP."""

import inspect
from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, is_instance
from schemagen.frameworks._delivery import INDENTED_BLOCK, SPHINX_FIELD, STANDARD_TITLE, UNDERLINE, Delivery
from schemagen.frameworks._objects import attributes_of, mcp_tool_object, server_guards, those_present

# A mixin's mark and a tool's visibility have no public names. Only a running server reads them.
MIXIN_ENABLED = "_mixin_enabled"
_MARKS = ("__fastmcp__", "_mcp_tool_registration")
_REMARK = (
    r"(?i:example|notes?|warnings?|important|tip|hint|caution|attention|danger|error|todo|see also|references"
    r"|return|raise|yield)"
)
_TRANSFORMS = {"Visibility": "the tools that the server has disabled"}


def recorded_options(thing: Any) -> Any:
    """What `@tool` left on a function as a record, or a mixin's `@mcp_tool` as a dict. None if there is neither."""
    marks = _MARKS if inspect.isfunction(thing) or inspect.ismethod(thing) else ()
    return next((getattr(thing, mark) for mark in marks if hasattr(thing, mark)), None)


def is_disabled(record: Any) -> bool:
    options = attributes_of(record)
    visibility = (options.get("meta") or {}).get("fastmcp", {}).get("_internal", {}).get("visibility")
    return False in (options.get("enabled"), options.get(MIXIN_ENABLED), visibility)


def _find_guards(thing: Any) -> list[str]:
    record = recorded_options(thing) or thing
    options = attributes_of(record)
    others = those_present({"enabled": is_disabled(record), "app": "ui" in (options.get("meta") or {})})
    given = record if isinstance(record, dict) else {}  # A mixin's record holds only what the author gave.
    return [key for key in given if key not in (*FRAMEWORK.harmless_fields.split(), MIXIN_ENABLED)] + others


def _find_server_guards(thing: Any) -> list[str]:
    transforms = [type(transform).__name__ for transform in thing.transforms]
    guards = [_TRANSFORMS.get(name, f"the server's transform {name}") for name in transforms if name != "Namespace"]
    if is_instance(thing, "fastmcp.FastMCP"):
        guards += server_guards(thing, "fastmcp", auth=thing.auth, built_in="DereferenceRefsMiddleware")
    return guards


FRAMEWORK = Framework(
    "FastMCP",
    # Its dependency injection lives in the last two.
    packages=("fastmcp", "uncalled_for", "docket"),
    common_names=("docket",),
    adapter="fastmcp",
    serves_mcp=True,
    functions={
        "tool": Registrar(),
        "mcp_tool": Registrar(),
        "Tool.from_function": Registrar(),
        "FunctionTool.from_function": Registrar(),
    },
    methods={"tool": Registrar(), "add_tool": Registrar()},
    mount_methods=("mount", "import_server"),
    remove_methods=("remove_tool",),
    list_keywords=("tools",),
    keywords={"exclude_args": Option.HIDDEN, "name_or_fn": Option.NAME},
    injected_types=("Context",),
    injected_defaults=(
        *("Depends", "Dependency", "Shared", "CallArgument", "Progress", "TokenClaim"),
        *("CurrentContext", "CurrentFastMCP", "CurrentRequest", "CurrentHeaders", "CurrentAccessToken"),
        *("CurrentDocket", "CurrentWorker"),
    ),
    delivery=Delivery(rf"(?:{STANDARD_TITLE}|{_REMARK}){INDENTED_BLOCK}|{STANDARD_TITLE}{UNDERLINE}|{SPHINX_FIELD}"),
    reads_entries=True,
    objects={"fastmcp.FunctionTool": lambda tool: mcp_tool_object(tool, tool.fn)},
    field_classes="FunctionTool ToolMeta",
    harmless_fields="fn type name version title description icons tags meta annotations parameters output_schema "
    "return_type exclude_args",
    steps="run _run convert_result",
    record_of=lambda tool: recorded_options(tool) or tool,
    find_other_guards=_find_guards,
    holders={"fastmcp.Provider": _find_server_guards},
    marks=dict.fromkeys(_MARKS, lambda function: mcp_tool_object(recorded_options(function), function)),
)
