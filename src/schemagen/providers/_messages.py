"""Read the parts of a reply, which may be an SDK object or a plain dict."""

from collections.abc import Mapping, Sequence
from typing import Any


def part(holder: Any, *names: str) -> Any:
    """The first of these keys or attributes that is there and not None."""
    for name in names:
        value = holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
        if value is not None:
            return value
    return None


def parts(holder: Any, *names: str) -> Sequence[Any]:
    """The list under a key or attribute. It is empty where there is text or nothing."""
    value = part(holder, *names)
    return value if isinstance(value, list | tuple) else ()


def has_part(holder: Any, *names: str) -> bool:
    """Whether one of these keys or attributes is there, even as None."""
    return any(name in holder if isinstance(holder, Mapping) else hasattr(holder, name) for name in names)


def has_content(message: Any) -> bool:
    """Whether a message has text or a list of blocks as its `content`."""
    return isinstance(part(message, "content"), str | list | tuple)
