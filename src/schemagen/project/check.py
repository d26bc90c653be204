"""`schemagen check` as a function."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from schemagen._util.text import shown_path
from schemagen.model import Finding
from schemagen.project.config import load_config
from schemagen.project.project import Project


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
