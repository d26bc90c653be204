"""OpenAI Chat Completions, and the servers that copy it."""

from schemagen.providers import _chat
from schemagen.providers._base import Layout, Provider
from schemagen.providers.dialects import checks, limits, rewrites
from schemagen.providers.dialects.dialect import Dialect

_REFUSED = (checks.scalar_enums, checks.patterns_without(checks.UNICODE_CLASS))

PROVIDER = Provider(
    name="openai",
    envelope=_chat.envelope(
        how_to_get_reply="Use client.chat.completions.stream(...), and pass its get_final_completion().",
        layout=Layout(claims=lambda entry: "function" in entry, body="function", schema=("parameters",)),
        limits=(limits.tool_names(r"[a-zA-Z0-9_-]{1,64}"), limits.tool_count(128)),
    ),
    dialect=Dialect(
        # https://github.com/langchain-ai/langchainjs/issues/9804, https://github.com/sigoden/aichat/issues/1049
        node_rewrites=(rewrites.explicit_members, rewrites.in_words_if(*_REFUSED)),
        root_checks=(checks.object_root, checks.plain_root),
        reported_root_checks=(checks.root_has_properties,),
        node_checks=(checks.arrays_have_items, *_REFUSED),
    ),
)
