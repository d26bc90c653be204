"""Time fresh processes, interleaved, and lay the results out as rows of a table."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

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


def environment_for(folder: Path) -> dict[str, str]:
    """The environment in which the folder's modules can be imported, and bytecode is kept as it is for users."""
    environment = dict(os.environ)
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(folder), environment.get("PYTHONPATH")]))
    return environment


def run(folder: Path, *arguments: str, statuses: Collection[int] = (0,)) -> Run:
    """Run Python in a folder. Any exit status but these ends the benchmark."""
    started = time.perf_counter()
    command = [sys.executable, *arguments]
    with subprocess.Popen(command, cwd=folder, env=environment_for(folder), stdout=subprocess.PIPE) as process:
        out = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if os.waitstatus_to_exitcode(status) not in statuses:
        sys.exit(f"{arguments} failed:\n{out.decode()[-2000:]}")
    kilobytes = usage.ru_maxrss
    if sys.platform == "darwin":
        kilobytes /= 1024
    return Run(seconds, kilobytes / 1024, out)


def wall_seconds(folder: Path, *arguments: str) -> float:
    return run(folder, *arguments).seconds


def medians(measures: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Take each measure in turn, round after round. A first round only writes bytecode and warms the disk's cache."""
    samples = [{name: measure() for name, measure in measures.items()} for _ in range(rounds + 1)][1:]
    return {name: statistics.median(sample[name] for sample in samples) for name in measures}
