"""Exported files: what they should hold, which are out of date, and which may be replaced or removed."""

import codecs
import contextlib
import json
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from schemagen._util.paths import shown_path
from schemagen.project.config import Config
from schemagen.project.errors import UsageError
from schemagen.project.files import resolve_target
from schemagen.project.inventory import Inventory, ProjectSet
from schemagen.project.project import Project
from schemagen.project.storage import as_file_text, read_bytes, replace_files
from schemagen.providers import NotADefinitionError, checked_definitions, parse_definitions, provider_names
from schemagen.readers.served import as_served

MAX_NAMED_TOOLS = 5


@dataclass(frozen=True)
class ExportRequest:
    """What an export was asked for.

    Attributes:
        config: The settings, with the command's flags laid over them.
        own_config: The project's own settings, which say what its full export is.
        targets: The targets that were named, as written.
        has_server: Whether a running server was named.
        set_name: The one set that is wanted.
        tool_names: The only tools that are wanted.
        names_folder: Whether the command itself names the folder.
        is_check: Whether files are only to be compared.
        is_as_served: Whether the text is wanted as each tool's framework passes it on.
    """

    config: Config
    own_config: Config
    targets: Sequence[str] = ()
    has_server: bool = False
    set_name: str | None = None
    tool_names: Sequence[str] = ()
    names_folder: bool = False
    is_check: bool = False
    is_as_served: bool = False

    @property
    def picks_sources(self) -> bool:
        """Whether the files that are read may differ from the project's own."""
        return bool(self.targets) or self.has_server or self.config.exclude != self.own_config.exclude

    def text_of(self, group: ProjectSet, provider: str) -> str:
        """One set's definitions for one provider."""
        specs = list(map(as_served, group.specs)) if self.is_as_served else group.specs
        config = self.config
        return as_file_text(
            checked_definitions(specs, provider, examples=config.examples, result_note=config.result_note)
        )

    def folder(self) -> Path | None:
        """The folder to write to; None means that the export is printed."""
        config = self.config
        if not config.providers:
            choices = ", ".join([*provider_names(), "all"])
            raise UsageError(f"name a provider with --provider, or `providers` in the config. Choose from: {choices}.")
        remedy = "give --out DIR, or `out` in the config."
        if config.out is None and self.is_check:
            raise UsageError(f"--check needs the folder of exported files: {remedy}")
        if config.out is None and len(config.providers) > 1:
            raise UsageError(f"several providers need a folder: {remedy}")
        can_print = len(config.providers) == 1 and not self.is_check and not self.names_folder
        if can_print and (self.targets or self.has_server or self.tool_names or self.is_as_served):
            return None
        return config.out


class Leftover(NamedTuple):
    """An export of a set or provider that the project no longer has."""

    path: Path
    is_surely_ours: bool
    """False in a folder that is no set's today, where it could as well be someone's copy."""


@dataclass(frozen=True)
class ExportPlan:
    """The files of an export, beside what its folder holds now."""

    folder: Path
    contents: Mapping[Path, bytes]
    outdated: list[Path]
    """The files that are missing or differ."""
    leftovers: list[Leftover]

    def write(self) -> None:
        """Replace the outdated files, and remove the leftovers that are surely ours."""
        for path in self.outdated:
            _require_replaceable(path)
        replace_files({path: self.contents[path] for path in self.outdated})
        for leftover in self.leftovers:
            if leftover.is_surely_ours:
                self._remove(leftover.path)

    def _remove(self, path: Path) -> None:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise UsageError(f"{shown_path(path)}: cannot remove it: {error.strerror}. Check the folder.") from None
        if path.parent != self.folder:
            with contextlib.suppress(OSError):  # It goes only if it is empty.
                path.parent.rmdir()


def plan_export(request: ExportRequest, inventory: Inventory, folder: Path) -> ExportPlan:
    """Work out an export of the loaded tools. Raises `UsageError` if a part would replace a fuller export."""
    return _Planner(request, inventory, folder).plan()


