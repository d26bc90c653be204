"""`schemagen report`"""

import argparse
from pathlib import Path
from typing import TextIO

from schemagen._util.text import count, shown_path
from schemagen.cli import NOT_DONE, loading
from schemagen.cli.reporting import say
from schemagen.model import UsageError
from schemagen.project.storage import read_bytes, replace_files
from schemagen.report.page import page_of
from schemagen.report.runs import EvalRun, Trace, read_run

DEFAULT_FILE = Path("schemagen-report.html")
_MARK = b'<meta name="generator" content="schemagen report">'
_BYTES_TO_THE_MARK = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    loading.add_reading_arguments(parser, imports_by_default=False)
    loading.add_cost_arguments(parser)
    loading.add_baseline_argument(parser)
    out_help = f"the page to write (default: {DEFAULT_FILE})"
    parser.add_argument("--out", dest="page", type=Path, default=DEFAULT_FILE, metavar="FILE", help=out_help)
    parser.add_argument("--eval", type=Path, metavar="RUN.json", help="what `eval --output-format json` wrote")
    parser.add_argument("--trace", type=Path, metavar="TRACE.json", help="what `trace --output-format json` wrote")


def run(options: argparse.Namespace, out: TextIO) -> int:
    _require_report_or_nothing(options.page)
    evaluation = read_run(options.eval, EvalRun, "eval") if options.eval else None
    trace = read_run(options.trace, Trace, "trace") if options.trace else None
    project = loading.open_project(options, importing=False)
    tokenizer = loading.tokenizer_of(project.config)
    inventory = loading.load_tools(project, with_neighbours=True).narrowed(set_name=options.set)
    if not (inventory.unfollowed or inventory.unread_tools):  # Or the page explains why there is none.
        inventory.require_some_tool()
    page = page_of(project, inventory, tokenizer, evaluation, trace)
    project.save_cache()
    _require_report_or_nothing(options.page)
    replace_files({options.page: page.encode()})
    say(f"Wrote {shown_path(options.page)}, with {count(len(inventory.tools), 'tool')}.")
    return 0 if inventory.is_whole else NOT_DONE


def _require_report_or_nothing(path: Path) -> None:
    content = read_bytes(path)
    if content is not None and _MARK not in content[:_BYTES_TO_THE_MARK]:
        raise UsageError(f"{shown_path(path)} exists and is not a report, so it stays. Name another file with --out.")
