"""The rows for `draft` and `apply`, beside a cold `check`. Run this file to see them alone."""

import json
import re
import tempfile
import tomllib
from pathlib import Path

import workload
from measuring import SCHEMAGEN, Row, medians, run

TOOLS = 1_000
TARGET = 2
SECTIONS = re.compile(r"\n    (?:Use for|Do not use|Examples):\n(?:        .*\n)+")


def filled(worksheet: str) -> str:
    """A worksheet with other text for each tool, and an example that fits."""
    lines = []
    for number, table in enumerate(tomllib.loads(worksheet)["tool"]):
        table["use-for"] = f"Questions about the records of ledger {number}, which keeps ninety days."
        table["do-not-use"] = f"For anything older; use `{table['neighbours'][0]}`."
        table["examples"] = f'"Anything for Lviv in ledger {number}?" -> {table["name"]}("Lviv", limit=5)'
        lines += ["[[tool]]", *(f"{key} = {json.dumps(value)}" for key, value in table.items())]
    return "\n".join(lines)


def drafting(folder: Path, rounds: int) -> list[Row]:
    """Every file holds only tools, and every tool lacks three sections, which is the most work for a project's size."""
    workload.write_tools(folder, TOOLS, per_file=50)
    bare = {path: SECTIONS.sub("", path.read_text()) for path in folder.rglob("*.py")}

    def seconds(*arguments: str, statuses: tuple[int, ...] = (0,)) -> float:
        for path, text in bare.items():
            path.write_text(text)
        return run(folder, *SCHEMAGEN, *arguments, statuses=statuses).seconds

    def apply_after_draft() -> float:
        seconds("draft")
        return seconds("apply", "filled.toml")

    seconds("draft", "--out=blank.toml")
    (folder / "filled.toml").write_text(filled((folder / "blank.toml").read_text()))
    measures = {
        "check": lambda: seconds("check", "--no-cache", statuses=(1,)),
        "`draft`, no cache": lambda: seconds("draft", "--no-cache"),
        "`apply`, after `draft`": apply_after_draft,
        "`apply`, no cache": lambda: seconds("apply", "filled.toml", "--no-cache"),
    }
    times = medians(measures, rounds)
    if sum(path.read_text().count("Do not use:") for path in bare) != TOOLS:
        raise SystemExit("apply did not write every tool.")
    rows = []
    for command in list(times)[1:]:
        ratio = times[command] / times["check"]
        cells = (f"{times[command]:.2f} s", f"`check` {times['check']:.2f} s", f"{ratio:.1f}× the time", f"{TARGET}×")
        rows.append(Row(f"{command}, on {TOOLS:,} tools", *cells, ratio <= TARGET))
    return rows


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for row in drafting(Path(name).resolve(), rounds=5):
            print("|", " | ".join(row[:-1]), "|", "yes" if row.is_met else "NO", "|")