class _Planner:
    def __init__(self, request: ExportRequest, inventory: Inventory, folder: Path) -> None:
        self._request = request
        self._inventory = inventory
        self._folder = folder
        self._has_set_folders = len(inventory.sets) > 1 or len(request.config.sets) > 1
        own_folder = request.own_config.out
        self._is_own_folder = own_folder is not None and os.path.realpath(own_folder) == os.path.realpath(folder)

    def plan(self) -> ExportPlan:
        request = self._request
        contents = {}
        for group in self._inventory.narrowed(set_name=request.set_name, tool_names=request.tool_names).sets:
            for provider in request.config.providers:
                contents[self._path_of(group, provider)] = request.text_of(group, provider).encode()
        outdated = [path for path, content in contents.items() if _normal_content(path) != content]
        for path in outdated:
            if self._is_source(path):
                raise UsageError(f"{shown_path(path)} is the file being converted. Give another folder with --out.")
            self._require_nothing_lost(path, _tool_names_in(contents[path]))

        others = [path for path in self._other_exports() if path not in contents and not self._is_source(path)]
        if others and self._is_full_export():
            return ExportPlan(self._folder, contents, outdated, list(map(self._leftover, others)))
        if outdated and self._is_own_folder and not self._has_set_folders:
            self._require_same_layout(others)
        return ExportPlan(self._folder, contents, outdated, leftovers=[])

    def _is_source(self, path: Path) -> bool:
        return Path(os.path.realpath(path)) in self._inventory.files

    def _path_of(self, group: ProjectSet, provider: str) -> Path:
        if self._has_set_folders:
            return self._folder / group.name / f"{provider}.json"
        return self._folder / f"{provider}.json"

    def _require_nothing_lost(self, path: Path, new_names: set[str]) -> None:
        """Raise if a file would lose a tool only because this run was not asked for it."""
        request = self._request
        if not (request.tool_names or request.picks_sources):
            return
        dropped = _tool_names_in(read_bytes(path)) - new_names
        lost = dropped & _names_in(self._inventory)
        if dropped and request.picks_sources:
            lost |= self._left_out_by_targets(dropped)
        if not lost:
            return
        named = sorted(lost)[:MAX_NAMED_TOOLS]
        if len(lost) > MAX_NAMED_TOOLS:
            named.append("others")
        raise _refusal_of_part(f"{shown_path(path)} also holds {', '.join(named)}")

    def _left_out_by_targets(self, dropped: set[str]) -> set[str]:
        if self._is_own_folder:
            # Source does not show every tool's name, so only a run that covers the project can tell that one is gone.
            if self._covers_project:
                return set()
            return dropped
        request = self._request
        names_toolset = any(resolve_target(target, Path.cwd()).attribute for target in request.targets)
        if names_toolset or request.has_server:
            return set()  # Given a folder of its own, a toolset or server says itself which tools it has.
        return dropped & _names_in(self._whole_project)

    def _require_same_layout(self, others: Collection[Path]) -> None:
        """Raise if a part would be written beside the folders of the full export's sets."""
        in_set_folders = [path for path in others if path.parent != self._folder]
        if in_set_folders and self._request.picks_sources and not self._covers_project:
            raise _refusal_of_part(f"{shown_path(self._folder)} holds the exports of several sets")

    def _is_full_export(self) -> bool:
        request = self._request
        if request.tool_names or request.set_name is not None:
            return False
        return not request.picks_sources or (self._is_own_folder and self._covers_project)

    @cached_property
    def _whole_project(self) -> Inventory:
        """The project's own tools, from source, so that nothing runs that was not asked for."""
        return Project([], replace(self._request.own_config, importing=False, cache=False)).load()

    @cached_property
    def _covers_project(self) -> bool:
        """Whether the targets leave out none of the project's tools, nor anything that may be one."""
        whole = self._whole_project
        doubtful_files = {Path(cause.file) for cause in (*whole.unfollowed, *whole.unread_tools)}
        doubtful_files |= {file.path for file in whole.unreadable}
        read_files = {*self._inventory.files, *(tool.file for tool in self._inventory.tools)}
        return (
            _names_in(whole) <= _names_in(self._inventory)
            and {tool.file for tool in whole.tools} <= read_files
            and doubtful_files <= read_files
        )

    def _other_exports(self) -> Iterator[Path]:
        """The files in the folder and its subfolders that have the name and the very form of an export."""
        request = self._request
        providers: Sequence[str] = request.config.providers
        # A file for another provider is left over only where the config, and not a flag, lists the providers.
        if self._is_own_folder and request.config.providers == request.own_config.providers:
            providers = provider_names()
        subfolders = [path for path in sorted(self._folder.glob("*/")) if not path.is_symlink()]
        for folder in (self._folder, *subfolders):
            paths = [folder / f"{provider}.json" for provider in providers]
            yield from filter(_has_our_form, paths)

    def _leftover(self, path: Path) -> Leftover:
        set_names = {*self._request.config.sets, *(group.name for group in self._inventory.sets)}
        return Leftover(path, is_surely_ours=path.parent == self._folder or path.parent.name in set_names)


def _refusal_of_part(problem: str) -> UsageError:
    return UsageError(
        f"{problem}, and this run covers only some of the tools, so nothing was done.",
        "Export all the tools, give another folder with --out, or name one --provider without --out to print these.",
    )


def _names_in(inventory: Inventory) -> set[str]:
    return {tool.key.name for tool in inventory.tools}


def _normal_content(path: Path) -> bytes | None:
    """A file's bytes, less a checkout's CRLF line ends and an editor's BOM; None if it is missing."""
    content = read_bytes(path)
    if content is None:
        return None
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def _json_in(content: bytes | None) -> Any:
    """The data in a file; None if it is missing or is not JSON."""
    try:
        return json.loads(content or b"")
    except (ValueError, RecursionError):
        return None


def _tool_names_in(content: bytes | None) -> set[str]:
    try:
        return {tool.name for tool in parse_definitions(_json_in(content))}
    except NotADefinitionError:
        return set()


def _has_our_form(path: Path) -> bool:
    """Whether a file is a list of tools, laid out byte for byte as `export` would."""
    if os.path.islink(path) or not os.path.isfile(path):  # noqa: PTH113, PTH114
        return False
    content = _normal_content(path)
    data = _json_in(content)
    return isinstance(data, list) and bool(_tool_names_in(content)) and as_file_text(data).encode() == content


def _require_replaceable(path: Path) -> None:
    """Raise for other JSON under an export's name, such as an MCP client's `mcp.json`. A broken export may go."""
    if _is_other_json(_normal_content(path) or b""):
        problem = f"{shown_path(path)} is not an export, so nothing was written"
        raise UsageError(f"{problem}. Move it away, or give another folder with --out.")


def _is_other_json(content: bytes) -> bool:
    data = _json_in(content)
    if data is None:  # Settings files often have comments. An export is a list, so it never ends in a brace.
        return content.rstrip().endswith(b"}")
    if isinstance(data, list) and _tool_names_in(content):
        return False
    return bool(data)
