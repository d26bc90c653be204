"""The projects that an editor's open files belong to, and what `check` would find in those files."""

import contextlib
import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from schemagen.model import Finding, Span, UsageError
from schemagen.project.config import Config, load_config
from schemagen.project.inventory import ProjectTool
from schemagen.project.project import Project
from schemagen.source.layout import project_root


class FileReport(NamedTuple):
    """What is known of one open file."""

    config: Config | None = None
    findings: Sequence[Finding] = ()
    tools: Sequence[ProjectTool] = ()
    obstacle: tuple[str, Span] | None = None
    """Why it was not checked, such as a fault in its syntax or in the config, and where to say so."""


class _Scope(NamedTuple):
    """What one `Project` covers: a whole project, or one file that is in none or is not yet saved."""

    root: Path
    only_file: Path | None


class Workspace:
    """Keeps a `Project` for as long as one of its files is open, so that an edit costs only what it affects."""

    def __init__(self) -> None:
        self.folders: Sequence[Path] = ()
        """The editor's own folders, which stand for the project of a file that has no other."""
        self._contents: dict[Path, bytes] = {}
        self._scopes: dict[Path, _Scope] = {}
        self._projects: dict[_Scope, Project] = {}

    def set_content(self, path: Path, content: bytes | None) -> None:
        """Take an open file's text. None means that it was closed."""
        if content is None:
            self._contents.pop(path, None)
            self._scopes.pop(path, None)
        else:
            self._contents[path] = content
        for project in self._projects.values():
            project.set_unsaved(path, content)

    def refresh(self) -> None:
        """Look at the disk and the config again in the next check."""
        self._scopes.clear()
        for project in self._projects.values():
            project.refresh()

    def check(self) -> dict[Path, FileReport]:
        """Check every open file."""
        reports = {}
        for path in self._contents.keys() - self._scopes.keys():
            try:
                self._scopes[path] = self._open_scope(path)
            except UsageError as error:
                reports[path] = FileReport(obstacle=(str(error), Span.at(1)))
        paths_by_scope: dict[_Scope, list[Path]] = {}
        for path, scope in self._scopes.items():
            paths_by_scope.setdefault(scope, []).append(path)
        self._projects = {scope: self._projects[scope] for scope in paths_by_scope}
        for scope, paths in paths_by_scope.items():
            try:
                reports |= _reports(self._projects[scope], paths)
            except UsageError as error:
                reports |= dict.fromkeys(paths, FileReport(obstacle=(str(error), Span.at(1))))
        return reports

    def _open_scope(self, path: Path) -> _Scope:
        """Find a file's project, and make its `Project` unless one with today's config is there."""
        with contextlib.chdir(next(parent for parent in path.parents if parent.is_dir())):
            config = replace(load_config({}), importing=False)  # As `check` would find it in the file's folder.
        root = self._root_of(path, config)
        scope = _Scope(root or path.parent, only_file=None if root and os.path.lexists(path) else path)
        # Without a root, the folder may be a whole home, so it is neither searched nor written to.
        config = replace(config, root=scope.root, cache=config.cache and root is not None)
        if not (config.paths or config.sets or scope.only_file):
            config = replace(config, paths=(".",))
        if scope not in self._projects or self._projects[scope].config != config:
            self._projects[scope] = self._new_project(scope, config)
        return scope

    def _root_of(self, path: Path, config: Config) -> Path | None:
        """The folder of the config, else of the project, else the editor's innermost that holds the file."""
        if (config.root / "pyproject.toml").is_file():
            return config.root
        holders = [folder for folder in self.folders if path.is_relative_to(folder)]
        return project_root(path.parent) or max(holders, default=None)

    def _new_project(self, scope: _Scope, config: Config) -> Project:
        project = Project([str(scope.only_file)] if scope.only_file else [], config)
        if not scope.only_file:
            # Only facts about saved files are stored, so the next start is made quick before any text is laid over.
            project.load()
            project.save_cache()
        for path, content in self._contents.items():
            project.set_unsaved(path, content)
        return project


def _reports(project: Project, paths: Collection[Path]) -> dict[Path, FileReport]:
    inventory = project.load(with_neighbours=True, focus=frozenset(paths))
    # Unfolded, since an editor needs a finding at each tool that a cause keeps from being read.
    findings = project.baseline().split(project.all_findings(inventory)).findings
    obstacles = {file.path: (file.reason, Span.at(file.line, file.column, length=1)) for file in inventory.unreadable}
    reports = {}
    for path in paths:
        file = str(path)
        tools = [tool for tool in inventory.tools if tool.key.file == file]
        own_findings = [finding for finding in findings if finding.file == file]
        reports[path] = FileReport(project.config, own_findings, tools, obstacles.get(path))
    return reports
