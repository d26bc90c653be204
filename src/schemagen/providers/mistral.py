"""Mistral, which checks schemas against the Draft 7 metaschema with Python's regular expressions."""

from functools import partial

from schemagen.providers._base import Provider
from schemagen.providers._messages import chat_calls, chat_definition, chat_results
from schemagen.providers.dialects import limits, rewrites

PROVIDER = Provider(
    name="mistral",
    define=chat_definition,
    read_calls=chat_calls,
    write_results=partial(chat_results, name_key="name"),
    node_rewrites=(rewrites.explicit_members, rewrites.patterns_without(rewrites.UNICODE_CLASS)),
    limits=(limits.tool_names(r"[a-zA-Z0-9_-]{1,64}"), limits.tool_count(128)),
)
