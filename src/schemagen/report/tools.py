"""What the page says of each tool."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote

from schemagen.lint import RuleContext, all_rules, run_rules
from schemagen.lint.look_alikes import look_alikes
from schemagen.lint.parameter import ToolParameter
from schemagen.lint.rules.likeness import mentions
from schemagen.model import ARGS, EXAMPLES, REQUIRABLE, Finding, ToolKey, ToolSpec
from schemagen.project.config import Config
from schemagen.project.inventory import Inventory
from schemagen.project.preview import Preview, preview_of
from schemagen.providers import Tokenizer, parse_definitions, render, tokens_of, tool_costs
from schemagen.readers.served import as_served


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
