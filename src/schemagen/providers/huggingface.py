"""Hugging Face chat templates, which expect what transformers' own generator writes and do not follow `$ref`."""

from functools import partial

from schemagen.providers._base import Provider
from schemagen.providers._messages import chat_calls, chat_definition, chat_results
from schemagen.providers.dialects import rewrites

PROVIDER = Provider(
    name="huggingface",
    define=chat_definition,
    read_calls=chat_calls,
    write_results=partial(chat_results, name_key="name"),
    has_references=False,
    node_rewrites=(rewrites.type_lists, rewrites.without_keywords("default")),
)
