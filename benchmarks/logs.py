"""The rows for `trace`, on JSON Lines of 100 MB and of 1 GB, and for starting pytest beside our plugin."""

import json
import random
from functools import partial
from pathlib import Path

from measuring import SCHEMAGEN, Row, medians, run, wall_seconds

LOAD_LINES = "import json\nfor line in open('log.jsonl'): json.loads(line)"
TOOLS = '''
from typing import Literal
from schemagen import tool

@tool(require=())
def find_orders(customer: str, status: Literal["open", "shipped"] = "open", limit: int = 20):
    """List a customer's orders."""
'''
CONVERSATIONS = 5_600
TURNS = 6
PLUGIN_IMPORT = """
import pytest, time
start = time.perf_counter()
import schemagen.pytest_plugin
print(time.perf_counter() - start)
"""


def conversation(number: int, rows: int) -> list[dict]:
    """Like public logs of support: a long system prompt, some chat for each call, and one call in 20 failing."""
    chance = random.Random(number)
    messages = [{"role": "system", "content": "Keep to the shop's policy on orders and returns.\n" * 120}]
    for turn in range(TURNS):
        key, arguments = f"call_{chance.getrandbits(96):x}", {"customer": f"customer_{number}", "limit": turn + 1}
        call = {"id": key, "type": "function", "function": {"name": "find_orders", "arguments": json.dumps(arguments)}}
        order = json.dumps({"number": chance.randrange(10**6), "item": "Desk lamp", "status": "open", "cents": 3490})
        result = f"Error: no customer_{number}." if chance.random() < 0.05 else f"[{', '.join([order] * rows)}]"
        messages += [
            {"role": "user", "content": f"Hello, I am customer {number}. Could you look at my orders once more?"},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": key, "content": result},
            {"role": "assistant", "content": "Here is what I found among your orders. " * 6},
        ]
    return messages


def tracing(folder: Path, rounds: int) -> list[Row]:
    """Both logs have the same calls. Only their results differ in size."""
    (folder / "tools.py").write_text(TOOLS)
    rows = []
    for rows_of_a_result in (17, 350):
        with (folder / "log.jsonl").open("w") as log:
            for number in range(CONVERSATIONS):
                print(json.dumps({"messages": conversation(number, rows_of_a_result)}), file=log)
        trace = partial(run, folder, *SCHEMAGEN, "trace", "log.jsonl", "--output-format=json")
        first = trace()
        assert json.loads(first.out)["calls"] == CONVERSATIONS * TURNS
        measures = {
            "ours": lambda trace=trace: trace().seconds,
            "json": partial(wall_seconds, folder, "-c", LOAD_LINES),
        }
        ours, bare = medians(measures, rounds).values()
        job = f"`trace` on {(folder / 'log.jsonl').stat().st_size / 1e6:,.0f} MB"
        cells = (
            f"{ours:.2f} s, in {first.megabytes:.0f} MB",
            f"`json.loads` {bare:.2f} s",
            f"{ours / bare:.1f}× the time",
        )
        rows.append(Row(job, *cells, "3×", ours / bare <= 3))
    return rows


def pytest_start(folder: Path, rounds: int) -> list[Row]:
    """Loading the plugin is timed by itself, since a whole start varies by more than it costs."""
    measures = {
        "plugin": lambda: float(run(folder, "-c", PLUGIN_IMPORT).out),
        "start": partial(wall_seconds, folder, "-m", "pytest", "--disable-plugin-autoload", "--help"),
    }
    plugin, start = (seconds * 1e3 for seconds in medians(measures, rounds).values())
    cells = f"{plugin:+.1f} ms", f"without it {start:.0f} ms", f"{plugin / start:.1%} more"
    return [Row("Start pytest, without `--schemagen`", *cells, "+10 ms", plugin < 10)]
