"""`schemagen serve`"""

import argparse
import logging
from typing import TextIO

from schemagen.calls.dispatcher import Dispatcher
from schemagen.calls.tool import Tool
from schemagen.cli import loading
from schemagen.cli.reporting import say
from schemagen.extras import require_extra
from schemagen.project.errors import UsageError
from schemagen.readers.declaration import Policy
from schemagen.text import count

_MAX_PORT = 65_535


def add_arguments(parser: argparse.ArgumentParser) -> None:
    loading.add_reading_arguments(parser, imports_by_default=None)
    parser.add_argument(
        "--http", type=int, metavar="PORT", help="serve streamable HTTP on 127.0.0.1, in place of stdio"
    )
    loading.add_baseline_argument(parser)


def run(options: argparse.Namespace, out: TextIO) -> int:
    require_extra("mcp")
    from schemagen import serving

    if options.http is not None and not 0 < options.http <= _MAX_PORT:
        raise UsageError(f"--http takes a port from 1 to {_MAX_PORT}.")
    project = loading.open_project(options, importing=True, **{"import": True})
    found = loading.load_tools(project).narrowed(set_name=options.set)
    groups = found.sets
    loading.require_one_set(found)
    loading.require_fit(project, found, ["mcp"])
    specs = [tool.reading for tool in groups[0].targets if tool.reading]
    if unbound := [spec.spec.name for spec in specs if spec.invocation is None]:
        remedy = "Build a Toolset in the module, and serve it as module:attribute."
        raise UsageError(f"cannot call {', '.join(unbound)}, which only the running program can bind. {remedy}")
    if needy := [spec.spec.name for spec in specs if spec.invocation and any(spec.invocation.injected.values())]:
        raise UsageError(f"cannot inject values into {', '.join(needy)}. Use Toolset.mcp_server(name=..., inject=...).")

    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    server = serving.build_server(
        Dispatcher(Tool(reading, None, Policy(frozenset())) for reading in specs), groups[0].name, None
    )
    if options.http is None:
        serving.serve_stdio(server, out)
        return 0
    say(f"Serving {count(len(specs), 'tool')} at http://{serving.LOOPBACK}:{options.http}/mcp")
    try:
        serving.serve_http(server, options.http)
    except OSError as error:
        raise UsageError(f"cannot listen on port {options.http}: {error.strerror}. Choose another.") from None
    return 0
