"""What the page says of each tool, in templates that escape all that they are given, so it is fit to pass around."""

import base64
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from itertools import groupby
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from schemagen._util.text import clip, count, printable, to_json
from schemagen.credentials.text import mask_text
from schemagen.lint import RuleContext, all_rules, run_rules
from schemagen.lint.look_alikes import look_alikes
from schemagen.lint.parameter import ToolParameter, type_text
from schemagen.lint.rules.likeness import mentions
from schemagen.model import ARGS, EXAMPLES, REQUIRABLE, Finding, ToolKey, ToolSpec
from schemagen.project.config import Config
from schemagen.project.inventory import Inventory
from schemagen.project.preview import DEFAULT_PROVIDER, Preview, preview_of
from schemagen.project.project import Project
from schemagen.project.storage import as_file_text
from schemagen.providers import Tokenizer, parse_definitions, render, tokens_of, tool_costs
from schemagen.readers.declaration import HINTS
from schemagen.readers.served import as_served
from schemagen.report.runs import EvalRun, Trace

MAX_QUOTED_CHARACTERS = 1_000
_PATH_START = r"\bfile:/+|(?<![\w/\\.~<}*])(?:[A-Za-z]:[/\\]+|/(?!/)|\\\\(?=[\w.-]{2}))"
_LEADING_FOLDERS = rf"""(?:{_PATH_START})(?:[^\s/\\"'`<>]+[/\\]+)+"""


class Neighbour(NamedTuple):
    name: str
    score: float
    is_named: bool
    """Whether the tool's own text names this one."""
    names_back: bool


class Row(NamedTuple):
    spec: ToolSpec
    set_name: str
    anchor: str
    tokens: int
    cost: dict[str, int]
    parts: dict[str, str]
    """For each part of the text: "present", "missing", "unread" or "needless"."""
    served: Preview
    parameters: list[ToolParameter]
    findings: list[Finding]
    neighbours: list[Neighbour]


def tool_rows(
    inventory: Inventory, findings: Sequence[Finding], config: Config, provider: str, tokenizer: Tokenizer
) -> Iterator[Row]:
    findings_of: dict[ToolKey | None, list[Finding]] = defaultdict(list)
    for finding in findings:
        findings_of[finding.tool_key].append(finding)
    uses: Counter[str] = Counter()
    for group in inventory.sets:
        specs = [tool.spec for tool in group.tools]
        served = list(map(as_served, specs))
        for tool, sent, nearest in zip(group.tools, served, look_alikes(specs), strict=True):
            if not tool.is_target:
                continue
            spec = tool.spec
            name = quote(f"{group.name}/{spec.name}" if len(inventory.sets) > 1 else spec.name, errors="replace")
            uses[name] += 1
            (tokens,) = tool_costs([spec], provider, tokenizer)
            yield Row(
                spec,
                set_name=group.name,
                anchor=f"tool-{name}" if uses[name] == 1 else f"tool-{name}:{uses[name]}",
                tokens=tokens,
                cost=_split(tokens, spec, provider, tokenizer),
                parts=_parts(spec),
                served=preview_of(sent, provider, config, tokenizer),
                parameters=[ToolParameter(sent, parameter) for parameter in sent.parameters],
                findings=findings_of[spec.key],
                neighbours=[
                    Neighbour(specs[at].name, score, mentions(sent, specs[at]), mentions(served[at], spec))
                    for at, score in nearest
                    if specs[at].name != spec.name
                ],
            )


def nearest_pairs(rows: Sequence[Row]) -> list[tuple[Row, Neighbour]]:
    """Each tool with its nearest, the most alike first. Two that are each other's nearest come once."""
    pairs: dict[object, tuple[Row, Neighbour]] = {}
    for row in rows:
        for other in row.neighbours[:1]:
            pairs.setdefault((row.set_name, frozenset({row.spec.name, other.name})), (row, other))
    return sorted(pairs.values(), key=lambda pair: -pair[1].score)


def _split(tokens: int, spec: ToolSpec, provider: str, tokenizer: Tokenizer) -> dict[str, int]:
    """The examples cost what leaving them out would save. The schema has the name and the envelope too."""
    # A definition that was written as JSON is rewritten when it loses its examples, so both sides must be.
    ours = [replace(spec, origin=spec.origin._replace(written_definition=None))]
    bare = render(ours, provider, examples=False).definitions
    description = min(tokens, tokens_of(parse_definitions(bare)[0].description, tokenizer))
    saved = tool_costs(ours, provider, tokenizer)[0] - tokens_of(bare, tokenizer)
    examples = min(tokens - description, max(saved, 0))
    return {"description": description, "schema": tokens - description - examples, "examples": examples}


