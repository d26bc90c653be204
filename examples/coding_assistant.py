"""File tools for a coding assistant, confined to one folder: $WORKSPACE, or else the current one."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from schemagen import ToolError, tool

Limit = Annotated[int, Field(ge=1, le=1000)]


@dataclass
class FileText:
    """Some lines of a file.

    Attributes:
        text: The lines asked for.
        total_lines: How many lines the whole file has.
    """

    text: str
    total_lines: int


@dataclass
class FolderEntry:
    name: str
    kind: Literal["file", "folder"]


@dataclass
class MatchingLine:
    path: str
    line: int
    text: str


@dataclass
class Written:
    path: str
    characters: int


@tool(read_only=True, open_world=False)
def read_file(path: str, start_line: Annotated[int, Field(ge=1)] = 1, max_lines: Limit = 200) -> FileText:
    """Read the text of one file whose path is known.

    Use for:
        - Looking at code or configuration before explaining or changing it.

    Do not use:
        - To learn what a folder holds; use `list_folder`.
        - To find which files mention something; use `search_text`.

    Args:
        path: The file, relative to the workspace.
        start_line: The first line to return, counting from 1.
        max_lines: How many lines to return at most.

    Examples:
        "Show me the file README.md." -> read_file("README.md")
        "Show 20 lines of src/app.py, starting at line 40." -> read_file("src/app.py", start_line=40, max_lines=20)
    """
    file = _inside_workspace(path)
    if not file.is_file():
        raise ToolError("NOT_FOUND", hint=f"There is no file {path}. Use find_files to locate it.")
    text = _text_of(file)
    if text is None:
        raise ToolError("NOT_TEXT", hint=f"{path} is not readable UTF-8 text. Tell the user.")
    lines = text.splitlines(keepends=True)
    return FileText("".join(lines[start_line - 1 : start_line - 1 + max_lines]), len(lines))


@tool(read_only=True, open_world=False)
def list_folder(path: str = ".") -> list[FolderEntry]:
    """List the files and folders directly inside one folder.

    Use for:
        - Getting an overview of the project, or of one part of it.

    Do not use:
        - To look for a file at any depth; use `find_files`.
        - To see what a file says; use `read_file`.

    Args:
        path: The folder, relative to the workspace. "." is the workspace itself.

    Examples:
        "What is in the tests folder?" -> list_folder("tests")
    """
    folder = _inside_workspace(path)
    if not folder.is_dir():
        raise ToolError("NOT_FOUND", hint=f'There is no folder {path}. List "." to see what there is.')
    return [FolderEntry(item.name, "folder" if item.is_dir() else "file") for item in sorted(folder.iterdir())]


@tool(read_only=True, open_world=False)
def find_files(pattern: Annotated[str, Field(min_length=1)], limit: Limit = 100) -> list[str]:
    """Find files by their names, at any depth outside hidden folders, and return their paths.

    Use for:
        - Locating a file when its name or extension is known but its folder is not.

    Do not use:
        - To look inside files; use `search_text`.
        - To see one folder's contents; use `list_folder`.

    Args:
        pattern: A glob for the end of the path, such as "*.py" or "tests/test_*.py".
        limit: How many paths to return at most.

    Examples:
        find_files("conftest.py")
        find_files("*.md")
    """
    return [path.as_posix() for path in islice(_matching_files(pattern), limit)]


@tool(read_only=True, open_world=False)
def search_text(
    text: Annotated[str, Field(min_length=1)],
    files: Annotated[str, Field(min_length=1)] = "*",
    match: Literal["anywhere", "word"] = "anywhere",
    limit: Limit = 100,
) -> list[MatchingLine]:
    """Search inside files for some text, and return each matching line with its path and number.

    Use for:
        - Finding where a function, setting or message is defined or used.

    Do not use:
        - To find a file by its name; use `find_files`.
        - To read around a match; use `read_file`.

    Args:
        text: What to look for, literally and in the same letter case.
        files: A glob that limits which files are searched, such as "*.py".
        match: Where the text may stand.
            anywhere: also inside longer words.
            word: only as a whole word or identifier.
        limit: How many lines to return at most.

    Examples:
        "Where is load_config used?" -> search_text("load_config")
        "Find the whole word retry in Python files." -> search_text("retry", files="*.py", match="word")
    """
    wanted = re.compile(rf"(?<!\w){re.escape(text)}(?!\w)" if match == "word" else re.escape(text))
    matches = (
        MatchingLine(path.as_posix(), number, line[:300])
        for path in _matching_files(files)
        for number, line in enumerate((_text_of(_workspace() / path) or "").splitlines(), 1)
        if wanted.search(line)
    )
    return list(islice(matches, limit))


@tool(read_only=False, destructive=True, open_world=False)
def write_file(path: str, text: str, mode: Literal["create", "overwrite", "append"] = "create") -> Written:
    """Write text to one file on disk, creating its folders as needed.

    Use for:
        - Saving a new file, or a changed version of one, when the user has asked for it.

    Do not use:
        - To overwrite a file that you have not seen; use `read_file` first.

    Args:
        path: The file, relative to the workspace.
        text: Exactly what to write.
        mode: What to do if the file exists.
            create: fail, and change nothing.
            overwrite: replace all of it, which cannot be undone.
            append: add to its end.

    Examples:
        "Write hello to a new file named notes.txt." -> write_file("notes.txt", "hello")
    """
    file = _inside_workspace(path)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open({"create": "xb", "overwrite": "wb", "append": "ab"}[mode]) as stream:
            stream.write(text.encode())
    except FileExistsError:
        raise ToolError("EXISTS", hint=f'{path} exists. Read it, then use the mode "overwrite" or "append".') from None
    except OSError as error:
        raise ToolError("NOT_WRITABLE", hint=f"{path}: {error.strerror}. Choose another path.") from None
    return Written(path, len(text))


def _workspace() -> Path:
    return Path(os.environ.get("WORKSPACE", ".")).resolve()


def _inside_workspace(path: str) -> Path:
    # Resolving first means that neither ".." nor a symbolic link can lead outside.
    resolved = None if "\0" in path else (_workspace() / path).resolve()
    if resolved is None or not resolved.is_relative_to(_workspace()):
        raise ToolError("OUTSIDE_WORKSPACE", hint="Use a path relative to the workspace that stays inside it.")
    return resolved


def _matching_files(pattern: str) -> Iterator[Path]:
    root = _workspace()
    glob = pattern.removeprefix("**/") if Path(pattern).name else "*"
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for file in (Path(folder, name) for name in sorted(names)):
            if file.relative_to(root).match(glob) and file.is_file() and file.resolve().is_relative_to(root):
                yield file.relative_to(root)


def _text_of(file: Path) -> str | None:
    try:
        return file.read_text(encoding="utf-8-sig")
    except (UnicodeDecodeError, OSError):
        return None
