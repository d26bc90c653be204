"""schemagen beside its peers: fresh processes, interleaved, medians. Exits 1 if a row misses its target."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import workload

PEERS = {
    "smolagents": "smolagents",
    "pydantic_ai": "pydantic-ai-slim",
    "anthropic": "anthropic",
    "fastmcp": "fastmcp",
    "langchain": "langchain-core",
}
CONTENDERS = str(Path(__file__).with_name("contenders.py").resolve())
PARSE_ALL = "import ast, pathlib\nfor path in pathlib.Path().rglob('*.py'): ast.parse(path.read_bytes())"
SCHEMAGEN = ("-m", "schemagen")


class Run(NamedTuple):
    seconds: float
    megabytes: float
    out: bytes


class Row(NamedTuple):
    job: str
    ours: str
    others: str
    result: str
    target: str
    is_met: bool


def run(folder: Path, *arguments: str) -> Run:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments], cwd=folder, env=environment | {"PYTHONPATH": str(folder)}, stdout=subprocess.PIPE
    ) as process:
        out = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed:\n{out.decode()[-2000:]}")
    return Run(time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), out)


def medians(measures: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """The first round only writes bytecode and warms the disk's cache."""
    samples = [{name: measure() for name, measure in measures.items()} for _ in range(rounds + 1)][1:]
    return {name: statistics.median(sample[name] for sample in samples) for name in measures}


def inner_seconds(folder: Path, job: str, library: str, module: str) -> float:
    return float(run(folder, CONTENDERS, job, library, module).out)


def wall_seconds(folder: Path, *arguments: str) -> float:
    return run(folder, *arguments).seconds


def race(job: str, times: dict[str, float], unit: str, target: float) -> Row:
    shown = {name: f"{seconds * {'ms': 1e3, 'µs': 1e6}[unit]:,.1f} {unit}" for name, seconds in times.items()}
    peers = sorted(times.keys() - {"schemagen"}, key=times.get)
    ratio = times[peers[0]] / times["schemagen"]
    others = ", ".join(f"{name} {shown[name]}" for name in peers)
    return Row(job, shown["schemagen"], others, f"{ratio:.1f}× as fast", f"{target}×", ratio >= target)


def first_definition(folder: Path, rounds: int) -> list[Row]:
    (folder / "one.py").write_text(workload.module_text(range(1)))
    measures = {name: partial(wall_seconds, folder, CONTENDERS, "first", name, "one") for name in ("schemagen", *PEERS)}
    return [race("Start Python, import, first definition", medians(measures, rounds), "ms", 2)]


def many_definitions(folder: Path, rounds: int) -> list[Row]:
    (folder / "many.py").write_text(workload.module_text(range(1001)))
    measures = {name: partial(inner_seconds, folder, "many", name, "many") for name in ("schemagen", *PEERS)}
    return [race("Definitions for 1,000 tools", medians(measures, rounds), "ms", 1.5)]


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


def large_tree(folder: Path, rounds: int) -> list[Row]:
    workload.write_tree(folder, lines=300_000, tools=900)
    commands = {"parse": ("-c", PARSE_ALL), "check": (*SCHEMAGEN, "check")}
    parse, check = medians({name: partial(wall_seconds, folder, *commands[name]) for name in commands}, rounds).values()
    megabytes = run(folder, *commands["check"]).megabytes
    cells = (f"{check:.2f} s", f"`ast.parse` {parse:.2f} s", f"{check / parse:.1f}× the time, {megabytes:.0f} MB")
    is_met = check / parse <= 2.5 and megabytes < 300
    return [Row("`check` on 300,000 lines with 900 tools", *cells, "2.5×, 300 MB", is_met)]


def scaling(folder: Path, rounds: int) -> list[Row]:
    sizes = {"small": 1_000, "large": 10_000}
    for name, tools in sizes.items():
        workload.write_tools(folder / name, tools, per_file=50)
    rows = []
    for command in (["check"], ["export", "--provider=anthropic"]):
        measures = {name: partial(wall_seconds, folder / name, *SCHEMAGEN, *command) for name in sizes}
        small, large = medians(measures, rounds).values()
        cells = (f"{large:.2f} s", f"1,000 tools {small:.2f} s", f"{large / small:.1f}× the time", "11×")
        rows.append(Row(f"`{command[0]}` on 10,000 tools", *cells, large / small <= 11))
    return rows


JOBS = {job.__name__: job for job in (first_definition, many_definitions, one_call, decorating, large_tree, scaling)}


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
            for row in JOBS[name](Path(folder), options.rounds):
                print("|", " | ".join(row[:-1]), "|", "yes" if row.is_met else "NO", "|", flush=True)
                missed += not row.is_met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
