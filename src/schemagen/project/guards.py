"""Keep `serve` from running a project's tools without the guards that their frameworks put around them."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from schemagen._util.paths import shown_path
from schemagen.calls.tool import Tool
from schemagen.frameworks import all_frameworks
from schemagen.project.errors import UsageError
from schemagen.project.inventory import ProjectTool
from schemagen.readers.guards import RunningProgram, refusal_text, servers_beside
from schemagen.readers.wrappers import unwrap

_GUARDING = re.compile(rb"^[ \t]*[\w.]*?(\w+)\.(add_middleware|add_transform|disable|auth(?= *=[^=]))\b", re.MULTILINE)


def unguarded(tools: Sequence[Tool], found: Iterable[ProjectTool], files: Iterable[Path]) -> list[Tool]:
    """The tools, each with its framework's validators. Raises `UsageError` if some have other guards.

    A registration often leaves the function as it is, so its tool objects are looked for. A member of a `Toolset` is
    taken as its author put it there.
    """
    program = RunningProgram()
    mcp_frameworks = {framework.name: framework for framework in all_frameworks() if framework.serves_mcp}
    statements = list(_guarding_statements(files))
    ready, refusals = [], []
    for tool, source in zip(tools, found, strict=True):
        invocation = tool._reading.invocation
        assert invocation
        objects = [] if source.member else program.tool_objects_of(invocation.function)
        layers = [layer for layer in (invocation.framework_layer, *objects) if layer is not None]
        server = None if source.member else mcp_frameworks.get(source.spec.origin.framework)
        if refusal := program.refusal(tool.name, layers):
            refusals.append(refusal)
        elif server and not objects:
            refusals.append(
                f"{tool.name} is on no server of {server.name} once its module is imported, so its guards cannot be "
                "seen. Run that server itself, or put the plain function in a Toolset"
            )
        elif server and statements:
            names = servers_beside(invocation.function)
            if guards := [guard for variable, guard in statements if variable in names]:
                refusals.append(refusal_text(tool.name, server, guards))
        own = next((layer for layer in layers if unwrap(layer).callee == invocation.function), None)
        invocation = invocation._replace(framework_layer=invocation.framework_layer or own)
        ready.append(replace(tool, _reading=replace(tool._reading, invocation=invocation)))
    if refusals:
        raise UsageError("\n".join(f"{refusal}." for refusal in refusals))
    return ready


def _guarding_statements(files: Iterable[Path]) -> Iterator[tuple[str, str]]:
    """The variable and a name for each statement that may guard a server. Importing does not run those in `main`."""
    for file in files:
        with contextlib.suppress(OSError):
            for statement in _GUARDING.finditer(file.read_bytes()):
                variable, attribute = (part.decode() for part in statement.groups())
                yield variable, f"{variable}.{attribute} in {shown_path(file)}"
