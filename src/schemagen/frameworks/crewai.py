"""CrewAI."""

import hashlib
import re
import unicodedata
from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolClass, ToolObject, is_instance
from schemagen.frameworks._objects import class_tool_object, given_description, given_schema

MAX_NAME_CHARACTERS = 64
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_PACKAGES = ("crewai",)
# Some releases rewrite a tool's description as its name, its arguments, this label and the author's text.
_DESCRIPTION_LABEL = "\nTool Description: "


def _sent_name(name: str) -> str:
    """A name in snake case, as CrewAI sends whatever text it was given."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z0-9]+", re.sub(r"['\"]", "", _WORD_START.sub(" ", letters)).lower())
    joined = re.sub(r"^(?=\d)", "_", "_".join(words))
    if len(joined) <= MAX_NAME_CHARACTERS:
        return joined
    suffix = "_" + hashlib.sha256(joined.encode()).hexdigest()[:8]
    return joined[: MAX_NAME_CHARACTERS - len(suffix)].rstrip("_") + suffix


def _read_object(thing: Any) -> ToolObject | None:
    description = thing.description.rpartition(_DESCRIPTION_LABEL)[2]
    schema = given_schema(thing.args_schema, _PACKAGES)
    if found := class_tool_object(thing, _PACKAGES):
        return found._replace(description=description, schema=schema)
    if not is_instance(thing, "crewai.Tool"):
        return None
    return ToolObject(thing.func, thing.name, given_description(description, thing.func), schema)


FRAMEWORK = Framework(
    "CrewAI",
    packages=_PACKAGES,
    ships_tools=True,
    functions={"tools.tool": Registrar(), "base_tool.tool": Registrar()},
    tool_class=ToolClass(bases=("BaseTool",), run_methods=("_run", "_arun")),
    keywords={"args_schema": Option.SCHEMA},
    sent_name=_sent_name,
    drops_annotated_text=True,
    objects={"crewai.BaseTool": _read_object},
    field_classes="BaseTool Tool",
    harmless_fields="name description args_schema func env_vars description_updated cache_function result_as_answer "
    "current_usage_count usage_lock",
    steps="run arun to_structured_tool format_output_for_agent",
)
