"""The names with which an entry opens."""

import re
from collections.abc import Collection

NAME_SEPARATOR = r", ?(?:and )?| ?[/&、] ?| and "
"""What stands between the names of an entry for several parameters, as in `start / stop: text`."""


def split_names(written: str) -> list[str]:
    """Each name, without the backticks or stars around it."""
    if written.isidentifier():
        return [written]
    return [name.strip("\\*` ") for name in re.split(NAME_SEPARATOR, written)]


def declared_name(written: str, parameters: Collection[str]) -> str | None:
    """The parameter that a name means: itself, the same in another letter case, or the owner of a dotted field.

    A hyphen counts as an underscore, since people write a header or an option as its service spells it.
    """
    if written in parameters:
        return written
    name = written.partition(".")[0].partition("[")[0]
    if name in parameters:
        return name
    spelling = name.casefold().replace("-", "_")
    return next((parameter for parameter in parameters if parameter.casefold() == spelling), None)


def with_field_label(text: str, *, written: str, name: str) -> str:
    """An entry's text for the parameter `name`. If it was written for a field, as `user.age`, it says so first."""
    return f"{written}: {text}" if len(written) > len(name) else text
