"""A project: its config, its files, and the jobs that the commands and `check()` do on its tools."""

import contextlib
import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from schemagen._util.paths import shown_path
from schemagen._util.text import count
from schemagen.lint.repeats import fold_repeats
from schemagen.lint.rules.unread import gap_problem, gaps_by_parameter, unfollowed_problem
from schemagen.model import Finding, in_reading_order
from schemagen.model.problems import ToolProblem
from schemagen.project.baseline import Baseline
from schemagen.project.cache import Cache
from schemagen.project.checking import Checker
from schemagen.project.config import Config, any_sends_outputs
from schemagen.project.errors import UsageError
from schemagen.project.inventory import Inventory
from schemagen.project.selection import Selection, select
from schemagen.project.source_loader import SourceLoader
from schemagen.project.sources import Sources
from schemagen.source.files import Snapshot
from schemagen.source.modules import ModuleStore


class CheckResult(NamedTuple):
    """The findings that are not in the baseline, and the number that are."""

    findings: list[Finding]
    accepted: int


class Fitness(NamedTuple):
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
        server: str | None = None,
        may_fork: bool = False,
        needs_types: bool = False,
    ) -> None:
        """Nothing is read yet.

        Args:
            targets: Files, folders, modules, `module:attribute` and JSON files. None means the config's paths.
            config: With `importing`, the user's modules are run.
            server: The command or URL of an MCP server whose tools are wanted too.
            may_fork: Whether a second process may share much work.
            needs_types: Whether the tools' Python types are wanted beside their specs.
        """
        self.config = config
        self._targets = targets
        self._server = server
        self._may_fork = may_fork and not config.importing
        self._needs_types = needs_types
        self._files = Snapshot()
        self._store = ModuleStore(self._files)
        self._selection: Selection | None = None
        uses_cache = config.cache and not config.importing and server is None
        self._cache = Cache(self._files, config.cache_folder, is_enabled=uses_cache)

    def set_unsaved(self, path: Path, content: bytes | None) -> None:
        """Let this content stand for a file in later loads. None goes back to the saved file."""
        self._files.lay_over(os.path.realpath(path), content)

    def content_of(self, path: Path) -> bytes:
        """A file's bytes, as the last load saw them. Raises `OSError`."""
        return self._files.read(os.path.realpath(path))

    def refresh(self) -> None:
        """Look at the disk again in the next load. Until then, a project sees files as it first saw them."""
        self._files.refresh()
        self._selection = None

    def load(self, *, with_neighbours: bool = False, focus: Collection[Path] | None = None) -> Inventory:
        """Find and read the tools.

        Args:
            with_neighbours: Whether to add the rest of their sets, for the rules that compare tools.
            focus: The files whose findings are wanted. Sets that have no tool in them may be left out, or cut short.
        """
        if self._selection is None:
            self._cache.open()
            unsaved = self._files.unsaved_paths
            self._selection = select(self._targets, self.config, unsaved=unsaved, server=self._server)
        sources = Sources(
            self._selection,
            self.config,
            self._store,
            self._cache,
            may_fork=self._may_fork,
            needs_types=self._needs_types,
        )
        with contextlib.closing(sources):
            loader = self._loader_class()(self._selection, self.config, sources)
            return loader.load(with_neighbours=with_neighbours, focus=focus)

    def check(self, inventory: Inventory) -> CheckResult:
        """Apply the rules, less what comments, the config and the baseline hide."""
        new, accepted = self.check_unfolded(inventory)
        return CheckResult(fold_repeats(new), accepted)

    def check_unfolded(self, inventory: Inventory) -> CheckResult:
        """As `check`, but with a finding at each tool that a cause keeps from being read, which an editor needs."""
        return CheckResult(*self._baseline().split(self.all_findings(inventory)))

    def all_findings(self, inventory: Inventory) -> list[Finding]:
        """Apply the rules, less what comments and the config hide."""
        return Checker(inventory, self.config, self._cache).findings(may_fork=self._may_fork)

    def loose_findings(self, inventory: Inventory) -> list[Finding]:
        """The warnings about what may be tools and could not be read."""
        return Checker(inventory, self.config, self._cache).loose_findings()

    def write_baseline(self, inventory: Inventory) -> CheckResult:
        """Accept today's findings. What is left are the placeholders, which a baseline never takes."""
        findings = self.all_findings(inventory)
        unreadable = {file.path for file in inventory.unreadable}
        baseline = Baseline(self.config.baseline_file, must_exist=False)
        baseline.write(findings, [file for file in inventory.files if file not in unreadable], self.config.active_rules)
        return CheckResult(*baseline.split(findings))

    def fitness(self, inventory: Inventory, providers: Sequence[str], *, allow_conditional: bool = False) -> Fitness:
        """Judge whether the tools can be exported, served or evaluated for these providers.

        Source cannot tell whether a tool that is registered under a condition is there, so only with
        `allow_conditional` is one let through.
        """
        checker = Checker(inventory, self.config, self._cache)
        waivable, firm = checker.errors(providers)
        errors = in_reading_order([*self._baseline().split(waivable)[0], *firm])
        if inventory.unreadable:
            refusal = UsageError(f"{count(len(inventory.unreadable), 'file')} could not be read, so nothing was done.")
            return Fitness(errors, [], refusal)

        unresolved = _unresolved_findings(inventory, providers)
        if not (inventory.is_imported or allow_conditional):
            unresolved += _conditional_findings(inventory)
        unfollowed = checker.visible(
            unfollowed_problem(cause).finding("unresolved", "warning") for cause in inventory.unfollowed
        )
        if unresolved or (unfollowed and not inventory.is_imported):
            return Fitness(errors, [], _refusal([*unresolved, *unfollowed], is_imported=inventory.is_imported))
        return Fitness(errors, checker.loose_findings(), None)

    def save_cache(self) -> None:
        """Keep what was worked out for later runs. Answers about unsaved text would be of no use to them."""
        if not self._files.unsaved_paths:
            self._cache.save()

    def from_source(self) -> "Project":
        """The same targets, read without importing and with a fresh look at the disk."""
        return Project(self._targets, replace(self.config, importing=False))

    def _baseline(self) -> Baseline:
        return Baseline(self.config.baseline_file, must_exist=self.config.baseline is not None)

    def _loader_class(self) -> type[SourceLoader]:
        if not self.config.importing:
            return SourceLoader
        from schemagen.project.import_loader import ImportLoader

        return ImportLoader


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
