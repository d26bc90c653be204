"""CrewAI."""

import re
import unicodedata
from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolClass, ToolObject
from schemagen.frameworks._guards import ToolFields
from schemagen.frameworks._objects import class_tool_object, given_description, given_schema, is_instance

MAX_NAME_CHARACTERS = 64
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_PACKAGES = ("crewai",)
_RUN_METHODS = ("_run", "_arun")
# Some releases rewrite a tool's description as its name, its arguments, this label and the author's text.
_DESCRIPTION_LABEL = "\nTool Description: "
_FIELDS = ToolFields(
    "crewai",
    classes="BaseTool Tool",
    harmless="name description args_schema func env_vars description_updated cache_function result_as_answer "
    "current_usage_count usage_lock",
    steps="run arun to_structured_tool format_output_for_agent",
)


def _sent_name(name: str) -> str:
    """A name in snake case, as CrewAI sends whatever text it was given."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z0-9]+", re.sub(r"['\"]", "", _WORD_START.sub(" ", letters)).lower())
    joined = "_".join(words)
    if joined[:1].isdigit():
        joined = f"_{joined}"
    if len(joined) <= MAX_NAME_CHARACTERS:
        return joined
    import hashlib

    suffix = "_" + hashlib.sha256(joined.encode()).hexdigest()[:8]
    return joined[: MAX_NAME_CHARACTERS - len(suffix)].rstrip("_") + suffix


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "crewai", "BaseTool"):
        return None
    description = thing.description.rpartition(_DESCRIPTION_LABEL)[2]
    schema = given_schema(thing.args_schema, _PACKAGES)
    if found := class_tool_object(thing, _PACKAGES):
        return found._replace(description=description, schema=schema)
    if not is_instance(thing, "crewai", "Tool"):
        return None
    description = given_description(description, thing.func)
    return ToolObject(thing.func, name=thing.name, description=description, schema=schema)


FRAMEWORK = Framework(
    "CrewAI",
    packages=_PACKAGES,
    ships_tools=True,
    functions={"tools.tool": Registrar(), "base_tool.tool": Registrar()},
    tool_class=ToolClass(bases=("BaseTool",), run_methods=_RUN_METHODS),
    keywords={"args_schema": Option.SCHEMA},
    sent_name=_sent_name,
    read_object=_read_object,
    find_guards=_FIELDS.guards_on,
)
