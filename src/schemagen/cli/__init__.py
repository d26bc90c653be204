"""The command line: a file a command."""

import argparse
import contextlib
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn, TextIO

COMMANDS = {
    "check": "Report tools whose definitions are incomplete or wrong, without running them.",
    "draft": "Write a worksheet of the text that tools lack, with the facts needed to fill it in.",
    "apply": "Check a filled worksheet, and write its text into the source.",
    "skill": "Print a SKILL.md that teaches a coding agent to draft and apply.",
    "export": "Write tool definitions as JSON for one or more providers.",
    "list": "Show each tool with its place, parameters and token cost.",
    "show": "Show one tool as the model receives it, with its cost.",
    "diff": "Compare two exports, and fail on changes that break calls.",
    "eval": "Ask a real model which tool it would call.",
    "trace": "Read an agent's logs, and name the lines of the tools to change.",
    "report": "Write one HTML page that shows the tools, their cost and what to mend.",
    "serve": "Serve the tools over MCP.",
    "lsp": "Run a language server on standard input and output.",
    "rule": "Explain one rule, or list all.",
}
FAILED = 1
NOT_DONE = 2
INTERRUPTED = 130
_LASTING_COMMANDS = frozenset({"serve", "lsp"})
_YOUNG_OBJECTS = 100_000
_OBJECTS_OF_A_RUN = 20_000_000
_NEVER = 2**30
_STANDARD_OUTPUT = 1
_STANDARD_ERROR = 2


def main(arguments: Sequence[str], out: TextIO) -> int:
    """Run one command and return its exit status. Its data goes to `out`, and all else to standard error."""
    try:
        with contextlib.redirect_stdout(out):
            options = _parser(arguments).parse_args(arguments)
    except SystemExit as stop:
        return int(stop.code or 0)

    from schemagen.cli.reporting import explain_failures

    options.typed = list(arguments)
    command = import_module(f"{__name__}.{options.command}_command")
    with contextlib.redirect_stdout(sys.stderr):
        return explain_failures(lambda: command.run(options, out))


def run() -> NoReturn:
    """Run the command that the process was started with, and exit."""
    # Syntax trees are many small objects, which the garbage collector would otherwise scan again and again.
    if _LASTING_COMMANDS.intersection(sys.argv[1:2]):
        gc.set_threshold(_YOUNG_OBJECTS)
    else:
        gc.set_threshold(_OBJECTS_OF_A_RUN, _NEVER, _NEVER)
    out = _reserve_standard_output()
    try:
        with out:
            status = main(sys.argv[1:], out)
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:
        status = NOT_DONE
    except OSError as error:
        print(f"schemagen: error: {error}", file=sys.stderr)
        status = NOT_DONE
    gc.freeze()  # Or the collector would go through every syntax tree once more as Python shuts down.
    sys.exit(status)


def _reserve_standard_output() -> TextIO:
    """Return a stream to standard output, and from now on send all else that is written there to standard error.

    It is done to the file descriptors, since an imported module may print from C, from a child process or at exit.
    """
    out = os.fdopen(os.dup(_STANDARD_OUTPUT), "w", encoding="utf-8", errors="backslashreplace", newline="\n")
    os.dup2(_STANDARD_ERROR, _STANDARD_OUTPUT)
    return out


class _Version(argparse.Action):
    """Looks the version up only when it is asked for, since that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_given: object) -> None:
        from importlib.metadata import version

        print(f"schemagen {version('schemagen-tools')}")
        parser.exit()


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="schemagen", description="Tool definitions from typed, documented functions.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in arguments[:1]:  # Only the chosen command is loaded.
            import_module(f"{__name__}.{name}_command").add_arguments(subparser)
    return parser
