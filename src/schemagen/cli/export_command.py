"""`schemagen export`"""

import argparse
import json
import shlex
from pathlib import Path
from typing import TextIO

from schemagen.cli import loading
from schemagen.cli.diff_command import change_line
from schemagen.cli.reporting import say
from schemagen.diff import NotAnExportError, compare_exports, read_export
from schemagen.paths import shown_path
from schemagen.project.config import Config
from schemagen.project.errors import UsageError
from schemagen.project.exports import export_text, outdated, planned_files
from schemagen.project.storage import read_json, replace_files
from schemagen.providers import provider_names
from schemagen.text import count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    loading.add_reading_arguments(parser, imports_by_default=True)
    loading.add_provider_argument(parser, "the format to write (repeatable, or all)")
    parser.add_argument("--out", metavar="DIR", help="write DIR/<provider>.json instead of printing")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if those files are out of date")
    parser.add_argument("--tool", action="append", metavar="NAME", help="only this tool (repeatable)")
    parser.add_argument("--examples", action=argparse.BooleanOptionalAction, help="send the examples (default: yes)")
    parser.add_argument(
        "--result-note", action=argparse.BooleanOptionalAction, help="tell the model how to read results"
    )
    loading.add_baseline_argument(parser)


def run(options: argparse.Namespace, out: TextIO) -> int:
    project = loading.open_project(options, importing=True, cache=False)
    config = project.config
    folder = _output_folder(options, config)
    found = loading.load_tools(project)
    chosen = found.narrowed(set_name=options.set, tool_names=options.tool)
    groups = chosen.sets
    if folder is None and found.is_whole:
        loading.require_one_set(chosen, ", or write all with --out DIR")
    loading.require_fit(project, chosen, config.providers)
    if folder is None:
        out.write(export_text(groups[0], config.providers[0], config))
        return 0

    planned = planned_files(groups, folder, config, by_set=len(found.sets) > 1 or len(config.sets) > 1)
    stale = outdated(planned)
    if options.check and stale:
        for path in stale:
            say(*_what_changed(path, planned[path]))
        command = shlex.join(["schemagen", *(word for word in options.typed if word != "--check")])
        say(f"{count(len(stale), 'file')} out of date. To refresh, run: {command}")
        return 1
    replace_files({path: planned[path] for path in stale})
    say(*(f"Wrote {shown_path(path)}" for path in stale), f"{count(len(planned), 'file')} up to date.")
    return 0


def _output_folder(options: argparse.Namespace, config: Config) -> Path | None:
    """None means standard output."""
    if not config.providers:
        raise UsageError(
            "name a provider with --provider, or `providers` in the config. "
            f"Choose from: {', '.join(provider_names())}, all."
        )
    can_print = len(config.providers) == 1 and not options.check
    if config.out is None and not can_print:
        what = "--check needs the folder of exported files" if options.check else "several providers need a folder"
        raise UsageError(f"{what}: give --out DIR, or `out` in the config.")
    # A look at some of the tools must not replace the committed export of all of them.
    return None if can_print and options.out is None and (options.targets or options.tool) else config.out


def _what_changed(path: Path, content: bytes) -> list[str]:
    if not path.exists():
        return [f"{shown_path(path)} is missing."]
    try:
        changes = compare_exports(read_export(read_json(path, "")), read_export(json.loads(content)))
    except (UsageError, NotAnExportError):
        return [f"{shown_path(path)} is stale: it does not hold this provider's definitions."]
    if not changes:
        return [f"{shown_path(path)} is stale: only the order or the layout differs."]
    return [f"{shown_path(path)} is stale:", *(f"  {change_line(change)}" for change in changes)]
