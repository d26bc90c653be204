"""Ollama, whose Python client silently deletes all of a parameter but its type, description, enum and items."""

from functools import partial

from schemagen.providers._base import Provider
from schemagen.providers._messages import chat_calls, chat_definition, chat_results
from schemagen.providers.dialects import rewrites
from schemagen.providers.dialects.flatten import flat_properties

PROVIDER = Provider(
    name="ollama",
    define=chat_definition,
    read_calls=chat_calls,
    write_results=partial(chat_results, name_key="tool_name"),
    has_references=False,
    has_recursion=False,
    # https://github.com/ollama/ollama-python/blob/main/ollama/_types.py
    root_rewrites=(flat_properties, rewrites.only_keywords("type", "properties", "required")),
    has_schema_examples=False,
)
