"""Find a provider by its name, which is that of its file."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path

from schemagen.providers._base import Provider
from schemagen.text import did_you_mean


@cache
def provider_names() -> tuple[str, ...]:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    return tuple(
        module.name.replace("_", "-") for module in modules if not (module.ispkg or module.name.startswith("_"))
    )


@cache
def get_provider(name: str) -> Provider:
    """Raises `ValueError` for an unknown name."""
    if name not in provider_names():
        suggestion = did_you_mean(str(name), provider_names())
        raise ValueError(f'unknown provider "{name}".{suggestion} Choose from: {", ".join(provider_names())}')
    provider: Provider = import_module(f"{__package__}.{name.replace('-', '_')}").PROVIDER
    return provider
