"""`schemagen draft`"""

import argparse
import os
from pathlib import Path
from typing import TextIO

from schemagen._util.text import count, shown_path
from schemagen.cli import NOT_DONE, loading
from schemagen.cli.reporting import say
from schemagen.drafting.draft import draft
from schemagen.model import UsageError
from schemagen.project.storage import replace_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    loading.add_reading_arguments(parser, imports_by_default=None)
    parser.add_argument("--tool", action="append", metavar="NAME", help="only this tool")
    parser.add_argument("--limit", type=int, metavar="N", help="at most this many tools")
    parser.add_argument("--out", dest="worksheet", type=Path, metavar="FILE", help="a new file for the worksheet")
    parser.add_argument("--source", action="store_true", help="show each function's source in the comments")


def run(options: argparse.Namespace, out: TextIO) -> int:
    path = options.worksheet
    if options.limit is not None and options.limit < 1:
        raise UsageError(f"--limit must be 1 or more, not {options.limit}.")
    if path and os.path.lexists(path):
        raise UsageError(f"{shown_path(path)} exists, and may hold someone's work. Delete it, or name another file.")
    project = loading.open_project(options, importing=False, **{"import": False})
    inventory = loading.load_tools(project, with_neighbours=True)
    inventory.require_some_tool()
    chosen = inventory.narrowed(set_name=options.set, tool_names=options.tool)
    pieces = draft(project, inventory, chosen, limit=options.limit, with_source=options.source)
    project.save_cache()
    if not pieces:
        say("No tool lacks any text, so there is no worksheet.")
    elif path:
        replace_files({path: "".join(pieces).encode(errors="backslashreplace")})
        say(f"Drafted {count(len(pieces) - 1, 'tool')}. Fill them in, and run: schemagen apply {shown_path(path)}")
    else:
        out.writelines(pieces)
    return 0 if inventory.is_whole else NOT_DONE
