"""Bedrock Converse with `strict`, in the dialect of Claude, for which reports exist."""

from dataclasses import replace
from functools import partial

from schemagen.providers import anthropic_strict, bedrock

PROVIDER = replace(
    anthropic_strict.PROVIDER,
    name="bedrock-strict",
    define=partial(bedrock.define, strict=True),
    read_calls=bedrock.PROVIDER.read_calls,
    write_results=bedrock.PROVIDER.write_results,
    has_references=False,
    limits=(*bedrock.PROVIDER.limits, *anthropic_strict.BUDGETS),
    has_example_field=False,
)
