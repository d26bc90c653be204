"""Hugging Face chat templates, which expect what transformers' own generator writes and do not follow `$ref`."""

from functools import partial

from schemagen.providers import _chat
from schemagen.providers._base import Definition, Provider
from schemagen.providers.dialects import rewrites
from schemagen.providers.dialects.dialect import Dialect, Rendered


def _define(tool: Rendered) -> Definition:
    # The templates of gpt-oss and others raise an error for a tool without this key.
    function = {"name": tool.spec.name, "description": tool.description, "parameters": tool.schema}
    return {"type": "function", "function": function}


PROVIDER = Provider(
    name="huggingface",
    envelope=_chat.envelope(
        define=_define,
        write_results=partial(_chat.write_results, name_key="name"),
        how_to_get_reply="Parse the whole generated text into a message with tool_calls, and pass that.",
    ),
    dialect=Dialect(
        # The templates of Gemma 4 and gpt-oss ignore `anyOf`, so an optional value must not be a union.
        node_rewrites=(rewrites.nullable_flag, rewrites.type_lists, rewrites.without_keywords("default")),
        has_references=False,
    ),
)
