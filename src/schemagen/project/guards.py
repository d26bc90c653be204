"""Keep `serve` from running a project's tools without the guards that their frameworks put around them."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from schemagen._util.paths import shown_path
from schemagen.calls.tool import Tool
from schemagen.frameworks import all_frameworks
from schemagen.project.errors import UsageError
from schemagen.project.inventory import ProjectTool
from schemagen.readers.guards import RunningProgram, refusal_text, servers_beside
from schemagen.readers.wrappers import unwrap

# Importing does not run what stands in a function such as `main`, so that is looked for in the text.
_GUARDING = re.compile(r"^[ \t]*[\w.]*?(\w+)\.(add_middleware|add_transform|disable|auth(?= *=[^=]))\b", re.MULTILINE)
_PASSED_WITH_OPTIONS = re.compile(r"\w\(\s*(?:\w+ *= *)?(?:\w+\.)*(\w+)\s*,\s*\w+ *=")


def unguarded(tools: Sequence[Tool], found: Iterable[ProjectTool], files: Iterable[Path]) -> list[Tool]:
    """The tools, each with its framework's validators. Raises `UsageError` if some have other guards.

    A registration often leaves the function as it is, so its tool objects are looked for. A member of a `Toolset` is
    taken as its author put it there.
    """
    program = RunningProgram()
    mcp_frameworks = {framework.name: framework for framework in all_frameworks() if framework.serves_mcp}
    texts = {shown_path(file): file.read_text("utf-8", errors="replace") for file in files if os.access(file, os.R_OK)}
    statements = [(*statement, file) for file in texts for statement in _GUARDING.findall(texts[file])]
    passed_with_options = {name for text in texts.values() for name in _PASSED_WITH_OPTIONS.findall(text)}
    ready, refusals = [], []
    for tool, source in zip(tools, found, strict=True):
        invocation = tool._invocation
        objects = [] if source.member else program.tool_objects_of(invocation.function)
        layers = [layer for layer in (invocation.framework_layer, *objects) if layer is not None]
        framework = "" if source.member else source.spec.origin.framework
        server = mcp_frameworks.get(framework)
        if refusal := program.refusal(tool.name, invocation, layers):
            refusals.append(refusal)
        elif framework and not objects and (server or source.spec.function_name in passed_with_options):
            refusals.append(
                f"{tool.name} is not registered with {framework} once its module is imported, so its guards cannot be "
                "seen. Run it there, or put the plain function in a Toolset"
            )
        elif server and statements:
            names = servers_beside(invocation.function)
            if guards := [f"{name}.{attribute} in {file}" for name, attribute, file in statements if name in names]:
                refusals.append(refusal_text(tool.name, server, guards))
        own = next((layer for layer in layers if unwrap(layer).callee == invocation.function), None)
        invocation = invocation._replace(framework_layer=invocation.framework_layer or own)
        ready.append(replace(tool, _reading=replace(tool._reading, invocation=invocation)))
    if refusals:
        raise UsageError("\n".join(f"{refusal}." for refusal in refusals))
    return ready
