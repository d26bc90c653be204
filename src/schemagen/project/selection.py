"""The files that a command was asked about, and the rest of their project."""

import os
from collections.abc import Sequence
from pathlib import Path

from schemagen.project.config import Config
from schemagen.project.files import Patterns, Target, files_of, resolve_target
from schemagen.readers.source.modules import module_at, project_root


class Selection:
    """Resolves targets to files.

    Attributes:
        files: What the targets stand for.
        named_files: The files that were named one by one.
        attributes: The names after `:`, by file.
        context: The project's other files. Their tools and mounts decide the sets, so that checking some files
            gives the findings that checking all would give for them.
        set_files: The files of each configured set.
        root: The project's folder, for files that lie in none.
    """

    def __init__(self, targets: Sequence[str], config: Config) -> None:
        self._exclude = Patterns(config.root, config.exclude)
        self.set_files = {
            name: set(
                self._files(self._resolve(own.paths, config.root), Patterns(config.root, config.exclude + own.exclude))
            )
            for name, own in config.sets.items()
        }
        configured = self._resolve(config.paths, config.root)
        in_sets = sorted(file for files in self.set_files.values() for file in files)
        asked = self._resolve(targets, Path.cwd()) if targets else configured
        if not (targets or configured or config.sets):
            asked = [Target(Path.cwd())]

        self.attributes: dict[Path, list[str]] = {}
        for path, attribute in (target for target in asked if target.attribute):
            self.attributes.setdefault((module_at(path) or path) if path.is_dir() else path, []).append(attribute)
        whole = [target for target in asked if not target.attribute]
        self._whole = {*self._files(whole, self._exclude), *([] if targets else in_sets)}
        self.files = sorted({*self._whole, *self.attributes})
        self.named_files = [*(path for path, _ in whole if not path.is_dir()), *self.attributes]
        self.root = Path(
            os.path.commonpath([path if path.is_dir() else path.parent for path, _ in asked] or [config.root])
        )
        self.context = self._context(configured, in_sets) if targets or self.attributes else []

    def takes_whole(self, file: Path) -> bool:
        return file in self._whole

    def _context(self, configured: list[Target], in_sets: list[Path]) -> list[Path]:
        if targets := [Target(path) for path, attribute in configured if not attribute]:
            project = {*self._files(targets, self._exclude), *in_sets}
        else:
            root = project_root(self.root / "_")
            project = {*in_sets} or set(files_of(root, self._exclude) if root else ())
        return sorted(project.difference(self.files)) if project.intersection(self.files) else []

    @staticmethod
    def _resolve(texts: Sequence[str], base: Path) -> list[Target]:
        return [resolve_target(text, base) for text in texts]

    @staticmethod
    def _files(targets: Sequence[Target], exclude: Patterns) -> list[Path]:
        return [file for path, _ in targets for file in files_of(path, exclude)]
