"""`schemagen apply`"""

import argparse
import sys
from pathlib import Path
from typing import TextIO

from schemagen._util.text import count, inert_line, shown_path
from schemagen.cli import FAILED, loading
from schemagen.cli.fixing import write_patch
from schemagen.drafting.apply import Application
from schemagen.drafting.worksheet import read_worksheet
from schemagen.model import ToolSpec
from schemagen.providers import Tokenizer, tokens_of
from schemagen.readers.served import as_served


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("worksheet", type=Path, metavar="WORKSHEET", help="a file from `schemagen draft`, filled in")
    loading.add_reading_arguments(parser, imports_by_default=None)
    parser.add_argument("--diff", action="store_true", help="print the changes as a patch, and write nothing")


def run(options: argparse.Namespace, out: TextIO) -> int:
    tables = read_worksheet(options.worksheet)
    project = loading.open_project(options, importing=False, **{"import": False})
    tokenizer = loading.tokenizer_of(project.config)
    inventory = loading.load_tools(project, with_neighbours=True)
    application = Application(project, inventory, tables, options.set)
    if options.diff:
        for fix in application.fixes.files():
            write_patch(fix, out)
    else:
        application.write()

    report = sys.stderr if options.diff else out
    for line, name, reason in sorted(application.refusals):
        message = f'{shown_path(options.worksheet)}:{line}: error: "{name}" was left as it is: {reason}'
        print(inert_line(message), file=report)
    changed = application.changed_tools()
    added = sum(_tokens(after, tokenizer) - _tokens(before, tokenizer) for before, after in changed)
    left = f" and left {len(application.refusals):,}" if application.refusals else ""
    measure = f"counted with {project.config.tokenizer}" if project.config.tokenizer else "estimated"
    written = f"{'Would write' if options.diff else 'Wrote'} {count(len(changed), 'tool')}{left}"
    print(f"{written}, adding {count(added, 'token')} ({measure}).", file=report)
    return FAILED if application.refusals else 0


def _tokens(tool: ToolSpec, tokenizer: Tokenizer) -> int:
    served = as_served(tool)
    return tokens_of([served.text(), served.input_schema], tokenizer)
