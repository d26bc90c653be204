"""Measure `Toolset.search` beside FastMCP's BM25 search: recall at 5, and the time of a search among 1,000 tools.

    python benchmarks/search.py DATA [--embed]

DATA is a JSON Lines file, or a folder that holds `tools.jsonl`. Each line is a tool, with its `name`, its
`description`, optionally the `use_for` lines, and the `requests` that should find it.

It needs fastmcp. `--embed` also needs onnxruntime, tokenizers 1 and huggingface-hub, and downloads all-MiniLM-L6-v2.
"""

import argparse
import asyncio
import itertools
import json
import re
import statistics
import time
from pathlib import Path

from fastmcp.server.transforms.search import BM25SearchTransform
from fastmcp.tools import Tool as FastMCPTool

from schemagen import Toolset, tool

LIMIT = 5
TIMED_TOOLS = 1_000
TIMED_REQUESTS = 200
MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_MODEL_TOKENS = 256


def read_records(path):
    if path.is_dir():
        path /= "tools.jsonl"
    records = [json.loads(line) for line in path.read_text("utf-8-sig").split("\n") if line.strip()]
    return [record | {"name": re.sub(r"[^\w-]", "_", record["name"])} for record in records]


def toolset_of(records, *, use_for):
    functions = []
    for record in records:

        def function():
            pass

        function.__doc__ = record["description"]
        if use_for and record.get("use_for"):
            function.__doc__ += "\n\nUse for:\n" + "\n".join(f"    - {line}" for line in record["use_for"])
        functions.append(tool(function, name=record["name"]))
    return Toolset(functions, require=())


def our_search(tools, embed=None):
    return lambda request: [found.name for found in tools.search(request, limit=LIMIT, embed=embed)]


def fastmcp_search(tools):
    """FastMCP's ranking of the same names and descriptions, without a client's round trip."""
    catalogue = [FastMCPTool(name=each.name, description=each.description, parameters={}) for each in tools]
    transform = BM25SearchTransform(max_results=LIMIT)
    loop = asyncio.new_event_loop()
    return lambda request: [found.name for found in loop.run_until_complete(transform._search(catalogue, request))]


def load_model():
    import numpy
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))

    def vector_of(text):
        ids = numpy.array(
            [tokenizer.encode(text, padding=None, truncation=Truncation(max_length=MAX_MODEL_TOKENS)).ids]
        )
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        return session.run(None, inputs)[0][0].mean(axis=0)

    return lambda texts: [vector_of(text) for text in texts]


def recall(search, records):
    """The share of requests whose tool is among those found."""
    found = [record["name"] in search(request) for record in records for request in record["requests"]]
    return found.count(True) / len(found)


def milliseconds(search, request):
    start = time.process_time()
    search(request)
    return (time.process_time() - start) * 1_000


def print_recall(records, *, with_model):
    plain = toolset_of(records, use_for=False)
    guided = toolset_of(records, use_for=True)
    embed = None
    if with_model:
        embed = load_model()
    print(f"{f'Recall at {LIMIT}':<32}{'FastMCP':>10}{'schemagen':>11}{'with embed':>12}")
    for label, tools in {"Descriptions only": plain, "Use for: too": guided}.items():
        row = f"{label:<32}{recall(fastmcp_search(tools), records):>10.1%}{recall(our_search(tools), records):>11.1%}"
        if embed:
            row += f"{recall(our_search(tools, embed), records):>12.1%}"
        print(row)


def print_times(records):
    """Time both searches on a set that is filled up with numbered copies of the tools."""
    copies = zip(range(TIMED_TOOLS), itertools.cycle(records))
    tools = toolset_of([record | {"name": f"{record['name'][:58]}_{n}"} for n, record in copies], use_for=True)
    requests = [request for record in records for request in record["requests"]]
    sample = requests[:: max(1, len(requests) // TIMED_REQUESTS)]
    print(f"\n{f'CPU ms among {TIMED_TOOLS:,} tools':<32}{'first':>10}{'median':>11}{'95th':>10}")
    for label, search in {"FastMCP": fastmcp_search(tools), "schemagen": our_search(tools)}.items():
        first = milliseconds(search, sample[0])
        later = sorted(milliseconds(search, request) for request in sample)
        print(f"{label:<32}{first:>10.1f}{statistics.median(later):>11.2f}{later[len(later) * 95 // 100]:>10.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--embed", action="store_true", help="also measure with an embedding model")
    options = parser.parse_args()
    records = read_records(options.data)
    print(f"{len(records):,} tools, {sum(len(record['requests']) for record in records):,} requests\n")
    print_recall(records, with_model=options.embed)
    print_times(records)


if __name__ == "__main__":
    main()
