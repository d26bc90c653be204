"""The files that a command was asked about, and the rest of their project."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from schemagen._util.text import shown_path
from schemagen.model import UsageError
from schemagen.project.config import Config
from schemagen.project.files import Patterns, Target, files_of, resolve_target
from schemagen.project.storage import file_exists
from schemagen.readers.server import ServerAddress
from schemagen.source.layout import module_at, project_root, top_level_packages

_DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonc", ".json5", ".yaml", ".yml", ".toml", ".xml", ".csv")


@dataclass(frozen=True)
class Selection:
    """What the targets stand for.

    Attributes:
        whole_files: The Python files all of whose tools are asked for.
        variables: The names after `:`, by file.
        named_files: The Python files that were named one by one.
        json_files: The files of tool definitions.
        context: The project's other files. Their tools and mounts decide the sets, so that checking some files
            gives the findings that checking all would give for them.
        set_files: The files of each configured set.
        root: The project's folder, for files that lie in none.
        server: The command or URL of an MCP server whose tools are asked for.
    """

    whole_files: frozenset[Path]
    variables: dict[Path, list[str]]
    named_files: list[Path]
    json_files: list[Path]
    context: list[Path]
    set_files: dict[str, set[Path]]
    root: Path
    server: ServerAddress | None

    @cached_property
    def files(self) -> list[Path]:
        """The Python files that are asked about."""
        return sorted({*self.whole_files, *self.variables}, key=str)

    @cached_property
    def packages(self) -> dict[str, Path]:
        """The project's top-level packages, which may import one another wherever they lie."""
        return top_level_packages([*self.files, *self.context])


def select(
    targets: Sequence[str], config: Config, *, unsaved: Sequence[Path] = (), server: ServerAddress | None = None
) -> Selection:
    """Resolve targets, as the user wrote them, to files. The `unsaved` ones may not be on disk yet.

    With neither a target nor a server, the config's paths are taken, else the current folder.
    """
    set_files = {name: _files_of_set(own.paths, own.exclude, config) for name, own in config.sets.items()}
    in_sets = {file for files in set_files.values() for file in files}
    configured = [resolve_target(text, config.root) for text in config.paths]
    paths = {text: Path(os.path.realpath(text)) for text in targets}
    asked = [Target(path) if path in unsaved else resolve_target(text, Path.cwd()) for text, path in paths.items()]
    whole_files: set[Path] = set()
    if not targets and server is None:
        asked = configured if configured or config.sets else [Target(Path.cwd())]
        whole_files |= in_sets

    exclude = Patterns(config.root, config.exclude)
    whole_files |= _files(asked, exclude)
    json_files = sorted(filter(_is_json, whole_files))
    _require_readable_formats(whole_files)
    whole_files.difference_update(json_files)
    variables = _variables(asked)
    folders = [target.path if target.path.is_dir() else target.path.parent for target in asked]
    root = Path(os.path.commonpath(folders)) if folders else config.root
    context: list[Path] = []
    if variables or (targets and whole_files):
        top = project_root(root)
        project_files = _files(configured, exclude) | in_sets or set(files_of(top, exclude) if top else ())
        own_files = {*whole_files, *variables}
        if project_files & own_files or own_files.intersection(unsaved):
            context = sorted(file for file in project_files - own_files if not _is_json(file))
    named_files = [*(target.path for target in asked if target.path in whole_files), *variables]
    return Selection(frozenset(whole_files), variables, named_files, json_files, context, set_files, root, server)


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _require_readable_formats(files: Iterable[Path]) -> None:
    for path in sorted(file for file in files if file.suffix.lower() in _DATA_SUFFIXES):
        if file_exists(path) and not _is_json(path):
            problem = f"{shown_path(path)}: definitions are not read from {path.suffix} files"
            raise UsageError(f"{problem}. Save them as one JSON list, in a .json file.")


def _files(targets: Iterable[Target], exclude: Patterns) -> set[Path]:
    """The files of the targets that name no variable."""
    return {file for target in targets if not target.attribute for file in files_of(target.path, exclude)}


def _files_of_set(paths: Sequence[str], excluded: tuple[str, ...], config: Config) -> set[Path]:
    targets = [Target(resolve_target(text, config.root).path) for text in paths]
    return _files(targets, Patterns(config.root, config.exclude + excluded))


def _variables(targets: Iterable[Target]) -> dict[Path, list[str]]:
    variables: dict[Path, list[str]] = {}
    for path, attribute in targets:
        if attribute:
            file = module_at(str(path)) if path.is_dir() else None
            variables.setdefault(file or path, []).append(attribute)
    return variables
