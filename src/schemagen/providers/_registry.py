"""Find a provider by its name, which is that of its file."""

import os
import pkgutil
from functools import cache
from importlib import import_module

from schemagen._util.text import did_you_mean
from schemagen.providers._base import Provider

NAMES_IN_ALL = (
    *("anthropic", "anthropic-strict", "bedrock", "bedrock-strict", "cohere", "gemini", "gemini-openapi"),
    *("huggingface", "mcp", "mistral", "ollama", "openai", "openai-responses", "openai-responses-strict"),
    "openai-strict",
)
"""What `all` stands for. It never grows, or the exports that users have stored would become incomplete."""


@cache
def provider_names() -> tuple[str, ...]:
    """The name of every provider, in alphabetical order."""
    modules = pkgutil.iter_modules([os.path.dirname(__file__)])  # noqa: PTH120 - pathlib is slow to import.
    return tuple(name.replace("_", "-") for _, name, is_package in modules if not is_package and name[0] != "_")


def all_providers() -> list[Provider]:
    return [get_provider(name) for name in provider_names()]


def get_provider(provider: str | Provider) -> Provider:
    """The provider of this name, or the provider itself. Raises `ValueError` for an unknown name."""
    return provider if isinstance(provider, Provider) else _load(provider)


@cache
def _load(name: str) -> Provider:
    if name not in provider_names():
        suggestion = did_you_mean(str(name), provider_names())
        raise ValueError(f'unknown provider "{name}".{suggestion} Choose from: {", ".join(provider_names())}')
    provider: Provider = import_module(f"{__package__}.{name.replace('-', '_')}").PROVIDER
    return provider
