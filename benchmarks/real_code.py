"""How much of six published MCP servers schemagen reads, and whether `--fix` is safe on them.

The packages are downloaded and unpacked, never installed or imported. Exits 1 if a target is missed.
"""

import ast
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

PACKAGES = (
    "awslabs.cloudwatch-mcp-server==0.3.2",
    "awslabs.iam-mcp-server==1.1.2",
    "blender-mcp==1.9.4",
    "chroma-mcp==0.2.6",
    "mcp-atlassian==0.23.1",
    "redis-mcp-server==0.5.1",
)
MIN_READ_WHOLE = 233
# The other count: lines that open with `@something.tool` or `something.tool(`, found without parsing.
REGISTRATION = re.compile(r"^\s*(?:@[\w.]+\.tool\b|[\w.]+\.tool\()", re.MULTILINE)


def unpack(requirement: str, folder: Path) -> None:
    download = ["pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", folder, requirement]
    subprocess.run([sys.executable, "-m", *download], check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)


def schemagen(folder: Path, *arguments: str) -> list[dict]:
    command = [sys.executable, "-m", "schemagen", *arguments, "--output-format=json"]
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)


def sources(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*.py")}


def without_text(source: bytes) -> str:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
        if isinstance(node, ast.Call):
            node.keywords = [keyword for keyword in node.keywords if keyword.arg != "description"]
    return ast.dump(tree)


def fix_is_safe(folder: Path) -> bool:
    """It changes something, only in descriptions, and a second run changes nothing."""
    before = sources(folder)
    schemagen(folder, "check", "--fix")
    once = sources(folder)
    schemagen(folder, "check", "--fix")
    is_same_code = all(without_text(before[path]) == without_text(once[path]) for path in before)
    return once != before and is_same_code and sources(folder) == once


class Row(NamedTuple):
    counted: int
    found: int
    whole: int
    is_fix_safe: bool
    causes: list[str]


def measure(requirement: str, folder: Path) -> Row:
    unpack(requirement, folder)
    tools = schemagen(folder, "list")
    findings = schemagen(folder, "check", "--select=unresolved")
    unread = {tool["name"] for tool in tools if tool["unresolved"]} | {finding["tool"] for finding in findings}
    return Row(
        counted=sum(len(REGISTRATION.findall(source.decode())) for source in sources(folder).values()),
        found=len(tools),
        whole=len([tool for tool in tools if tool["name"] not in unread]),
        is_fix_safe=fix_is_safe(folder),
        causes=[f"{requirement}: {finding['message']}" for finding in findings],
    )


def show(label: str, row: Row) -> None:
    print(f"| {label} | {row.counted} | {row.found} | {row.whole} | {row.is_fix_safe} |", flush=True)


def main() -> int:
    print("| Package | Counted by text | Found | Read whole | `--fix` safe |\n|---|---|---|---|---|")
    rows = []
    for requirement in PACKAGES:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(requirement, Path(folder)))
        show(requirement, rows[-1])
    total = Row(
        counted=sum(row.counted for row in rows),
        found=sum(row.found for row in rows),
        whole=sum(row.whole for row in rows),
        is_fix_safe=all(row.is_fix_safe for row in rows),
        causes=[cause for row in rows for cause in row.causes],
    )
    show("All", total)
    print("\nNot read:")
    for cause in total.causes:
        print(f"- {cause}")
    if total.found >= total.counted and total.whole >= MIN_READ_WHOLE and total.is_fix_safe:
        return 0
    return 1


if __name__ == "__main__":
    sys.exit(main())
