"""`schemagen export`"""

import argparse
import json
import shlex
from collections import Counter
from pathlib import Path
from typing import TextIO

from schemagen._util.text import count, shown_path
from schemagen.cli import FAILED, loading
from schemagen.cli.diff_command import change_line
from schemagen.cli.export_plan import ExportPlan, export_text
from schemagen.cli.reporting import say
from schemagen.diff import NotAnExportError, compare_exports, read_export
from schemagen.model import ToolSpec, UsageError
from schemagen.project.config import Config, load_config
from schemagen.project.inventory import Inventory
from schemagen.project.storage import read_json
from schemagen.providers import provider_names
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
    project = loading.open_project(options, importing=True)
    config = project.config
    own_config = load_config({}, options.config, options.targets)
    folder = _folder(options, config)
    inventory = loading.load_tools(project)
    chosen = inventory.narrowed(set_name=options.set, tool_names=options.tool)
    if folder is None and inventory.is_whole:
        loading.require_one_set(chosen, ", or write all with --out DIR")
    if folder and inventory.is_whole and not (inventory.tools or inventory.unfollowed or inventory.unread_tools):
        # These stay, since a wrong config would look the same.
        for path in ExportPlan(options, config, own_config, inventory, folder).leftovers:
            say(f"{shown_path(path)} is stale: the project has no tools. Delete it if that is meant.")
    loading.require_fit(project, chosen, config.providers)
    if not options.as_served:
        _say_what_is_not_served(chosen)
    if folder is None:
        out.write(export_text(chosen.sets[0], config.providers[0], config, is_as_served=options.as_served))
        return 0

    plan = ExportPlan(options, config, own_config, inventory, folder)
    if options.check and (plan.outdated or plan.leftovers):
        _say_what_is_stale(plan, typed=options.typed)
        return FAILED
    plan.write()
    say(*(f"Wrote {shown_path(path)}" for path in plan.outdated))
    for path in plan.leftovers:
        say(f"Removed {shown_path(path)}" if plan.is_surely_ours(path) else _leftover_line(path, plan))
    say(f"{count(len(plan.contents), 'file')} up to date.")
    return 0


def _folder(options: argparse.Namespace, config: Config) -> Path | None:
    """The folder to write to; None means that the export is printed."""
    if not config.providers:
        choices = ", ".join([*provider_names(), "all"])
        raise UsageError(f"name a provider with --provider, or `providers` in the config. Choose from: {choices}.")
    remedy = "give --out DIR, or `out` in the config."
    if config.out is None and options.check:
        raise UsageError(f"--check needs the folder of exported files: {remedy}")
    if config.out is None and len(config.providers) > 1:
        raise UsageError(f"several providers need a folder: {remedy}")
    can_print = len(config.providers) == 1 and not options.check and options.out is None
    is_special = options.targets or options.server is not None or options.tool or options.as_served
    return None if can_print and is_special else config.out


def _say_what_is_not_served(inventory: Inventory) -> None:
    specs = {tool.key: tool.spec for tool in inventory.tools if _has_unsent_text(tool.spec)}
    for framework, tools in Counter(spec.origin.framework for spec in specs.values()).items():
        problem = f"this export has text that {framework} drops from {count(tools, 'tool')}"
        say(f"note: {problem}. Add --as-served for what the model gets.")


def _has_unsent_text(spec: ToolSpec) -> bool:
    return bool(dropped_text(spec) or spec.origin.unsent_texts or "description" in spec.origin.unsent_options)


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
