"""Read users' files, and replace files so that each is always whole."""

import contextlib
import json
import os
import signal
import stat
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from schemagen._util.limits import MAX_EXPORT_BYTES
from schemagen._util.text import shown_path
from schemagen.model import UsageError

MAX_BORROWED_NAME_CHARACTERS = 24
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_WRITE_PERMISSIONS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def read_text(path: Path) -> str:
    """Read a UTF-8 file. It may be a pipe, as in `schemagen diff <(git show ...) new.json`."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_EXPORT_BYTES + 1)
    except OSError as error:
        raise _unreadable(path, error.strerror) from None
    except UnicodeDecodeError:
        remedy = "Save it as UTF-8; `>` in Windows PowerShell writes UTF-16."
        raise UsageError(f"{shown_path(path)}: it is not UTF-8 text. {remedy}") from None
    if len(text) > MAX_EXPORT_BYTES:
        raise UsageError(f"{shown_path(path)}: it is larger than the limit of {MAX_EXPORT_BYTES:,} characters.")
    return text


def read_json(path: Path, remedy: str) -> Any:
    """Read a JSON file. `remedy` ends the message about one that does not parse."""
    text = read_text(path)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise UsageError(f"{shown_path(path)}:{error.lineno}:{error.colno}: not JSON: {error.msg}. {remedy}") from None
    except (RecursionError, ValueError):
        raise UsageError(f"{shown_path(path)}: it is nested too deeply, or holds too long a number. {remedy}") from None


def json_or_none(text: str | bytes) -> Any:
    """The value of a text that may not be JSON at all."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def as_file_text(data: Any) -> str:
    """JSON as every command writes it: indented, with a final newline."""
    text = json.dumps(data, indent=2, ensure_ascii=False) + "\n"
    # A lone surrogate has no UTF-8, and its escape is the same JSON.
    return text.encode(errors="backslashreplace").decode()


def file_exists(path: Path) -> bool:
    """Whether a file is there. Raises for anything else in its place, such as a pipe or a loop of links."""
    try:
        mode = path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise _unreadable(path, error.strerror) from None
    if not stat.S_ISREG(mode):
        raise _unreadable(path, "it is not a regular file")
    return True


def read_bytes(path: Path) -> bytes | None:
    """The content of a regular file, or None if there is no such file."""
    try:
        return path.read_bytes() if file_exists(path) else None
    except OSError as error:
        raise _unreadable(path, error.strerror) from None


def why_not_replaceable(path: Path) -> str | None:
    """Why a new file must not take this one's place; None if it may, or if there is no such file."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        return error.strerror
    if not stat.S_ISREG(status.st_mode):
        return "it is a folder" if stat.S_ISDIR(status.st_mode) else "it is not a regular file"
    # Renaming over a file asks only for the folder's permission, and root may write to anything.
    if not status.st_mode & _WRITE_PERMISSIONS or not os.access(path, os.W_OK):
        return "it is read-only"
    if status.st_nlink > 1:
        return "it has other hard links, which would keep the old content"
    return None


def replace_files(contents: Mapping[Path, bytes], *, expected: Mapping[Path, bytes] | None = None) -> list[Path]:
    """Write every file beside its place before moving any into it, so that a failure to write changes nothing.

    Args:
        contents: The new content of each file. A symbolic link stays, and its target is replaced.
        expected: What some of the files held when their new content was worked out.

    Returns:
        The files that no longer held what was expected, and so were left alone.
    """
    for path in contents:
        if reason := why_not_replaceable(path):
            raise UsageError(f"{shown_path(path)}: cannot write it: {reason}. Nothing was written.")
    expected = expected or {}
    targets = {path: Path(os.path.realpath(path)) for path in contents}
    staged = {path: _temporary_beside(target) for path, target in targets.items()}
    changed_meanwhile = []
    with _cleanup_before_termination():
        try:
            for path, content in contents.items():
                _stage(content, staged[path], like=targets[path])
            for path in contents:
                if path in expected and read_bytes(path) != expected[path]:
                    changed_meanwhile.append(path)
                else:
                    staged[path].replace(targets[path])
        except OSError as error:
            problem = f"{shown_path(path)}: cannot write it: {error.strerror}"
            raise UsageError(f"{problem}. Check the folder and its space.") from None
        finally:
            for temporary in staged.values():
                with contextlib.suppress(OSError):
                    temporary.unlink()
    return changed_meanwhile


@contextlib.contextmanager
def _cleanup_before_termination() -> Iterator[None]:
    """On SIGTERM or SIGHUP, unwind the block and then end as the signal asks. A program's own handlers stay."""
    received = []

    def unwind(number: int, _frame: object) -> None:
        received.append(number)
        raise SystemExit

    is_main = threading.current_thread() is threading.main_thread()
    unhandled = [number for number in _ENDING_SIGNALS if is_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


def _temporary_beside(path: Path) -> Path:
    # The name is cut, because it may already be as long as the file system allows.
    return path.with_name(f".{path.name[:MAX_BORROWED_NAME_CHARACTERS]}.{os.urandom(8).hex()}.tmp")


def _stage(content: bytes, temporary: Path, *, like: Path) -> None:
    """Write a temporary file with the permissions and owner of the file that it will replace."""
    temporary.parent.mkdir(parents=True, exist_ok=True)
    if like.exists():
        status = like.stat()
        temporary.touch(mode=0o600)
        if hasattr(os, "chown"):
            with contextlib.suppress(OSError):  # Only root may give a file away.
                os.chown(temporary, status.st_uid, status.st_gid)
        temporary.chmod(stat.S_IMODE(status.st_mode))
    temporary.write_bytes(content)


def _unreadable(path: Path, reason: str | None) -> UsageError:
    return UsageError(f"{shown_path(path)}: cannot read it: {reason}. Check the path.")
