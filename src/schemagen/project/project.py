"""A project: its config, its files, and the jobs that the commands and `check()` do on its tools."""

import contextlib
import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from schemagen._util.paths import shown_path
from schemagen._util.text import count
from schemagen.lint.repeats import fold_repeats
from schemagen.lint.rules.unread import gap_problem, gaps_by_parameter, unfollowed_problem
from schemagen.model import Finding, in_reading_order
from schemagen.model.problems import ToolProblem
from schemagen.project.baseline import Baseline
from schemagen.project.cache import Cache, digest_of_inputs, environment_digest
from schemagen.project.config import Config, any_sends_outputs
from schemagen.project.errors import UsageError
from schemagen.project.inventory import Inventory
from schemagen.project.selection import Selection, select
from schemagen.readers.server import ServerAddress
from schemagen.source.files import Snapshot
from schemagen.source.modules import ModuleStore

if TYPE_CHECKING:
    from schemagen.project.checking import Checker
    from schemagen.project.source_loader import SourceLoader


class CheckResult(NamedTuple):
    """The findings that are not in the baseline, and the number that are."""

    findings: list[Finding]
    accepted: int


class ExportCheck(NamedTuple):
    """Whether tools can be sent as they were read."""

    errors: list[Finding]
    """What is wrong with their definitions."""
    warnings: list[Finding]
    """What may be tools, and will be missing."""
    refusal: UsageError | None
    """Why they were not read whole."""


