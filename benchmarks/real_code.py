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
from collections import Counter
from pathlib import Path

PACKAGES = (
    "awslabs.cloudwatch-mcp-server==0.3.2",
    "awslabs.iam-mcp-server==1.1.2",
    "blender-mcp==1.9.4",
    "chroma-mcp==0.2.6",
    "mcp-atlassian==0.23.1",
    "redis-mcp-server==0.5.1",
)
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


def without_docstrings(source: bytes) -> str:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.dump(tree)


def fix_is_safe(folder: Path) -> bool:
    """It changes something, only in docstrings, and a second run changes nothing."""
    before = sources(folder)
    schemagen(folder, "check", "--fix")
    once = sources(folder)
    schemagen(folder, "check", "--fix")
    is_same_code = all(without_docstrings(before[path]) == without_docstrings(once[path]) for path in before)
    return once != before and is_same_code and sources(folder) == once


def main() -> int:
    totals: Counter[str] = Counter()
    causes = []
    print("| Package | Counted by text | Found | Read whole | `--fix` safe |\n|---|---|---|---|---|")
    for requirement in PACKAGES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            unpack(requirement, folder)
            tools = schemagen(folder, "list")
            gaps = schemagen(folder, "check", "--select=unresolved")
            causes += [f"{requirement}: {gap['message']}" for gap in gaps]
            unread = {tool["name"] for tool in tools if tool["unresolved"]} | {gap["tool"] for gap in gaps}
            row = {
                "counted": sum(len(REGISTRATION.findall(source.decode())) for source in sources(folder).values()),
                "found": len(tools),
                "whole": sum(tool["name"] not in unread for tool in tools),
                "safe": fix_is_safe(folder),
            }
            totals.update(row)
            print("|", requirement, "|", " | ".join(map(str, row.values())), "|", flush=True)
    print("| All |", " | ".join(map(str, totals.values())), "|\n\nNot read:", *(f"\n- {cause}" for cause in causes))
    is_enough = totals["found"] >= 0.98 * totals["counted"] and totals["whole"] >= 0.95 * totals["found"]
    return int(not (is_enough and totals["safe"] == len(PACKAGES)))


if __name__ == "__main__":
    sys.exit(main())
