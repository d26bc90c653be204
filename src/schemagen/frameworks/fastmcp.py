"""FastMCP."""

import inspect
from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject
from schemagen.frameworks._delivery import INDENTED_BLOCK, SPHINX_FIELD, STANDARD_TITLE, UNDERLINE, Delivery
from schemagen.frameworks._objects import is_instance, mcp_tool_object

_MARK = "__fastmcp__"
_REMARK = (
    r"(?i:example|notes?|warnings?|important|tip|hint|caution|attention|danger|error|todo|see also|references"
    r"|return|raise|yield)"
)


def _read_object(thing: Any) -> ToolObject | None:
    if inspect.isfunction(thing) or inspect.ismethod(thing):
        return mcp_tool_object(getattr(thing, _MARK), thing)
    if is_instance(thing, "fastmcp", "FunctionTool"):
        return mcp_tool_object(thing, thing.fn)
    return None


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
    read_object=_read_object,
    mark=_MARK,
)
