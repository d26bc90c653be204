"""Bedrock Converse with `strict`, in the dialect of Claude, for which reports exist."""

from schemagen.providers import anthropic_strict, bedrock

PROVIDER = bedrock.PROVIDER.strict_twin(anthropic_strict.DIALECT._replace(has_references=False))
