"""`schemagen serve`"""

import argparse
import ast
import gc
import logging
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TextIO

from schemagen._util.extras import require_extra
from schemagen._util.text import count, shown_path
from schemagen.calls.settings import CallSettings
from schemagen.calls.tool import Tool
from schemagen.cli import loading
from schemagen.cli.reporting import say
from schemagen.frameworks import all_frameworks
from schemagen.frameworks._startup import guards_in_source
from schemagen.model import UsageError
from schemagen.project.config import Config
from schemagen.project.inventory import ProjectTool
from schemagen.readers.guards import RunningProgram, refusal_text, servers_beside
from schemagen.syntax import last_name, parsed_file

_MAX_PORT = 65_535


def _unguarded(tools: Sequence[Tool], found: Iterable[ProjectTool], files: Iterable[Path]) -> list[Tool]:
    """The tools, each with its framework's validators. Raises `UsageError` if some have other guards.

    A registration often leaves the function as it is, so its tool objects are looked for. A member of a `Toolset` is
    taken as its author put it there.
    """
    gc.collect()  # What the program has let go of guards nothing.
    program = RunningProgram()
    mcp_frameworks = {framework.name: framework for framework in all_frameworks() if framework.serves_mcp}
    trees = {shown_path(file): parsed_file(str(file)).tree for file in files}
    guards_around = cache(partial(guards_in_source, trees))
    calls = [node for tree in trees.values() for node in ast.walk(tree) if isinstance(node, ast.Call)]
    given = [[*call.args, *(keyword.value for keyword in call.keywords)] for call in calls if call.keywords]
    passed_with_options = {last_name(first) for first, *others in given if others}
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
        elif server and (guards := guards_around(servers_beside(invocation.function))):
            refusals.append(refusal_text(tool.name, server, guards))
        ready.append(tool._as_one_of(objects))
    if refusals:
        raise UsageError("\n".join(f"{refusal}." for refusal in refusals))
    return ready


def add_arguments(parser: argparse.ArgumentParser) -> None:
    loading.add_reading_arguments(parser, imports_by_default=None)
    parser.add_argument(
        "--http", type=int, metavar="PORT", help="serve streamable HTTP on 127.0.0.1, in place of stdio"
    )
    parser.add_argument(
        "--coerce",
        action=argparse.BooleanOptionalAction,
        help="accept arguments that a client has turned into text, and the like",
    )
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="give up on a call after this long")
    parser.add_argument(
        "--max-result-size", type=int, metavar="CHARACTERS", help="refuse a longer result (default: 10000000)"
    )
    loading.add_baseline_argument(parser)


def run(options: argparse.Namespace, out: TextIO) -> int:
    require_extra("mcp")
    from schemagen.calls import serving

    if options.http is not None and not 0 < options.http <= _MAX_PORT:
        raise UsageError(f"--http takes a port from 1 to {_MAX_PORT}.")
    project = loading.open_project(options, importing=True, **{"import": True})
    inventory = loading.load_tools(project).narrowed(set_name=options.set)
    loading.require_one_set(inventory)
    loading.require_fit(project, inventory, ["mcp"])
    (served_set,) = inventory.sets
    tools = _runnable_tools(served_set.targets, project.config)
    tools = _unguarded(tools, served_set.targets, [*project.selection.files, *project.selection.context])

    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    try:
        server = serving.build_server(tools, name=served_set.name)
    except TypeError as error:
        raise UsageError(f"{error}.") from None
    if options.http is None:
        serving.serve_stdio(server, out)
        return 0
    say(f"Serving {count(len(tools), 'tool')} at http://{serving.LOOPBACK}:{options.http}/mcp")
    try:
        serving.serve_http(server, options.http)
    except OSError as error:
        raise UsageError(f"cannot listen on port {options.http}: {error.strerror}. Choose another.") from None
    return 0


def _runnable_tools(found: Iterable[ProjectTool], config: Config) -> list[Tool]:
    """Give each tool its own set's settings, overridden by the command's. Raises if one cannot be called."""
    given = CallSettings(timeout=config.timeout, max_result_size=config.max_result_size, coerce=config.coerce)
    tools, unbound, needing_values = [], [], []
    for tool in found:
        if tool.reading is None or tool.reading.invocation is None:
            unbound.append(tool.spec.name)
        elif any(tool.reading.invocation.injected.values()):
            needing_values.append(tool.spec.name)
        elif tool.member is None:
            tools.append(Tool(tool.reading, _settings=given))
        else:
            tools.append(Tool(tool.reading, _settings=tool.member._settings.overridden_by(given)))
    if unbound:
        remedy = "Build a Toolset in the module, and serve it as module:attribute."
        raise UsageError(f"cannot call {', '.join(unbound)}, which only the running program can bind. {remedy}")
    if needing_values:
        remedy = "Use Toolset.mcp_server(name=..., inject=...)."
        raise UsageError(f"cannot inject values into {', '.join(needing_values)}. {remedy}")
    return tools
