"""The flags and first steps that the commands which read tools share."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from schemagen._util.text import clip
from schemagen.cli.reporting import say, say_findings, say_unreadable
from schemagen.model import DefinitionError, UsageError
from schemagen.project.config import KEYS, Config, load_config
from schemagen.project.inventory import Inventory
from schemagen.project.project import Project
from schemagen.providers import Tokenizer, estimate, tiktoken_counter
from schemagen.readers.server import parse_address

MAX_REASON_CHARACTERS = 200


def add_reading_arguments(parser: argparse.ArgumentParser, *, imports_by_default: bool | None) -> None:
    """Add the flags that say which tools to read, and how. A flag whose `dest` is a config key overrides that key.

    `imports_by_default` is None for a command that leaves no choice: it must import the tools, or never does.
    """
    target_help = (
        "a file, a folder, a module, module:attribute or a JSON file of definitions "
        "(default: the config's paths, else this folder)"
    )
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
    if imports_by_default is None:
        parser.set_defaults(server=None, header=[])
        return
    default = "import" if imports_by_default else "read source"
    import_help = f"import the modules that hold tools, or only read their source (default: {default})"
    parser.add_argument("--import", action=argparse.BooleanOptionalAction, help=import_help)
    parser.add_argument("--server", metavar="COMMAND_OR_URL", help="read the tools that a running MCP server lists")
    parser.add_argument(
        "--header", action="append", default=[], metavar='"NAME: VALUE"', help="an HTTP header for that server alone"
    )
    parser.add_argument(
        "--server-timeout", type=float, metavar="SECONDS", help="how long that server may take (default: 30)"
    )


def add_provider_argument(parser: argparse.ArgumentParser, help_text: str) -> None:
    parser.add_argument("--provider", action="append", metavar="NAME", help=help_text)


def add_cost_arguments(parser: argparse.ArgumentParser, provider_help: str = "the format whose cost is shown") -> None:
    add_provider_argument(parser, f"{provider_help} (default: the config's first, else openai)")
    parser.add_argument(
        "--tokenizer", metavar="ENCODING", help="count tokens with this tiktoken encoding, such as o200k_base"
    )


def add_baseline_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--baseline", metavar="FILE", help="accepted findings (default: schemagen-baseline.json)")


def open_project(options: argparse.Namespace, *, importing: bool, **settings: Any) -> Project:
    """The project that the flags name. `settings` are config keys that override the user's.

    `importing` says that the command sends the tools somewhere, and so imports unless the user says otherwise.
    """
    try:
        server = parse_address(options.server, options.header)
    except ValueError as error:
        raise UsageError(str(error)) from None
    given = {name.replace("_", "-"): value for name, value in vars(options).items() if value is not None}
    overrides = {key: value for key, value in given.items() if key in (*KEYS, "provider")}
    config = load_config(overrides | settings, options.config, options.targets)
    if config.importing is None:
        config = replace(config, importing=importing)
    return Project(options.targets, config, server=server, may_fork=True, is_exact=importing)


def load_tools(project: Project, *, with_neighbours: bool = False) -> Inventory:
    """Load the tools, and report the files that could not be read."""
    inventory = project.load(with_neighbours=with_neighbours)
    say_unreadable(inventory.unreadable)
    if inventory.raised:
        say("note: a Toolset refused its tools while its module was imported, so that module was not read further.")
    return inventory


def require_some_tool(options: argparse.Namespace, inventory: Inventory) -> None:
    """Raise if `check` has no tool to judge. A commit hook or an editor may well hand over a file without any."""
    if not (inventory.has_other_tools or options.stdin_filename):
        inventory.require_some_tool()


def require_one_set(inventory: Inventory, otherwise: str = "") -> None:
    """Raise if the tools are in several sets. `otherwise` adds another way out to the message."""
    if len(inventory.sets) > 1:
        names = ", ".join(group.name for group in inventory.sets)
        raise UsageError(f"the tools are in {len(inventory.sets)} sets: {names}. Pick one with --set NAME{otherwise}.")


def require_fit(
    project: Project, inventory: Inventory, providers: Sequence[str], *, allow_conditional: bool = False
) -> None:
    """Raise unless the tools are fit to send, after reporting everything that is wrong."""
    checker = project.checker(inventory)
    errors = checker.errors(providers, project.baseline())
    if refusal := checker.refusal(providers, allow_conditional=allow_conditional):
        say_findings(errors)
        raise UsageError(*refusal)
    say_findings(checker.unread_tool_findings())
    if errors:
        raise DefinitionError(errors)
    inventory.require_some_tool()


def tokenizer_of(config: Config) -> Tokenizer:
    """The config's tiktoken encoding, else the estimate."""
    if not config.tokenizer:
        return estimate
    try:
        return tiktoken_counter(config.tokenizer)
    except (ValueError, OSError) as error:
        reason = clip(str(error).partition("\n")[0], MAX_REASON_CHARACTERS)
        problem = f'tiktoken cannot load "{config.tokenizer}" ({reason})'
        raise UsageError(f"{problem}. It downloads an encoding at first use.") from None


def cost_text(tokens: int, provider: str, config: Config) -> str:
    """A cost, with how it was measured."""
    method = f"counted with {config.tokenizer}" if config.tokenizer else "estimated"
    return f"{tokens:,} tokens for {provider} ({method})"
