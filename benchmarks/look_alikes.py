"""How often the alternative that a tool's author names is among its look-alikes, beside plain TF-IDF.

Every sentence that names another tool is taken out first, so neither method sees the answer. The packages are
downloaded and unpacked, never installed or imported. Exits 1 unless schemagen does better on the held-out packages.
"""

import math
import re
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from schemagen.lint.look_alikes import look_alikes
from schemagen.model import DO_NOT_USE, Passage, ToolSpec
from schemagen.project.config import load_config
from schemagen.project.project import Project

CORPUS = Path(__file__).with_name("corpus.txt")
TUNED_ON = """
3dsmax-mcp==1.6.8 basic-memory==0.24.1 ha-mcp==8.7.0 jupyter-mcp-server==2.2.4 kicad-mcp==0.1.6 mcp-atlassian==0.23.1
mcp-jenkins==3.6.0 mcp-server-odoo==0.9.0 meta-ads-mcp==1.0.128 redis-mcp-server==0.5.1 things-mcp==0.8.2
workspace-mcp==2.2.1
""".split()
HELD_OUT = """
amazing-marvin-complete-mcp==1.8.0 google-play-console-mcp==0.4.0 mcp-msaccess-database==0.7.64
mcp-stealth-chrome==0.11.0 ms-graph-mcp==0.3.0 openproject-mcp-server==0.4.0 ozon-mcp-server==2.5.2
plant-genomics-mcp==1.30.0 portainer-mcp==0.8.1 ppt-mcp==2.3.0 signal-mcp==1.43.3 total-agent-memory==14.9.0
wb-mcp-server==2.6.1
""".split()
LEAST_TOOLS = 12
"""In a smaller set, five guesses would be right by chance."""
SENTENCE = re.compile(r"(?s).+?(?:[.!?](?=\s)|\n(?=\s*(?:[-*•\n]|\d+\.))|\Z)")
ALTERNATIVE = re.compile(
    r"(?is)\b(?:instead|rather than|prefer|unlike|alternative|not use)\b|^\W*(?:for|to|if) .*\buse\b"
)
STEP = re.compile(r"(?i)\b(?:first|before|after|then)\b")


def without_mentions(tool: ToolSpec, names: set[str]) -> tuple[ToolSpec, set[str]]:
    """The tool without the sentences that name others, and the tools that they offer in its place."""
    passages, alternatives = [], set()
    for passage in tool.description:
        kept = []
        for sentence in SENTENCE.findall(passage.text):
            named = names.intersection(re.findall(r"[\w-]+", sentence))
            if not named:
                kept.append(sentence)
            elif passage.role == DO_NOT_USE or (ALTERNATIVE.search(sentence) and not STEP.search(sentence)):
                alternatives |= named
        passages.append(Passage(passage.role, "", ("".join(kept),)))
    return replace(tool, description=tuple(passages)), alternatives


def by_tf_idf(tools: list[ToolSpec]) -> list[list[int]]:
    """Cosine of the words of the name, the text and the parameters' names, weighted as scikit-learn does."""
    texts = [" ".join([tool.name, tool.text(), *(each.key for each in tool.parameters)]) for tool in tools]
    counts = [Counter(re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())) for text in texts]
    holders = Counter(word for each in counts for word in each)
    vectors = []
    for each in counts:
        vector = {word: each[word] * (1 + math.log((1 + len(tools)) / (1 + holders[word]))) for word in each}
        length = math.hypot(*vector.values())
        vectors.append({word: weight / length for word, weight in vector.items()})
    nearest = []
    for position, own in enumerate(vectors):
        scores = [sum(own[word] * other[word] for word in own.keys() & other.keys()) for other in vectors]
        others = sorted(set(range(len(tools))) - {position}, key=lambda other: (-scores[other], other))
        nearest.append(others[:5])
    return nearest


def by_schemagen(tools: list[ToolSpec]) -> list[list[int]]:
    return [[each.position for each in nearest] for nearest in look_alikes(tools)]


def measure(sets: list[list[ToolSpec]], methods=(by_tf_idf, by_schemagen)) -> Counter:
    """The pairs of a tool and its alternative, and how many each method has among its first five and first."""
    totals = Counter()
    for tools in sets:
        # A name that is one plain word cannot be told from prose.
        names = {tool.name for tool in tools if re.search("[_-]|[a-z][A-Z]", tool.name)}
        bare, alternatives = zip(*(without_mentions(tool, names - {tool.name}) for tool in tools), strict=True)
        if len(tools) < LEAST_TOOLS or not any(alternatives):
            continue
        totals["pairs"] += sum(map(len, alternatives))
        for method in methods:
            for wanted, nearest in zip(alternatives, method(list(bare)), strict=True):
                found = [tools[position].name for position in nearest]
                totals[method, 5] += len(wanted.intersection(found))
                totals[method, 1] += len(wanted.intersection(found[:1]))
    return totals


def sets_in(*requirements: str) -> list[list[ToolSpec]]:
    sets = []
    with tempfile.TemporaryDirectory() as name:
        download = ["download", "--quiet", "--no-deps", "--only-binary=:all:", "--ignore-requires-python"]
        subprocess.run([sys.executable, "-m", "pip", *download, "--dest", name, *requirements], check=True)
        for wheel in sorted(Path(name).glob("*.whl")):
            folder = wheel.with_suffix("")
            folder.mkdir()
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(folder, [member for member in archive.namelist() if member.endswith(".py")])
            (folder / "pyproject.toml").write_text("[tool.schemagen]\n")
            project = Project([str(folder)], load_config({"cache": False}, None, [str(folder)]))
            sets += [group.specs for group in project.load().sets]
    return sets


def main() -> int:
    print("| Packages | Alternatives | TF-IDF: in five, first | schemagen: in five, first |\n|---|---|---|---|")
    for label, requirements in {"Tuned on": ["-r", str(CORPUS), *TUNED_ON], "Held out": HELD_OUT}.items():
        totals = measure(sets_in(*requirements))
        cells = [f"{totals[method, 5]}, {totals[method, 1]}" for method in (by_tf_idf, by_schemagen)]
        print(f"| {label} | {totals['pairs']} | {' | '.join(cells)} |", flush=True)
    return int(totals[by_schemagen, 5] <= totals[by_tf_idf, 5])


if __name__ == "__main__":
    sys.exit(main())
