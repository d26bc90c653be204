"""`schemagen export`"""

import argparse
import json
import shlex
from collections import Counter
from pathlib import Path
from typing import TextIO

from schemagen._util.paths import shown_path
from schemagen._util.text import count
from schemagen.cli import FAILED, loading
from schemagen.cli.diff_command import change_line
from schemagen.cli.reporting import say
from schemagen.diff import NotAnExportError, compare_exports, read_export
from schemagen.project.config import Config, load_config
from schemagen.project.errors import UsageError
from schemagen.project.exports import ExportPlan, ExportRequest
from schemagen.project.inventory import Inventory
from schemagen.project.storage import read_json
from schemagen.readers.served import dropped_text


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
    parser.add_argument("--as-served", action="store_true", help="write only the text that a tool's framework sends")
    loading.add_baseline_argument(parser)


def run(options: argparse.Namespace, out: TextIO) -> int:
    project = loading.open_project(options, importing=True, cache=False)
    config = project.config
    request = _request(options, config)
    folder = request.folder()
    inventory = loading.load_tools(project)
    chosen = inventory.narrowed(set_name=options.set, tool_names=options.tool)
    if folder is None and inventory.is_whole:
        loading.require_one_set(chosen, ", or write all with --out DIR")
    if folder is not None and not inventory.tools:
        _say_what_has_no_tools(request, inventory, folder)
    loading.require_fit(project, chosen, config.providers)
    if not options.as_served:
        _say_what_is_not_served(chosen)
    if folder is None:
        out.write(request.text_of(chosen.sets[0], config.providers[0]))
        return 0

    plan = ExportPlan(request, inventory, folder)
    if options.check and (plan.outdated or plan.leftovers):
        _say_what_is_stale(plan, typed=options.typed)
        return FAILED
    plan.write()
    say(*(f"Wrote {shown_path(path)}" for path in plan.outdated))
    for path in plan.leftovers:
        say(f"Removed {shown_path(path)}" if plan.is_surely_ours(path) else _leftover_line(path, plan))
    say(f"{count(len(plan.contents), 'file')} up to date.")
    return 0


def _request(options: argparse.Namespace, config: Config) -> ExportRequest:
    return ExportRequest(
        config,
        own_config=load_config({}, options.config, options.targets),
        targets=options.targets,
        has_server=options.server is not None,
        set_name=options.set,
        tool_names=options.tool or (),
        names_folder=options.out is not None,
        is_check=options.check,
        is_as_served=options.as_served,
    )


def _say_what_is_not_served(inventory: Inventory) -> None:
    specs = {tool.key: tool.spec for tool in inventory.tools if dropped_text(tool.spec)}
    for framework, tools in Counter(spec.origin.framework for spec in specs.values()).items():
        problem = f"this export has text that {framework} drops from {count(tools, 'tool')}"
        say(f"note: {problem}. Add --as-served for what the model gets.")


def _say_what_has_no_tools(request: ExportRequest, inventory: Inventory, folder: Path) -> None:
    """Name the exports of a project that has no tool left. They stay, since a wrong config would look the same."""
    if not inventory.is_whole or inventory.unfollowed or inventory.unread_tools:
        return
    for path in ExportPlan(request, inventory, folder).leftovers:
        say(f"{shown_path(path)} is stale: the project has no tools. Delete it if that is meant.")


def _say_what_is_stale(plan: ExportPlan, *, typed: list[str]) -> None:
    for path in plan.outdated:
        say(*_what_changed(path, plan.contents[path]))
    say(*(_leftover_line(path, plan) for path in plan.leftovers))
    closing = f"{count(len(plan.outdated) + len(plan.leftovers), 'file')} out of date."
    if plan.outdated or any(map(plan.is_surely_ours, plan.leftovers)):
        command = shlex.join(["schemagen", *(word for word in typed if word != "--check")])
        closing += f" To refresh, run: {command}"
    say(closing)


def _leftover_line(path: Path, plan: ExportPlan) -> str:
    opening = f"{shown_path(path)} is stale"
    if plan.is_surely_ours(path):
        return f"{opening}: the project no longer has such an export."
    return f'{opening}: there is no set "{path.parent.name}". Delete it, or move it away if it is your copy.'


def _what_changed(path: Path, content: bytes) -> list[str]:
    if not path.exists():
        return [f"{shown_path(path)} is missing."]
    try:
        changes = compare_exports(read_export(read_json(path, "Export it again.")), read_export(json.loads(content)))
    except UsageError as error:
        return [str(error)]
    except NotAnExportError:
        return [f"{shown_path(path)} is stale: it does not hold this provider's definitions."]
    if not changes:
        return [f"{shown_path(path)} is stale: only the order or the layout differs."]
    return [f"{shown_path(path)} is stale:", *(f"  {change_line(change)}" for change in changes)]
