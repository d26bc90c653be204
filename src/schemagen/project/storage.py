"""Read users' text files, and replace files so that each is always whole."""

import contextlib
import json
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from schemagen.limits import MAX_EXPORT_BYTES
from schemagen.paths import shown_path
from schemagen.project.errors import UsageError


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_EXPORT_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{shown_path(path)}: cannot read it: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{shown_path(path)}: it is not UTF-8 text. Save it as UTF-8.") from None
    if len(text) > MAX_EXPORT_BYTES:
        raise UsageError(f"{shown_path(path)}: it is larger than the limit of {MAX_EXPORT_BYTES:,} characters.")
    return text


def read_json(path: Path, remedy: str) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise UsageError(f"{shown_path(path)}:{error.lineno}:{error.colno}: not JSON: {error.msg}. {remedy}") from None
    except (RecursionError, ValueError):
        raise UsageError(f"{shown_path(path)}: it is nested too deeply, or holds too long a number. {remedy}") from None


def replace_files(contents: Mapping[Path, bytes]) -> None:
    """Write every file beside its place before moving any into it, so that a failure to write changes nothing."""
    staged: dict[Path, Path] = {}
    path = Path()
    try:
        for path, content in contents.items():
            target = path.resolve()
            if target.is_dir():
                raise IsADirectoryError(0, "it is a folder")
            target.parent.mkdir(parents=True, exist_ok=True)
            staged[target] = target.with_name(f".{target.name}.{uuid.uuid4().hex}.tmp")
            staged[target].write_bytes(content)
            if target.exists():
                shutil.copymode(target, staged[target])
        for path, temporary in staged.items():
            temporary.replace(path)
    except OSError as error:
        raise UsageError(
            f"{shown_path(path)}: cannot write it: {error.strerror}. Check the folder and its space."
        ) from None
    finally:
        for temporary in staged.values():
            with contextlib.suppress(OSError):
                temporary.unlink()
