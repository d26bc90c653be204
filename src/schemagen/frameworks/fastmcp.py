"""FastMCP."""

import inspect
from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject
from schemagen.frameworks._delivery import INDENTED_BLOCK, SPHINX_FIELD, STANDARD_TITLE, UNDERLINE, Delivery
from schemagen.frameworks._objects import fields_of, given_description, is_instance

_MARK = "__fastmcp__"
_REMARK = r"(?i:example|notes?|warnings?|important|tip|hint|caution|attention|todo|see also|references|return|raise)"


def _read_object(thing: Any) -> ToolObject | None:
    if inspect.isfunction(thing) or inspect.ismethod(thing):
        return _described_by(getattr(thing, _MARK), thing)
    if is_instance(thing, "fastmcp", "FunctionTool"):
        return _described_by(thing, thing.fn)
    return None


def _described_by(record: Any, function: Any) -> ToolObject:
    fields = fields_of(record)
    annotations = fields_of(fields.get("annotations"))
    return ToolObject(
        function,
        name=fields.get("name"),
        description=given_description(fields.get("description"), function),
        hidden=tuple(fields.get("exclude_args") or ()),
        annotations=annotations | {"title": fields.get("title") or annotations.get("title")},
    )


FRAMEWORK = Framework(
    "FastMCP",
    # Its dependency injection lives in the last two.
    packages=("fastmcp", "uncalled_for", "docket"),
    common_names=("docket",),
    adapter="fastmcp",
    functions={
        "tool": Registrar(),
        "mcp_tool": Registrar(),
        "Tool.from_function": Registrar(),
        "FunctionTool.from_function": Registrar(),
    },
    methods={"tool": Registrar(), "add_tool": Registrar()},
    mount_methods=("mount", "import_server"),
    list_keywords=("tools",),
    keywords={"exclude_args": Option.HIDDEN, "name_or_fn": Option.NAME},
    injected_types=("Context",),
    injected_defaults=(
        *("Depends", "Dependency", "Shared", "CallArgument", "Progress", "TokenClaim"),
        *("CurrentContext", "CurrentFastMCP", "CurrentRequest", "CurrentHeaders", "CurrentAccessToken"),
        *("CurrentDocket", "CurrentWorker"),
    ),
    delivery=Delivery(rf"(?:{STANDARD_TITLE}|{_REMARK}){INDENTED_BLOCK}|{STANDARD_TITLE}{UNDERLINE}|{SPHINX_FIELD}"),
    read_object=_read_object,
    mark=_MARK,
)
