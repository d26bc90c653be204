"""Values from earlier work, each with all that it depended on.

A value is used only while its inputs and every file that it read are the same. A cache that is damaged, stale or
cannot be written therefore costs time, and never changes a result.
"""

import contextlib
import json
import os
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from schemagen._util.limits import MAX_EXPORT_BYTES
from schemagen.model.data import from_data, to_data
from schemagen.source.files import Dependencies, Snapshot, digest_of, read_regular_file

_LIBRARIES = ("pydantic", "pydantic_core", "typing_extensions", "annotated_types", "jsonschema", "griffe")
_MARK = b"schemagen cache\n"
"""How each of our files begins. Any other file is the user's, and is never replaced."""


@dataclass(slots=True)
class CachedValue:
    """A value, its JSON text or both, and what it holds for."""

    inputs: str
    dependencies: Dependencies
    text: str | None = None
    value: Any = None


class Cache:
    """Remembers values of one type by path: in memory and, if it has a folder, from one run to the next."""

    def __init__(self, name: str, kind: Any, files: Snapshot, folder: Path | None, environment: str) -> None:
        """`kind` is the type of the values. Those stored under another `environment` are not used."""
        self._kind = kind
        self._files = files
        self._file = folder / f"schemagen-{name}" if folder else None
        self._environment = environment.encode()
        self._entries = self._read(self._file) if self._file else {}

    def get(self, path: str, inputs: str) -> tuple[Any, Dependencies] | None:
        """The value that was made of these inputs and what it read, if that is unchanged."""
        entry = self._entries.get(path)
        if entry is None or entry.inputs != inputs or not self._files.are_current(entry.dependencies):
            return None
        if entry.value is None and entry.text:
            entry.value = from_data(json.loads(entry.text), self._kind)
        return entry.value, entry.dependencies

    def put(self, path: str, inputs: str, value: Any, dependencies: Dependencies) -> None:
        self._entries[path] = CachedValue(inputs, dependencies, value=value)

    def save(self) -> None:
        """Store the values, if any is new. Of two runs that save at once, the later one's stand."""
        if self._file is None or all(entry.text for entry in self._entries.values()):
            return
        numbers: dict[tuple[str, str], int] = {}
        rows = []
        for path, entry in self._entries.items():
            entry.text = entry.text or json.dumps(to_data(entry.value, self._kind), separators=(",", ":"))
            if os.path.lexists(path):
                used = [numbers.setdefault(observation, len(numbers)) for observation in entry.dependencies]
                rows.append([path, entry.inputs, used, entry.text])
        body = json.dumps([list(numbers), rows], separators=(",", ":")).encode()
        with contextlib.suppress(OSError):
            _write(self._file, self._heading(body) + body)

    def _read(self, file: Path) -> dict[str, CachedValue]:
        try:
            content = read_regular_file(str(file), limit=MAX_EXPORT_BYTES)
        except OSError:
            return {}
        body = content.rpartition(b"\n")[2]
        if not content.startswith(self._heading(body)):
            return {}
        pairs, rows = json.loads(body)
        observations = list(map(tuple, pairs))
        return {
            path: CachedValue(inputs, {observations[number] for number in used}, text)
            for path, inputs, used, text in rows
        }

    def _heading(self, body: bytes) -> bytes:
        """The lines before a body, which show that it is undamaged and was made by the same code."""
        return b"%s%s %s\n" % (_MARK, self._environment, digest_of(body).encode())


def _write(file: Path, content: bytes) -> None:
    """Write a file whole or not at all. A link in its place is never written through. Raises `OSError`."""
    if os.path.lexists(file) and not read_regular_file(str(file), limit=len(_MARK)).startswith(_MARK):
        return
    # The user may keep other files in the folder, which git must go on seeing.
    ignored = (
        "/.gitignore\n/schemagen-check\n/schemagen-specs\n/schemagen-summaries\n" if file.parent.exists() else "*\n"
    )
    file.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError), file.with_name(".gitignore").open("x") as gitignore:
        gitignore.write(ignored)
    temporary = file.with_suffix(f".{os.urandom(8).hex()}")
    try:
        temporary.write_bytes(content)
        temporary.replace(file)
    finally:
        temporary.unlink(missing_ok=True)


def digest_of_inputs(*inputs: object) -> str:
    return digest_of(ascii(inputs).encode())


def environment_digest() -> str:
    """A digest of what all values depend on: Python, our own code, and the packages that are installed.

    Files' times stand in for versions, which are slow to look up and do not change in a checkout.
    """
    watched = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    watched += [spec.origin for spec in map(find_spec, _LIBRARIES) if spec and spec.origin]
    watched = list(filter(os.path.exists, watched))
    for folder, subfolders, names in os.walk(Path(__file__).parent.parent):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        watched += [f"{folder}/{name}" for name in names if name.endswith(".py")]
    times = {path: os.stat(path).st_mtime_ns for path in sorted(watched)}  # noqa: PTH116
    return digest_of_inputs(sys.version, sys.path, times)
