"""The flags and first steps that the commands which read tools share."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from schemagen.cli.formats import write_findings
from schemagen.cli.reporting import say, say_unreadable
from schemagen.model import DefinitionError
from schemagen.project.config import KEYS, load_config
from schemagen.project.errors import UsageError
from schemagen.project.inventory import Inventory
from schemagen.project.project import Project


def add_reading_arguments(parser: argparse.ArgumentParser, *, imports_by_default: bool | None) -> None:
    """A flag whose `dest` is a config key overrides that key. `imports_by_default` is None where there is no choice."""
    target_help = "a file, a folder, a module or module:attribute (default: the config's paths, else this folder)"
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=target_help)
    parser.add_argument("--config", type=Path, metavar="FILE", help="the pyproject.toml to read [tool.schemagen] from")
    parser.add_argument("--set", metavar="NAME", help="only this set of tools")
    parser.add_argument("--exclude", action="append", metavar="PATTERN", help="skip files, as in .gitignore")
    parser.add_argument("--require", metavar="PARTS", help="some of summary,use-for,do-not-use,args,examples; or none")
    parser.add_argument("--omit", action="append", metavar="HEADING", help="leave this section out of descriptions")
    parser.add_argument(
        "--no-cache", dest="cache", action="store_false", default=None, help="neither read nor write the cache"
    )
    parser.add_argument("--cache-dir", metavar="DIR", help="the folder of the cache (default: .schemagen_cache)")
    if imports_by_default is not None:
        default = "import" if imports_by_default else "read source"
        help_text = f"import the modules that hold tools, or only read their source (default: {default})"
        parser.add_argument("--import", action=argparse.BooleanOptionalAction, help=help_text)


def add_provider_argument(parser: argparse.ArgumentParser, help_text: str) -> None:
    parser.add_argument("--provider", dest="provider", action="append", metavar="NAME", help=help_text)


def add_baseline_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--baseline", metavar="FILE", help="accepted findings (default: schemagen-baseline.json)")


def open_project(options: argparse.Namespace, *, importing: bool, **settings: Any) -> Project:
    """The project that the flags name. `importing` is the command's default, and `settings` override the user's."""
    given = {name.replace("_", "-"): value for name, value in vars(options).items() if value is not None}
    overrides = {key: value for key, value in given.items() if key in (*KEYS, "provider")}
    config = load_config(overrides | settings, options.config, options.targets)
    if config.importing is None:
        config = replace(config, importing=importing)
    return Project(options.targets, config)


def load_tools(project: Project, *, with_neighbours: bool = False) -> Inventory:
    """Load the tools, and report the files that could not be read."""
    inventory = project.load(with_neighbours=with_neighbours)
    say_unreadable(inventory.unreadable)
    if inventory.raised:
        say("note: a Toolset refused its tools while its module was imported, so that module was not read further.")
    return inventory


def require_one_set(inventory: Inventory, otherwise: str = "") -> None:
    if len(inventory.sets) > 1:
        names = ", ".join(group.name for group in inventory.sets)
        raise UsageError(f"the tools are in {len(inventory.sets)} sets: {names}. Pick one with --set NAME{otherwise}.")


def require_fit(project: Project, inventory: Inventory, providers: Sequence[str]) -> None:
    """Raise unless the tools are fit to send, after reporting everything that is wrong."""
    fitness = project.fitness(inventory, providers)
    if fitness.refusal:
        write_findings(fitness.errors, "text", sys.stderr)
        raise fitness.refusal
    write_findings(fitness.warnings, "text", sys.stderr)
    if fitness.errors:
        raise DefinitionError(fitness.errors)
    inventory.require_some_tool()
