"""Words that the messages of several rules share."""

import re

from schemagen.model import ToolSpec

MAX_QUOTED_CHARACTERS = 90


def excerpt(words: str) -> str:
    """An author's words as a message quotes them: on one line, and not too long. No word is cut in two."""
    line = " ".join(words.split())
    if len(line) <= MAX_QUOTED_CHARACTERS:
        return line
    return re.sub(r"(?a)\b\w{1,40}$", "", line[: MAX_QUOTED_CHARACTERS - 2]).rstrip() + "..."


def by_form(tool: ToolSpec, *, python: str, json: str) -> str:
    """The wording that suits the form in which a tool is written."""
    return python if tool.origin.is_python else json


def or_adapt(hint: str, tool: ToolSpec) -> str:
    """A hint, followed by the line that makes the tool's framework send our whole definition, if there is one."""
    if not tool.origin.adapter:
        return hint
    return (
        f"{hint} Or give it to {tool.origin.framework} as tools=adapt([{tool.function_name}]), "
        f"after: from schemagen.adapters.{tool.origin.adapter} import adapt"
    )
