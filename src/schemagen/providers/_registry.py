"""Find a provider by its name, which is that of its file."""

import os
import pkgutil
from functools import cache
from importlib import import_module

from schemagen._util.text import did_you_mean
from schemagen.providers._base import Provider


@cache
def provider_names() -> tuple[str, ...]:
    """The name of every provider, in alphabetical order."""
    names = []
    for module in pkgutil.iter_modules([os.path.dirname(__file__)]):  # noqa: PTH120 - pathlib is slow to import.
        if not module.ispkg and not module.name.startswith("_"):
            names.append(module.name.replace("_", "-"))
    return tuple(names)


def all_providers() -> list[Provider]:
    return [get_provider(name) for name in provider_names()]


def names_in_all() -> tuple[str, ...]:
    """The providers that `all` stands for, in a config or after `--provider`."""
    return tuple(provider.name for provider in all_providers() if provider.is_in_all)


def get_provider(provider: str | Provider) -> Provider:
    """The provider of this name, or the provider itself. Raises `ValueError` for an unknown name."""
    if isinstance(provider, Provider):
        return provider
    return _load(provider)


@cache
def _load(name: str) -> Provider:
    if name not in provider_names():
        suggestion = did_you_mean(str(name), provider_names())
        raise ValueError(f'unknown provider "{name}".{suggestion} Choose from: {", ".join(provider_names())}')
    provider: Provider = import_module(f"{__package__}.{name.replace('-', '_')}").PROVIDER
    return provider
