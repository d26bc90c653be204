"""schemagen beside its peers: fresh processes, interleaved, medians. Exits 1 if a row misses its target."""

import argparse
import os
import sys
import tempfile
from functools import partial
from importlib.metadata import version
from pathlib import Path

import workload
from checking import real_code
from drafting import drafting
from logs import pytest_start, tracing
from measuring import SCHEMAGEN, Row, medians, run, wall_seconds
from report_page import report_page

PEERS = {
    "smolagents": "smolagents",
    "pydantic_ai": "pydantic-ai-slim",
    "anthropic": "anthropic",
    "fastmcp": "fastmcp",
    "langchain": "langchain-core",
}
CONTENDERS = str(Path(__file__).with_name("contenders.py").resolve())


def inner_seconds(folder: Path, job: str, library: str, module: str) -> float:
    return float(run(folder, CONTENDERS, job, library, module).out)


def race(job: str, times: dict[str, float], unit: str, target: float) -> Row:
    shown = {name: f"{seconds * {'ms': 1e3, 'µs': 1e6}[unit]:,.1f} {unit}" for name, seconds in times.items()}
    peers = sorted(times.keys() - {"schemagen"}, key=times.get)
    ratio = times[peers[0]] / times["schemagen"]
    others = ", ".join(f"{name} {shown[name]}" for name in peers)
    return Row(job, shown["schemagen"], others, f"{ratio:.1f}× as fast", f"{target}×", ratio >= target)


def first_definition(folder: Path, rounds: int) -> list[Row]:
    (folder / "one.py").write_text(workload.module_text(range(1)))
    measures = {name: partial(wall_seconds, folder, CONTENDERS, "first", name, "one") for name in ("schemagen", *PEERS)}
    return [race("Start Python, import, first definition", medians(measures, rounds), "ms", 5)]


def many_definitions(folder: Path, rounds: int) -> list[Row]:
    rows = []
    for module, make_text in {"plain": workload.module_text, "terse": workload.terse_module_text}.items():
        (folder / f"{module}.py").write_text(make_text(range(1001)))
        measures = {name: partial(inner_seconds, folder, "many", name, module) for name in ("schemagen", *PEERS)}
        rows.append(race(f"Definitions for 1,000 {module} tools", medians(measures, rounds), "ms", 2))
    return rows


def class_definitions(folder: Path, rounds: int) -> list[Row]:
    (folder / "nested.py").write_text(workload.nested_module_text(range(201)))
    right = [
        name for name in ("schemagen", *PEERS) if run(folder, CONTENDERS, "nests", name, "nested").out == b"True\n"
    ]
    measures = {name: partial(inner_seconds, folder, "many", name, "nested") for name in right}
    return [race("Definitions for 200 tools with nested models and enums", medians(measures, rounds), "ms", 1)]


def one_call(folder: Path, rounds: int) -> list[Row]:
    (folder / "one.py").write_text(workload.module_text(range(1)))
    names = [name for name in ("schemagen", *PEERS) if name != "smolagents"]  # It does not validate from JSON text.
    measures = {name: partial(inner_seconds, folder, "call", name, "one") for name in names}
    return [race("Validate and run one call from JSON text", medians(measures, rounds), "µs", 2)]


def decorating(folder: Path, rounds: int) -> list[Row]:
    for name in ("plain", "marked"):
        (folder / f"{name}.py").write_text(workload.module_text(range(1000), decorated=name == "marked"))
    measures = {name: partial(inner_seconds, folder, "import", "", name) for name in ("plain", "marked")}
    plain, marked = (seconds * 1e3 for seconds in medians(measures, rounds).values())
    cells = (f"{marked:.1f} ms", f"undecorated {plain:.1f} ms", f"{marked - plain:+.1f} ms", "+15 ms")
    return [Row("Import and decorate 1,000 functions", *cells, marked - plain <= 15)]


def scaling(folder: Path, rounds: int) -> list[Row]:
    sizes = {"small": 1_000, "large": 10_000}
    for name, tools in sizes.items():
        workload.write_tools(folder / name, tools, per_file=50)
    rows = []
    for command in (["check", "--no-cache"], ["export", "--provider=anthropic"]):
        measures = {name: partial(wall_seconds, folder / name, *SCHEMAGEN, *command) for name in sizes}
        small, large = medians(measures, rounds).values()
        cells = (f"{large:.2f} s", f"1,000 tools {small:.2f} s", f"{large / small:.1f}× the time", "11×")
        rows.append(Row(f"`{command[0]}` on 10,000 tools", *cells, large / small <= 11))
    return rows


JOBS = {
    job.__name__: job
    for job in (
        first_definition,
        many_definitions,
        class_definitions,
        one_call,
        decorating,
        real_code,
        drafting,
        scaling,
        tracing,
        report_page,
        pytest_start,
    )
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=JOBS, action="append")
    options = parser.parse_args()
    versions = ", ".join(f"{name} {version(name)}" for name in ("pydantic", *PEERS.values()))
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores, {versions}\n")
    print("| Job | schemagen | Beside | Result | Target | Met |\n|---|---|---|---|---|---|", flush=True)
    missed = 0
    for name in options.only or JOBS:
        with tempfile.TemporaryDirectory() as folder:
            for row in JOBS[name](Path(folder).resolve(), options.rounds):
                print("|", " | ".join(row[:-1]), "|", "yes" if row.is_met else "NO", "|", flush=True)
                missed += not row.is_met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
