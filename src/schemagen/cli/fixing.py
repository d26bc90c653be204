"""`schemagen check --fix` and `--diff`"""

import argparse
import difflib
import re
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from schemagen._util.limits import MAX_FILE_BYTES
from schemagen._util.text import count, printable, shown_path
from schemagen.cli import FAILED, NOT_DONE
from schemagen.cli.loading import require_some_tool
from schemagen.cli.reporting import say, say_unreadable
from schemagen.lint.fixes import placeholders_for
from schemagen.model import UsageError
from schemagen.project.fixing import FileFix, Fixes
from schemagen.project.inventory import Inventory
from schemagen.project.project import Project
from schemagen.syntax import parse_module

_PATCH_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_TEXT_BETWEEN_SPACING = re.compile(r"[^\t\r\n]+")


def make_fixes(options: argparse.Namespace, project: Project, out: TextIO) -> None:
    """Add the placeholders, and say what was done."""
    fixes, _ = _plan(options, project)
    if options.stdin_filename:
        _write_back(options.stdin_filename, fixes, project, out)
    else:
        fixes.write("--fix")
    _say_skipped(fixes)
    say(f"Added placeholders to {_amount(fixes)}.")
    if frameworks := sorted({placed.tool.origin.framework for placed in fixes.placed} - {""}):
        say(f"warning: {' and '.join(frameworks)} will send these TODO placeholders to the model. Fill them in.")


def _write_back(path: Path, fixes: Fixes, project: Project, out: TextIO) -> None:
    """Write all of standard input back, fixed or not, as an editor's filter expects. The saved file is not touched."""
    content = project.content_of(path)
    if len(content) > MAX_FILE_BYTES:
        raise UsageError(f"standard input is larger than the limit of {MAX_FILE_BYTES:,} bytes. Split the file.")
    for fix in fixes.files():
        content = fix.after.encode(fix.encoding)
    project.set_unsaved(path, content)
    if hasattr(out, "buffer"):  # The text goes back in its own encoding.
        out.buffer.write(content)
    else:
        out.write(content.decode(errors="surrogateescape"))


def show_fixes(options: argparse.Namespace, project: Project, out: TextIO) -> int:
    """Print what `--fix` would add, as a patch, and return the exit status."""
    fixes, inventory = _plan(options, project)
    _say_skipped(fixes)
    for fix in fixes.files():
        write_patch(fix, out)
    say_unreadable(inventory.unreadable)
    say(f"--fix would add placeholders to {_amount(fixes)}.")
    if inventory.unreadable:
        return NOT_DONE
    return FAILED if fixes.placed else 0


def _plan(options: argparse.Namespace, project: Project) -> tuple[Fixes, Inventory]:
    """Work out the placeholders for all that the tools lack."""
    # What is edited is the file, whatever importing would make of it.
    source = project if options.stdin_filename else Project(options.targets, replace(project.config, importing=False))
    inventory = source.load(with_neighbours=True)  # They may share a text.
    require_some_tool(options, inventory)
    inventory = inventory.narrowed(set_name=options.set, tool_names=options.tool)
    asked = set(inventory.files)
    tools = [tool.spec for tool in inventory.tools if tool.file in asked]
    fixes = Fixes(source, inventory)
    fixes.add(placeholders_for(source.all_findings(inventory), tools))
    for fix in fixes.files():
        try:
            parse_module(fix.after)
        except SyntaxError:
            fixes.skip_file(fix.path, "it would no longer parse")
    return fixes, inventory


def _say_skipped(fixes: Fixes) -> None:
    """Name each tool and file that gets no placeholders, and why."""
    for tool, reason in fixes.skipped_tools:
        say(f'{tool.places.shown}: note: "{tool.name}" was left as it is: {reason}.')
    for path, reason in fixes.skipped_files.items():
        say(f"{shown_path(path)}: note: the file was left as it is: {reason}.")


def write_patch(fix: FileFix, out: TextIO) -> None:
    """Write a unified diff. It is exact, so that it can be applied, except on a terminal."""
    name = printable(shown_path(fix.path))
    before, after = _PATCH_LINE.findall(fix.before), _PATCH_LINE.findall(fix.after)
    for line in difflib.unified_diff(before, after, fromfile=f"a/{name}", tofile=f"b/{name}"):
        if not line.endswith("\n"):
            line += "\n\\ No newline at end of file\n"
        if out.isatty():
            line = _TEXT_BETWEEN_SPACING.sub(lambda text: printable(text[0]), line)
        out.write(line)


def _amount(fixes: Fixes) -> str:
    return f"{count(len(fixes.placed), 'tool')} in {count(len(fixes.files()), 'file')}"
