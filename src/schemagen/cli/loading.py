"""The flags and first steps that the commands which read tools share."""

import argparse
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from schemagen.cli.formats import write_findings
from schemagen.cli.reporting import say, say_unreadable
from schemagen.model import DefinitionError
from schemagen.project.checking import Checker
from schemagen.project.config import KEYS, Config, load_config
from schemagen.project.errors import UsageError
from schemagen.project.survey import Survey, survey
from schemagen.project.tools import ProjectSet
from schemagen.text import count, did_you_mean


def add_reading_arguments(parser: argparse.ArgumentParser, *, imports_by_default: bool | None) -> None:
    """A flag whose `dest` is a config key overrides that key. `imports_by_default` is None where there is no choice."""
    target_help = "a file, a folder, a module or module:attribute (default: the config's paths, else this folder)"
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=target_help)
    parser.add_argument("--config", type=Path, metavar="FILE", help="the pyproject.toml to read [tool.schemagen] from")
    parser.add_argument("--set", metavar="NAME", help="only this set of tools")
    parser.add_argument("--exclude", action="append", metavar="PATTERN", help="skip files, as in .gitignore")
    parser.add_argument("--require", metavar="PARTS", help="some of summary,use-for,do-not-use,args,examples; or none")
    parser.add_argument("--omit", action="append", metavar="HEADING", help="leave this section out of descriptions")
    if imports_by_default is not None:
        default = "import" if imports_by_default else "read source"
        help_text = f"import the modules that hold tools, or only read their source (default: {default})"
        parser.add_argument("--import", action=argparse.BooleanOptionalAction, help=help_text)


def add_provider_argument(parser: argparse.ArgumentParser, help_text: str) -> None:
    parser.add_argument("--provider", dest="provider", action="append", metavar="NAME", help=help_text)


def add_baseline_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--baseline", metavar="FILE", help="accepted findings (default: schemagen-baseline.json)")


def config_from(options: argparse.Namespace) -> Config:
    given = {name.replace("_", "-"): value for name, value in vars(options).items() if value is not None}
    near = [Path(os.path.realpath(target.partition(":")[0])) for target in options.targets[:1]]
    return load_config({key: value for key, value in given.items() if key in (*KEYS, "provider")}, options.config, near)


def read_tools(
    options: argparse.Namespace, config: Config, *, importing: bool, with_neighbours: bool = False
) -> Survey:
    """`importing` is the command's default. Files that cannot be read are reported here, and stay in the result."""
    importing = importing if config.importing is None else config.importing
    found = survey(options.targets, config, importing=importing, with_neighbours=with_neighbours)
    say_unreadable(found.unreadable)
    if found.raised:
        say("note: a Toolset refused its tools while its module was imported, so that module was not read further.")
    if options.set is not None and not (found.unreadable or found.raised):
        names = [group.name for group in found.sets]
        if options.set not in names:
            raise UsageError(
                f'there is no set "{options.set}".{did_you_mean(options.set, names)} '
                f"The sets are: {', '.join(names) or 'none'}."
            )
    return found


def chosen_sets(found: Survey, options: argparse.Namespace) -> list[ProjectSet]:
    return [group for group in found.sets if options.set in (None, group.name)]


def require_some_tool(found: Survey) -> None:
    if found.tools or found.unreadable or found.raised:
        return
    remedy = "Mark functions with @tool, or name your own decorator under `decorators` in [tool.schemagen]."
    if found.has_other_tools:
        remedy = "The project has some elsewhere: name their folder, or their server as module:attribute."
    raise UsageError(f"no tool was found in {count(len(found.files), 'source file')}. {remedy}")


def only_named(groups: Sequence[ProjectSet], names: Sequence[str] | None) -> list[ProjectSet]:
    """The sets cut down to the tools that `--tool` names."""
    known = {name for group in groups for tool in group.targets for name in (tool.spec.name, tool.own_name)}
    if unknown := [name for name in names or () if name not in known]:
        raise UsageError(
            *(
                f'there is no tool "{name}".{did_you_mean(name, sorted(known))} See `schemagen list`.'
                for name in unknown
            )
        )
    if not names:
        return list(groups)
    picked = (
        (group, [tool for tool in group.targets if {tool.spec.name, tool.own_name} & {*names}]) for group in groups
    )
    return [replace(group, tools=tuple(tools)) for group, tools in picked if tools]


def require_one_set(groups: Sequence[ProjectSet], otherwise: str = "") -> None:
    if len(groups) > 1:
        names = ", ".join(group.name for group in groups)
        raise UsageError(f"the tools are in {len(groups)} sets: {names}. Pick one with --set NAME{otherwise}.")


def require_fit(found: Survey, groups: Sequence[ProjectSet], config: Config, providers: Sequence[str]) -> None:
    """Raise unless these sets are fit to send, after reporting everything that is wrong."""
    checker = Checker(found, config)
    errors = checker.blockers(groups, providers)
    try:
        if found.unreadable:
            raise UsageError(f"{count(len(found.unreadable), 'file')} could not be read, so nothing was done.")
        write_findings(checker.refuse_unread(groups, providers), "text", sys.stderr)
    except UsageError:
        write_findings(errors, "text", sys.stderr)
        raise
    if errors:
        raise DefinitionError(errors)
    require_some_tool(found)
