"""A file for each provider, named after it. What they share is in `dialects/` and the files with an underscore."""

from schemagen.providers._base import Answer, Call, Provider
from schemagen.providers._registry import get_provider, provider_names
from schemagen.providers._render import checked_definitions, limit_problems, render, render_plain
from schemagen.providers._tokens import Tokenizer, estimate, tiktoken_counter, tokens_of, tool_costs

__all__ = [
    "Answer",
    "Call",
    "Provider",
    "Tokenizer",
    "checked_definitions",
    "estimate",
    "get_provider",
    "limit_problems",
    "provider_names",
    "render",
    "render_plain",
    "tiktoken_counter",
    "tokens_of",
    "tool_costs",
]
