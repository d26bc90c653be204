"""Exported files: what they should hold, and which of them are out of date."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from schemagen.paths import shown_path
from schemagen.project.config import Config
from schemagen.project.errors import UsageError
from schemagen.project.inventory import ProjectSet
from schemagen.providers import checked_definitions


def export_text(group: ProjectSet, provider: str, config: Config) -> str:
    specs = [tool.spec for tool in group.targets]
    definitions = checked_definitions(specs, provider, examples=config.examples, result_note=config.result_note)
    return as_file_text(definitions)


def as_file_text(data: Any) -> str:
    # A lone surrogate has no UTF-8, and its escape is the same JSON.
    return (json.dumps(data, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace").decode()


def planned_files(groups: Sequence[ProjectSet], out: Path, config: Config, *, by_set: bool) -> dict[Path, bytes]:
    return {
        (out / group.name if by_set else out) / f"{provider}.json": export_text(group, provider, config).encode()
        for group in groups
        for provider in config.providers
    }


def outdated(planned: Mapping[Path, bytes]) -> list[Path]:
    """The files that are missing or differ. A checkout's CRLF line ends and an editor's BOM are no difference."""
    stale = []
    for path, content in planned.items():
        try:
            current = path.read_bytes().removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        except (FileNotFoundError, NotADirectoryError):
            current = None
        except OSError as error:
            raise UsageError(f"{shown_path(path)}: cannot read it: {error.strerror}. Check the folder.") from None
        if current != content:
            stale.append(path)
    return stale
