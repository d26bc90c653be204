"""Exported files: what they should hold, which are out of date, and which may be replaced or removed."""

import argparse
import codecs
import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path

from schemagen._util.text import shown_path
from schemagen.model import UsageError
from schemagen.project.config import Config
from schemagen.project.files import resolve_target
from schemagen.project.inventory import Inventory, ProjectSet
from schemagen.project.project import Project
from schemagen.project.storage import as_file_text, json_or_none, read_bytes, replace_files
from schemagen.providers import NotADefinitionError, checked_definitions, parse_definitions, provider_names
from schemagen.readers.served import as_served

MAX_NAMED_TOOLS = 5


def export_text(group: ProjectSet, provider: str, config: Config, *, is_as_served: bool) -> str:
    """One set's definitions for one provider."""
    specs = list(map(as_served, group.specs)) if is_as_served else group.specs
    return as_file_text(checked_definitions(specs, provider, examples=config.examples, result_note=config.result_note))


class ExportPlan:
    """The files of an export, beside what its folder holds now.

    Attributes:
        contents: What each file should hold.
        outdated: The files that are missing or differ.
        leftovers: The exports of a set or a provider that the project no longer has.
    """

    def __init__(
        self, options: argparse.Namespace, config: Config, own_config: Config, inventory: Inventory, folder: Path
    ) -> None:
        """Raises `UsageError` if a part would replace a fuller export, as `own_config`, without flags, defines it."""
        self._options = options
        self._config = config
        self._own_config = own_config
        self._inventory = inventory
        self._folder = folder
        self._is_own_folder = bool(own_config.out and os.path.realpath(own_config.out) == os.path.realpath(folder))
        # Whether the files that are read may differ from the project's own.
        self._picks_sources = options.targets or options.server is not None or config.exclude != own_config.exclude
        has_set_folders = len(inventory.sets) > 1 or len(config.sets) > 1
        chosen = inventory.narrowed(set_name=options.set, tool_names=options.tool)
        self.contents: dict[Path, bytes] = {}
        for group, provider in product(chosen.sets, config.providers):
            path = folder / (group.name if has_set_folders else "") / f"{provider}.json"
            self.contents[path] = export_text(group, provider, config, is_as_served=options.as_served).encode()
        self.outdated = [path for path, content in self.contents.items() if _normal_content(path) != content]
        for path in self.outdated:
            self._require_nothing_lost(path)

        others = [path for path in self._exports() if path not in self.contents and not self._is_source(path)]
        self.leftovers = others if others and not chosen.is_narrowed and self._reads_all else []
        is_beside_sets = self._is_own_folder and not has_set_folders and any(path.parent != folder for path in others)
        if self.outdated and is_beside_sets and not self._reads_all:
            raise _refusal_of_part(f"{shown_path(folder)} holds the exports of several sets")

    def is_surely_ours(self, leftover: Path) -> bool:
        """False in a folder that is no set's today, where it could as well be someone's copy."""
        set_names = {*self._config.sets, *(group.name for group in self._inventory.sets)}
        return leftover.parent == self._folder or leftover.parent.name in set_names

    def write(self) -> None:
        """Replace the outdated files, and remove the leftovers that are surely ours."""
        for path in self.outdated:
            # An export is a list, so this is other JSON under its name, such as an MCP client's `mcp.json`.
            content = _normal_content(path)
            if content.rstrip().endswith(b"}") or (json_or_none(content) and not _tool_names_in(content)):
                problem = f"{shown_path(path)} is not an export, so nothing was written"
                raise UsageError(f"{problem}. Move it away, or give another folder with --out.")
        replace_files({path: self.contents[path] for path in self.outdated})
        for path in filter(self.is_surely_ours, self.leftovers):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise UsageError(f"{shown_path(path)}: cannot remove it: {error.strerror}. Check the folder.") from None
            with contextlib.suppress(OSError):  # It goes only if it is empty.
                path.parent.rmdir()

    def _is_source(self, path: Path) -> bool:
        return Path(os.path.realpath(path)) in self._inventory.files

    def _require_nothing_lost(self, path: Path) -> None:
        """Raise if a file is the one being read, or would lose a tool only because this run was not asked for it."""
        if self._is_source(path):
            raise UsageError(f"{shown_path(path)} is the file being converted. Give another folder with --out.")
        if not (self._options.tool or self._picks_sources):
            return
        dropped = _tool_names_in(_normal_content(path)) - _tool_names_in(self.contents[path])
        lost = dropped & _names_in(self._inventory)
        if dropped and not self._reads_all:
            lost |= self._left_out_by_targets(dropped)
        if lost:
            more = ", others" if len(lost) > MAX_NAMED_TOOLS else ""
            raise _refusal_of_part(f"{shown_path(path)} also holds {', '.join(sorted(lost)[:MAX_NAMED_TOOLS])}{more}")

    def _left_out_by_targets(self, dropped: set[str]) -> set[str]:
        if self._is_own_folder:  # Source does not show every tool's name, so any of them may still be there.
            return dropped
        variables = (resolve_target(target, Path.cwd()).attribute for target in self._options.targets)
        if self._options.server is not None or any(variables):
            return set()  # Given a folder of its own, a toolset or server says itself which tools it has.
        return dropped & _names_in(self._whole_project())

    def _whole_project(self) -> Inventory:
        """The project's own tools, from source, so that nothing runs that was not asked for."""
        return Project([], replace(self._own_config, importing=False, cache=False)).load()

    @cached_property
    def _reads_all(self) -> bool:
        """Whether the run leaves out none of the tools that belong in the folder, nor anything that may be one."""
        if not (self._picks_sources and self._is_own_folder):
            return not self._picks_sources
        whole = self._whole_project()
        files = {Path(cause.file) for cause in (*whole.unfollowed, *whole.unread_tools)}
        files |= {file.path for file in whole.unreadable} | {tool.file for tool in whole.tools}
        read_files = {*self._inventory.files, *(tool.file for tool in self._inventory.tools)}
        return _names_in(whole) <= _names_in(self._inventory) and files <= read_files

    def _exports(self) -> Iterator[Path]:
        """The files in the folder and its subfolders that have the name of an export, and its very layout."""
        providers: Sequence[str] = self._config.providers
        # A file for another provider is left over only where the config, and not a flag, lists the providers.
        if self._is_own_folder and providers == self._own_config.providers:
            providers = provider_names()
        subfolders = [path for path in sorted(self._folder.glob("*/")) if not path.is_symlink()]
        for folder, provider in product([self._folder, *subfolders], providers):
            path = folder / f"{provider}.json"
            content = _normal_content(path) if path.is_file() and not path.is_symlink() else b""
            if _tool_names_in(content) and as_file_text(json_or_none(content)).encode() == content:
                yield path


def _refusal_of_part(problem: str) -> UsageError:
    return UsageError(
        f"{problem}, and this run covers only some of the tools, so nothing was done.",
        "Export all the tools, give another folder with --out, or name one --provider without --out to print these.",
    )


def _names_in(inventory: Inventory) -> set[str]:
    return {tool.key.name for tool in inventory.tools}


def _normal_content(path: Path) -> bytes:
    """A file's bytes, less a checkout's CRLF line ends and an editor's BOM. A missing file has none."""
    return (read_bytes(path) or b"").removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def _tool_names_in(content: bytes) -> set[str]:
    """The tools of an export; none for any other file."""
    data = json_or_none(content)
    try:
        return {tool.name for tool in parse_definitions(data)} if isinstance(data, list) else set()
    except NotADefinitionError:
        return set()
