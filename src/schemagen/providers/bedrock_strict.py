"""Bedrock Converse with `strict`, in the dialect of Claude, for which reports exist."""

from dataclasses import replace

from schemagen.providers import anthropic_strict, bedrock

PROVIDER = bedrock.PROVIDER.strict_twin(replace(anthropic_strict.DIALECT, has_references=False))
