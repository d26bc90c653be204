"""OpenAI Chat Completions, and the servers that copy it."""

from schemagen.providers._base import Provider
from schemagen.providers._messages import chat_calls, chat_definition, chat_results
from schemagen.providers.dialects import limits, rewrites

PROVIDER = Provider(
    name="openai",
    define=chat_definition,
    read_calls=chat_calls,
    write_results=chat_results,
    node_rewrites=(
        # https://github.com/langchain-ai/langchainjs/issues/9804, https://github.com/sigoden/aichat/issues/1049
        rewrites.explicit_members,
        rewrites.scalar_enums,
        rewrites.patterns_without(rewrites.UNICODE_CLASS),
    ),
    limits=(limits.tool_names(r"[a-zA-Z0-9_-]{1,64}"), limits.tool_count(128)),
)
