"""OpenAI Responses with `strict`, whose schemas are those of Chat Completions."""

from schemagen.providers import openai_responses, openai_strict

PROVIDER = openai_responses.PROVIDER.strict_twin(openai_strict.DIALECT)
