"""A project: its config, its files, and the jobs that the commands and `check()` do on its tools."""

import contextlib
import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from schemagen._util.text import shown_path
from schemagen.lint.repeats import fold_repeats
from schemagen.model import Finding
from schemagen.project.baseline import Baseline, CheckResult
from schemagen.project.cache import Cache, digest_of_inputs, environment_digest
from schemagen.project.config import Config, load_config
from schemagen.project.inventory import Inventory
from schemagen.project.selection import Selection, select
from schemagen.readers.server import ServerAddress
from schemagen.source.files import Snapshot
from schemagen.source.modules import ModuleStore

if TYPE_CHECKING:
    from schemagen.project.checking import Checker
    from schemagen.project.source_loader import SourceLoader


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

    def all_findings(self, inventory: Inventory) -> list[Finding]:
        """Apply the rules, less what comments and the config hide."""
        return self.checker(inventory).findings(may_fork=self._may_fork)

    def save_cache(self) -> None:
        """Keep what was worked out for later runs. What comes of unsaved text would be of no use to them."""
        if not self._files.unsaved:
            for cache in self._caches.values():
                cache.save()

    def checker(self, inventory: Inventory) -> "Checker":
        from schemagen.project.checking import Checker  # As slow to import, and as little needed, as the readers.

        return Checker(inventory, self.config)

    def baseline(self) -> Baseline:
        return Baseline(self.config.baseline_file, must_exist=self.config.baseline is not None)

    def _folded(self, findings: list[Finding]) -> CheckResult:
        new, accepted = self.baseline().split(findings)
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

    def _loader_class(self) -> "type[SourceLoader]":
        """The readers are slow to import, and a check of an unchanged project needs none."""
        if self.config.importing:
            from schemagen.project.import_loader import ImportLoader

            return ImportLoader
        from schemagen.project.source_loader import SourceLoader

        return SourceLoader


def check(
    *targets: str | os.PathLike[str], config: str | os.PathLike[str] | None = None, **settings: Any
) -> list[Finding]:
    """Find what is missing or wrong in a project's tools, as `schemagen check` does. It prints nothing.

    The project's config, ignore comments and baseline apply. No user code runs unless `import_` is true.

    Args:
        targets: Files, folders, modules or `module:attribute`. By default the config's paths, else the current folder.
        config: The `pyproject.toml` to read, if not the nearest one.
        settings: The config's keys, with underscores, and `import_` for `import`. They override the config's.

    Raises:
        ValueError: A setting or target is wrong, a file cannot be read, or there is no tool.
    """
    for target in targets:
        if not isinstance(target, str | os.PathLike):
            raise TypeError(f'check takes paths and module names, such as "shop.tools", not {target!r:.60}')
    texts = [os.fspath(target) for target in targets]
    config_file = None if config is None else Path(config)
    given = {name.removesuffix("_"): value for name, value in settings.items() if value is not None}
    project = Project(texts, load_config(given, config_file, texts, label="{}"))
    result = project.unchanged_check()
    if result is None:
        inventory = project.load(with_neighbours=True)
        inventory.require_readable()
        result = project.check(inventory)
        project.save_cache()
        if not (result.findings or inventory.has_other_tools):
            inventory.require_some_tool()
    return [replace(finding, file=shown_path(finding.file)) for finding in result.findings]
