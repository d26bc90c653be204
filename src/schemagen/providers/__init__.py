"""A file a provider, named after it. Each picks its envelope, rewrites and limits from `kit`."""

import pkgutil
from functools import cache
from importlib import import_module

from schemagen.providers.kit.provider import Provider
from schemagen.text import did_you_mean


@cache
def provider_names() -> tuple[str, ...]:
    return tuple(module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__) if not module.ispkg)


@cache
def get_provider(name: str) -> Provider:
    """Raises `ValueError` for an unknown name."""
    if name not in provider_names():
        suggestion = did_you_mean(str(name), provider_names())
        raise ValueError(f'unknown provider "{name}".{suggestion} Choose from: {", ".join(provider_names())}')
    provider: Provider = import_module(f"{__name__}.{name.replace('-', '_')}").PROVIDER
    return provider
