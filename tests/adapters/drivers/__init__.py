"""Run each framework's own agent loop with a scripted model, or its own client, and record what the model sees.

Each module has `adapt`, `register` (the framework's own way to take a bare function) and `converse`.
"""

import asyncio
from typing import Any, NamedTuple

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