def _parts(spec: ToolSpec) -> dict[str, str]:
    """What the rules say of each part, whether or not the project requires it or has accepted its absence."""
    rules = [rule for rule in all_rules().values() if rule.missing_part in REQUIRABLE]
    findings = run_rules(rules, RuleContext(tools=[replace(spec, require=frozenset(REQUIRABLE))]))
    parts = dict.fromkeys(REQUIRABLE, "unread" if spec.text_unread or spec.text_refusal else "present")
    if spec.unresolved or spec.origin.schema_faults or any(each.type_unread for each in spec.parameters):
        parts[ARGS] = "unread"
    if not spec.parameters:
        parts |= {part: "needless" for part in (ARGS, EXAMPLES) if parts[part] == "present"}
    return parts | {str(all_rules()[finding.rule].missing_part): "missing" for finding in findings}


def page_of(
    project: Project, inventory: Inventory, tokenizer: Tokenizer, evaluation: EvalRun | None, trace: Trace | None
) -> str:
    config = project.config
    provider = next(iter(config.providers), DEFAULT_PROVIDER)
    findings, accepted = project.check(inventory)
    rows = list(tool_rows(inventory, findings, config, provider, tokenizer))
    anchors: dict[str, dict[str, str]] = {}
    for row in rows:
        anchors.setdefault(row.spec.name, {}).setdefault(row.set_name, row.anchor)
    sets = [list(members) for _, members in groupby(rows, key=lambda row: row.set_name)]
    sets.sort(key=lambda members: -sum(row.tokens for row in members))
    script, styles = (files("schemagen.report").joinpath(name).read_text("utf-8") for name in ("page.js", "page.css"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()

    environment = _environment(_root_of(inventory, config.root))
    environment.globals.update(rules=all_rules(), hints=HINTS, config=config, provider=provider, inventory=inventory)
    environment.globals.update(rows=rows, sets=sets, pairs=nearest_pairs(rows), anchors=anchors)
    environment.globals.update(findings=findings, accepted=accepted, tally=Counter(each.rule for each in findings))
    page = environment.get_template("page.html")
    return page.render(evaluation=evaluation, trace=trace, styles=styles, script=script, script_digest=digest)


def _root_of(inventory: Inventory, own: Path) -> Path:
    """The project's folder, or for targets elsewhere the nearest folder that holds them all."""
    paths = [path for path in inventory.files if path.is_absolute()]
    folders = [folder for folder in (own, *(paths or [own])[0].parents) if folder.name]
    return next((folder for folder in folders if all(path.is_relative_to(folder) for path in paths)), own)


def _environment(root: Path) -> Environment:
    folders = [str(folder) for folder in (root, Path.cwd(), Path.home()) if folder.name]
    environment = Environment(
        loader=PackageLoader("schemagen.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # What a macro gives is a subclass of str, and has been through this already.
        finalize=lambda value: _shown_text(value, folders) if type(value) is str else value,
    )
    environment.filters.update(counted=count, number="{:,}".format, json=to_json, indented_json=as_file_text)
    environment.filters.update(file=lambda file: _shown_file(str(file), root), foreign=_foreign, type_text=type_text)
    return environment


def _shown_text(text: str, folders: list[str]) -> str:
    """A text with its control characters spelt out, and without these folders, which a computed default may hold."""
    for folder in folders:
        if folder in text:
            text = re.sub(rf"(?<![\w.…]){re.escape(folder)}(?![\w-])", "…", text)
    return "\n".join(printable(line.expandtabs()) for line in re.split(r"\r?\n", text))


def _shown_file(file: str, root: Path) -> str:
    """A file's path within the project, else its name alone."""
    path = PureWindowsPath(file)  # It knows both kinds of slash, and a run may come from any system.
    if root.name and path.is_relative_to(str(root)):  # From Python 3.12 on, the two kinds of path do not mix.
        return path.relative_to(str(root)).as_posix()
    return f"…/{path.name}" if path.root else _foreign(file)


def _foreign(text: str) -> str:
    """A text from a log, a model or an exception, without its credentials and the folders of its absolute paths."""
    return clip(re.sub(_LEADING_FOLDERS, "…/", mask_text(text)), MAX_QUOTED_CHARACTERS)
