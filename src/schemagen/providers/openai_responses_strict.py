"""OpenAI Responses with `strict`, whose schemas are those of Chat Completions."""

from dataclasses import replace
from functools import partial

from schemagen.providers import openai_responses, openai_strict

PROVIDER = replace(
    openai_strict.PROVIDER,
    name="openai-responses-strict",
    define=partial(openai_responses.define, strict=True),
    read_calls=openai_responses.PROVIDER.read_calls,
    write_results=openai_responses.PROVIDER.write_results,
    limits=(*openai_responses.PROVIDER.limits, *openai_strict.SCHEMA_LIMITS),
)
