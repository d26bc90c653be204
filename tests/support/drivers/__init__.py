"""Run each framework's own agent loop with a scripted model, or its own client, and record what the model sees.

Each module has `adapt`, `register` (the framework's own way to take a bare function) and `converse`.
"""

import asyncio
from typing import Any, NamedTuple

from schemagen import Toolset

USER = "ada"
"""What each driver puts in its framework's context."""


class Definition(NamedTuple):
    description: str
    schema: dict[str, Any]


class Reply(NamedTuple):
    """One tool result, as the model gets it."""

    text: str
    is_error: bool | None
    """None where the framework has no such flag."""
    media: tuple[tuple[str, bytes], ...] = ()


class Transcript(NamedTuple):
    definitions: dict[str, Definition]
    reply: Reply


def call(framework, tools, name, arguments, *, inject=None):
    """Adapt the tools, and have the model make one call."""
    return asyncio.run(framework.converse(framework.adapt(tools, inject=inject), name, arguments))


def alike(framework, observe, *, make, **settings):
    """What `observe` sees of the tool that `make` gives, having checked that it sees the same once that is adapted.

    Both get a list, for the tool's hooks and guards to write to.
    """
    seen = []
    for is_adapted in (False, True):
        log = []
        tool = make(log)
        if is_adapted:
            (tool,) = framework.adapt(Toolset([tool], require=(), **settings))
        try:
            outcome = observe(tool)
            seen.append((asyncio.run(outcome) if asyncio.iscoroutine(outcome) else outcome, log))
        except Exception as error:
            seen.append((type(error).__name__, log))
    assert seen[1] == seen[0]
    return seen[0]


def lost_fields(framework, tool, names):
    """The fields whose values `adapt` does not carry over, when each has one that no default could be."""
    lost = []
    for name in names:
        original = getattr(tool, name)
        object.__setattr__(tool, name, marker := Marker())
        try:
            (adapted,) = framework.adapt(Toolset([tool], require=()))
        finally:
            object.__setattr__(tool, name, original)
        if getattr(adapted, name) is not marker:
            lost.append(name)
    return lost


class Marker:
    """A value that equals no other."""
