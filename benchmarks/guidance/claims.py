"""Does "Do not use:" stop calls that should not be made, and does an example improve nested arguments?

    python benchmarks/guidance/claims.py DATA WORK --model MODEL --base-url URL

DATA is the folder `bfcl_eval/data` of the `bfcl-eval` wheel (2026.3.23, Apache-2.0), whose requests and labels are the
Berkeley Function Calling Leaderboard's. WORK keeps the replies, so an interrupted run resumes.

`claims.json` holds model-written text, which was fixed from the definitions before any request was read. Each tool is
offered alone, with and without that text, through `schemagen eval --against`.

declining  Every request of `live_irrelevance` for the tool must get no call.
control    The same text, on requests of `live_simple` and `live_multiple` that must still get a call.
nesting    BFCL has only 36 answers with an object in them, so flat parameters are moved into objects two deep, and the
           labelled values with them. Where several values are accepted, the first is expected.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from schemagen.evaluation.comparison import gain_interval, sign_test
from schemagen.json_schema.validation import fits

CLAIMS = json.loads(Path(__file__).with_name("claims.json").read_text())
MAX_REQUEST_CHARACTERS = 400
MAX_CONTROLS_OF_A_TOOL = 15
MAX_NESTED_CASES_OF_A_TOOL = 70
# The same on both sides. Without it a small model declines at such length that its reply is cut off.
SYSTEM = "Call a tool if one fits. Otherwise answer in one short sentence."
JSON_TYPES = {"dict": "object", "float": "number", "tuple": "array"}


def records(data, *names):
    for name in names:
        yield from map(json.loads, (data / name).read_text().splitlines())


def short_requests(data, *parts):
    """The records whose conversation is one short message, each with it as `request`. A repeat is left out."""
    by_request = {}
    for record in records(data, *(f"BFCL_v4_{part}.json" for part in parts)):
        first, *others = record["question"][0]
        if not others and first["role"] == "user" and 0 < len(first["content"].strip()) <= MAX_REQUEST_CHARACTERS:
            key = first["content"], tuple(function["name"] for function in record["function"])
            by_request.setdefault(key, record | {"request": first["content"]})
    return list(by_request.values())


def answered_requests(data):
    """By the name of the one function that answers them, the records with the accepted values as `accepted`."""
    parts = ("live_simple", "live_multiple")
    files = (f"possible_answer/BFCL_v4_{part}.json" for part in parts)
    answers = {answer["id"]: answer["ground_truth"] for answer in records(data, *files)}
    by_name = defaultdict(dict)
    for record in short_requests(data, *parts):
        for name, accepted in answers.get(record["id"], [{}])[0].items():
            by_name[name].setdefault(record["request"], record | {"accepted": accepted})
    return defaultdict(list, {name: list(found.values()) for name, found in by_name.items()})


def json_schema(node):
    """BFCL writes Python's names for some types."""
    schema = node | {"type": JSON_TYPES.get(node["type"], node["type"])}
    if "properties" in node:
        schema["properties"] = {key: json_schema(child) for key, child in node["properties"].items()}
    if "items" in node:
        schema["items"] = json_schema(node["items"])
    return schema


def nested_schema(shape, flat):
    properties = {key: nested_schema(inner, flat) if inner else flat["properties"][key] for key, inner in shape.items()}
    required = [key for key, inner in shape.items() if inner or key in flat["required"]]
    return {"type": "object", "properties": properties, "required": required}


def nested_values(shape, values):
    return {key: nested_values(inner, values) if inner else values[key] for key, inner in shape.items()}


def expected_values(accepted, flat):
    """Each parameter's first accepted value. An empty one means that it may be left out."""
    values = {key: node.get("default") for key, node in flat["properties"].items()}
    return values | {key: choices[0] for key, choices in accepted.items() if choices and "" not in choices}


def declining_trials(data, answered):
    irrelevant = [record for record in short_requests(data, "live_irrelevance") if len(record["function"]) == 1]
    for claim in CLAIMS["declining"]:
        (function,) = next(record["function"] for record in irrelevant if record["id"] == claim["source"])
        name = function["name"].replace(".", "_")
        cases = [
            {"id": f"declining/{record['id']}", "request": record["request"], "tool": None}
            for record in irrelevant
            if record["function"][0]["description"] == function["description"]
        ]
        if name != "requests_get":  # Many unrelated tools have this name.
            controls = answered[function["name"]][:MAX_CONTROLS_OF_A_TOOL]
            cases += [{"id": f"control/{one['id']}", "request": one["request"], "tool": name} for one in controls]
        yield claim, function | {"name": name, "parameters": json_schema(function["parameters"])}, cases


def nesting_trials(answered):
    for claim in CLAIMS["nesting"]:
        name, source = next(
            (name, record) for name, found in answered.items() for record in found if record["id"] == claim["source"]
        )
        function = next(function for function in source["function"] if function["name"] == name)
        flat = json_schema(function["parameters"])
        cases = []
        for record in answered[name]:
            values = expected_values(record["accepted"], flat)
            if values.keys() == flat["properties"].keys() and fits(values, flat, {}):
                case = {"id": f"nesting/{record['id']}", "request": record["request"], "tool": name}
                cases.append(case | {"arguments": nested_values(claim["shape"], values)})
        yield claim, function | {"parameters": nested_schema(claim["shape"], flat)}, cases[:MAX_NESTED_CASES_OF_A_TOOL]


def compare(folder, claim, function, cases, flags):
    folder.mkdir(parents=True, exist_ok=True)
    guided = function | {"description": f"{function['description']}\n\n{claim['text']}"}
    for file, content in (("bare.json", function), ("guided.json", guided)):
        (folder / file).write_text(json.dumps([{"type": "function", "function": content}]))
    (folder / "cases.json").write_text(json.dumps([case | {"system": SYSTEM} for case in cases], indent=1))
    command = [sys.executable, "-m", "schemagen", "eval", "guided.json", "--against=bare.json", "--cases=cases.json"]
    command += ["--provider=openai", "--require=none", "--replies=replies.jsonl", "--output-format=json", *flags]
    return json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    options, eval_flags = parser.parse_known_args()
    answered = answered_requests(options.data)
    pairs = defaultdict(list)
    for claim, function, cases in [*declining_trials(options.data, answered), *nesting_trials(answered)]:
        run = compare(options.work / claim["source"], claim, function, cases, eval_flags)
        bare = {case["id"]: case for case in run["against"]["report"]["cases"]}
        for guided in run["cases"]:
            sides = bare.get(guided["id"]), guided
            if guided["id"] and all(side["outcome"] != "service-failure" and not side["quoted"] for side in sides):
                pairs[guided["id"].partition("/")[0]].append(sides)
    for kind, found in pairs.items():
        print(kind, summary(found))


def summary(pairs):
    passed = [[side["outcome"] == "passed" for side in sides] for sides in pairs]
    gains = [guided - bare for bare, guided in passed]
    low, high = gain_interval(gains)
    return {
        "pairs": len(pairs),
        "passed": [sum(side) for side in zip(*passed, strict=True)],
        "gain": f"{sum(gains) / len(gains):+.1%} ({low:+.1%} to {high:+.1%})",
        "p": sign_test(gains),
        "tokens": [sum(case["input_tokens"] for case in side) // len(side) for side in zip(*pairs, strict=True)],
    }


if __name__ == "__main__":
    main()