class Project:
    """The tools that some targets stand for. It may live for one command, or for as long as an editor is open."""

    def __init__(
        self,
        targets: Sequence[str],
        config: Config,
        *,
        server: ServerAddress | None = None,
        may_fork: bool = False,
        is_exact: bool = False,
    ) -> None:
        """Nothing is read yet.

        Args:
            targets: Files, folders, modules, `module:attribute` and JSON files. None means the config's paths.
            config: With `importing`, the user's modules are run.
            server: The command or URL of an MCP server whose tools are wanted too.
            may_fork: Whether a second process may share much work.
            is_exact: Whether the tools will be sent to a model. Changes to a value are then sought in the whole
                project, nothing is cached, and the tools keep their Python types.
        """
        self.config = config
        self._targets = targets
        self._server = server
        self._may_fork = may_fork and not (config.importing or is_exact)
        self._is_exact = is_exact
        self._files = Snapshot()
        self._store = ModuleStore(self._files)
        uses_cache = config.cache and not (config.importing or is_exact) and server is None
        self._cache_folder = config.cache_folder if uses_cache else None
        self._caches: dict[str, Cache] = {}
        self._environment = environment_digest()

    @cached_property
    def selection(self) -> Selection:
        """The files that the targets stand for."""
        return select(self._targets, self.config, unsaved=list(map(Path, self._files.unsaved)), server=self._server)

    def set_unsaved(self, path: Path, content: bytes | None) -> None:
        """Let this content stand for a file in later loads. None goes back to the saved file."""
        self._files.lay_over(os.path.realpath(path), content)

    def content_of(self, path: Path) -> bytes:
        """A file's bytes, as the last load saw them. Raises `OSError`."""
        return self._files.read(os.path.realpath(path))

    def refresh(self) -> None:
        """Look at the disk again in the next load. Until then, a project sees files as it first saw them."""
        self._files.refresh()
        self._store = ModuleStore(self._files)  # A first load leaves many syntax trees that no edit needs.
        vars(self).pop("selection", None)
        if (environment := environment_digest()) != self._environment:
            self._environment, self._caches = environment, {}

    def load(self, *, with_neighbours: bool = False, focus: Collection[Path] | None = None) -> Inventory:
        """Find and read the tools.

        Args:
            with_neighbours: Whether to add the rest of their sets, for the rules that compare tools.
            focus: The only files whose tools are wanted.
        """
        if self._is_exact:
            self._caches.clear()
        loader = self._loader_class()(
            self.selection, self.config, self._store, self._cache_of, may_fork=self._may_fork, is_exact=self._is_exact
        )
        with contextlib.closing(loader.worker):
            inventory = loader.load(with_neighbours=with_neighbours, focus=focus)
        if with_neighbours and focus is None and not self.selection.json_files:
            inventory.dependencies = loader.index.dependencies
        return inventory

    def check(self, inventory: Inventory) -> CheckResult:
        """Apply the rules, less what comments, the config and the baseline hide."""
        findings = self.all_findings(inventory)
        if inventory.dependencies and inventory.tools and inventory.is_whole and not inventory.is_narrowed:
            self._last_check().put(str(self.config.root), self._check_inputs(), findings, inventory.dependencies)
        return self._folded(findings)

    def unchanged_check(self) -> CheckResult | None:
        """What `check` would give for all the tools, if nothing has changed since it last did. It loads none."""
        known = self._last_check().get(str(self.config.root), self._check_inputs()) if self._cache_folder else None
        return self._folded(known[0]) if known else None

    def check_unfolded(self, inventory: Inventory) -> CheckResult:
        """As `check`, but with a finding at each tool that a cause keeps from being read, which an editor needs."""
        return CheckResult(*self._baseline().split(self.all_findings(inventory)))

    def all_findings(self, inventory: Inventory) -> list[Finding]:
        """Apply the rules, less what comments and the config hide."""
        return self._checker(inventory).findings(may_fork=self._may_fork)

    def unread_tool_findings(self, inventory: Inventory) -> list[Finding]:
        """The warnings about what may be tools and could not be read."""
        return self._checker(inventory).unread_tool_findings()

    def export_check(
        self, inventory: Inventory, providers: Sequence[str], *, allow_conditional: bool = False
    ) -> ExportCheck:
        """Judge whether the tools can be exported, served or evaluated for these providers.

        Source cannot tell whether a tool that is registered under a condition is there, so only with
        `allow_conditional` is one let through.
        """
        checker = self._checker(inventory)
        waivable, firm = checker.errors(providers)
        errors = in_reading_order([*self._baseline().split(waivable)[0], *firm])
        if inventory.unreadable:
            refusal = UsageError(f"{count(len(inventory.unreadable), 'file')} could not be read, so nothing was done.")
            return ExportCheck(errors, [], refusal)

        unresolved = _unresolved_findings(inventory, providers)
        if not (inventory.is_imported or allow_conditional):
            unresolved += _conditional_findings(inventory)
        unfollowed = checker.visible(
            unfollowed_problem(cause).finding("unresolved", "warning") for cause in inventory.unfollowed
        )
        if unresolved or (unfollowed and not inventory.is_imported):
            return ExportCheck(errors, [], _refusal([*unresolved, *unfollowed], is_imported=inventory.is_imported))
        return ExportCheck(errors, checker.unread_tool_findings(), None)

    def save_cache(self) -> None:
        """Keep what was worked out for later runs. What comes of unsaved text would be of no use to them."""
        if not self._files.unsaved:
            for cache in self._caches.values():
                cache.save()

    def from_source(self) -> "Project":
        """The same targets, read without importing and with a fresh look at the disk."""
        return Project(self._targets, replace(self.config, importing=False))

    def _baseline(self) -> Baseline:
        return Baseline(self.config.baseline_file, must_exist=self.config.baseline is not None)

    def _folded(self, findings: list[Finding]) -> CheckResult:
        new, accepted = self._baseline().split(findings)
        return CheckResult(fold_repeats(new), accepted)

    def _last_check(self) -> Cache:
        return self._cache_of("check", list[Finding])

    def _check_inputs(self) -> str:
        """All that a check is given. Messages have paths from the current folder."""
        config, selection = self.config, self.selection
        sets = {name: sorted(map(str, files)) for name, files in selection.set_files.items()}
        files = [list(map(str, paths)) for paths in (selection.files, selection.context, selection.json_files)]
        sections = config.sections.headings, sorted(config.sections.required_parts)
        settings = vars(config) | {"sections": sections, "output_format": None}
        return digest_of_inputs(Path.cwd(), self._targets, settings, files, sets)

    def _cache_of(self, name: str, kind: Any) -> Cache:
        if name not in self._caches:
            self._caches[name] = Cache(name, kind, self._files, self._cache_folder, self._environment)
        return self._caches[name]

    def _checker(self, inventory: Inventory) -> "Checker":
        from schemagen.project.checking import Checker  # As slow to import, and as little needed, as the readers.

        return Checker(inventory, self.config)

    def _loader_class(self) -> "type[SourceLoader]":
        """The readers are slow to import, and a check of an unchanged project needs none."""
        if self.config.importing:
            from schemagen.project.import_loader import ImportLoader

            return ImportLoader
        from schemagen.project.source_loader import SourceLoader

        return SourceLoader


def _unresolved_findings(inventory: Inventory, providers: Sequence[str]) -> list[Finding]:
    """The first unread part of each tool that has one."""
    with_output = any_sends_outputs(providers)
    findings = []
    for tool in inventory.tools:
        if unread := gaps_by_parameter(tool.spec, with_output=with_output):
            findings.append(gap_problem(tool.spec, *unread[0]).finding("unresolved", "warning"))
    return findings


def _conditional_findings(inventory: Inventory) -> list[Finding]:
    specs = [tool.spec for tool in inventory.tools if tool.spec.origin.is_conditional]
    message = "is registered only under a condition, or may be renamed at run time"
    return [ToolProblem(spec, message, hint="").finding("unresolved", "warning") for spec in specs]


def _refusal(findings: Sequence[Finding], *, is_imported: bool) -> UsageError:
    lines = [f"{shown_path(item.file)}:{item.line}:{item.column}: {item.message}." for item in findings]
    if is_imported:
        return UsageError(
            *lines, "Its value exists only inside a call. Name a Toolset, as module:attribute, with --import."
        )
    return UsageError(*lines, "Use --import to read it by running the module.")
