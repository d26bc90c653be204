"""How a project's tests call its tools, as hints for a writer. The tests are only read."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from schemagen._util.limits import MAX_FILE_BYTES
from schemagen._util.paths import shown_path
from schemagen.credentials.names import is_credential, secrecy_of
from schemagen.credentials.text import mask_source
from schemagen.model import ToolKey, ToolSpec

MAX_CALLS_OF_A_TOOL = 2
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py")
# A call with a literal in it. After a dot, a name of one word, such as `get`, is more likely some other method.
_CALL = re.compile(r"""(?<!\w)(?<!def )(?:(?<!\.)|(?=[^\W_]++_))(\w++)\((?=[^()]{0,200}["'\d])(?=([^()]{1,200})\))""")


def calls_in_tests(root: Path, tools: Sequence[ToolSpec]) -> dict[ToolKey, list[str]]:
    """For each tool, sentences that show its first calls."""
    by_name = {tool.function_name: tool for tool in tools}
    calls: dict[ToolKey, list[str]] = {}
    for path in _test_files(root) if by_name else ():
        text = path.read_text("utf-8", errors="replace")
        for call in _CALL.finditer(text):
            tool = by_name.get(call[1])
            if (
                tool
                and not _may_hold_a_credential(call[2], tool)
                and len(calls.setdefault(tool.key, [])) < MAX_CALLS_OF_A_TOOL
            ):
                line = text.count("\n", 0, call.start()) + 1
                shown = " ".join(mask_source(f"{call[1]}({call[2].strip()})", tool).split())
                calls[tool.key].append(f"Called in {shown_path(path)}:{line} as {shown}")
    return calls


def _may_hold_a_credential(arguments: str, tool: ToolSpec) -> bool:
    """An argument that is given by position has no name to tell by, so each is judged as the most secret one."""
    values = re.findall(r"""[^\s"',=]+""", arguments)
    return any(is_credential(value, secrecy_of(each.name)) for each in tool.parameters for value in values)


def _test_files(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(
            name for name in folders if name[0] != "." and name not in ("site-packages", "node_modules")
        )
        for name in sorted(filter(_TEST_FILE.fullmatch, names)):
            path = Path(folder, name)
            if path.is_file() and os.access(path, os.R_OK) and path.stat().st_size <= MAX_FILE_BYTES:
                yield path
