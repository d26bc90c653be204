"""`--fix` on a project's files: which can be changed without harm, and writing them."""

import io
import tokenize
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from schemagen.lint.edits import apply_edits
from schemagen.lint.fixes import SkippedTool, is_fixable, plan_fix
from schemagen.model import Finding, ToolSpec
from schemagen.project.inventory import Inventory
from schemagen.project.project import Project
from schemagen.project.storage import replace_files, why_not_replaceable


class FileFix(NamedTuple):
    """One file before and after its placeholders."""

    path: Path
    before: str
    after: str
    encoding: str
    tools: list[ToolSpec]


class SkippedFile(NamedTuple):
    """A file that was left as it is, and why."""

    path: Path
    reason: str


@dataclass
class Fixes:
    """The changes to a project's files, and what could not be changed."""

    files: list[FileFix] = field(default_factory=list)
    skipped_tools: list[SkippedTool] = field(default_factory=list)
    skipped_files: list[SkippedFile] = field(default_factory=list)

    @property
    def tools(self) -> list[ToolSpec]:
        return [tool for fix in self.files for tool in fix.tools]

    def skip_file(self, path: Path, reason: str) -> None:
        self.files = [fix for fix in self.files if fix.path != path]
        self.skipped_files.append(SkippedFile(path, reason))


def plan_fixes(project: Project, inventory: Inventory) -> Fixes:
    """Work out the placeholders, in the very bytes from which the tools were read. Nothing is written."""
    findings_by_file: dict[Path, list[Finding]] = {}
    for finding in filter(is_fixable, project.all_findings(inventory)):
        findings_by_file.setdefault(Path(finding.file), []).append(finding)
    tools_by_file: dict[Path, list[ToolSpec]] = {}
    for tool in inventory.tools:
        tools_by_file.setdefault(tool.file, []).append(tool.spec)

    fixes = Fixes()
    # A function may be registered in these files and defined in another, which was not asked about.
    for path in inventory.files:
        if path not in findings_by_file:
            continue
        content = project.content_of(path)
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        before = content.decode(encoding)
        plan = plan_fix(before, findings_by_file[path], tools_by_file.get(path, ()), project.config.sections)
        fixes.skipped_tools += plan.skipped
        if not plan.fixed:
            continue
        after = apply_edits(before, plan.edits)
        fix = FileFix(path, before=before, after=after, encoding=encoding, tools=[each.tool for each in plan.fixed])
        if reason := _why_not_encodable(fix, content):
            fixes.skipped_files.append(SkippedFile(path, reason))
        else:
            fixes.files.append(fix)
    return fixes


def write_fixes(fixes: Fixes) -> None:
    """Write the fixed files. Those that must be left alone move to `fixes.skipped_files`."""
    for fix in list(fixes.files):
        if reason := why_not_replaceable(fix.path):
            fixes.skip_file(fix.path, reason)
    contents = {fix.path: fix.after.encode(fix.encoding) for fix in fixes.files}
    expected = {fix.path: fix.before.encode(fix.encoding) for fix in fixes.files}
    for path in replace_files(contents, expected=expected):
        fixes.skip_file(path, "it was saved while --fix ran, so run it again")


def _why_not_encodable(fix: FileFix, content: bytes) -> str | None:
    # Some encodings, such as cp932, have two spellings of one character.
    if fix.before.encode(fix.encoding, errors="replace") != content:
        return f"writing it as {fix.encoding} would change other bytes, so save it as UTF-8 first"
    try:
        fix.after.encode(fix.encoding)
    except UnicodeEncodeError:
        return f"the new headings cannot be written as {fix.encoding}, so save it as UTF-8 first"
    return None
