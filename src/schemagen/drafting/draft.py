"""Write a worksheet: a table for each tool that lacks text, under the facts that a writer needs."""

import ast
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.util import decode_source
from keyword import iskeyword
from pathlib import Path

from schemagen._util.limits import MAX_FILE_BYTES
from schemagen._util.text import clip, printable, shown_path, to_json
from schemagen.credentials.names import is_credential, secrecy_of
from schemagen.credentials.text import mask_source
from schemagen.drafting.worksheet import ToolAddress, addresses_of, key_of
from schemagen.lint.fixes import missing_part
from schemagen.lint.look_alikes import look_alikes
from schemagen.lint.parameter import ToolParameter
from schemagen.lint.rules.parameters import is_unshown_object
from schemagen.lint.rules.wording import sent_description
from schemagen.model import ARGS, EXAMPLES, REQUIRABLE, SUMMARY, Finding, ToolKey, ToolSpec
from schemagen.project.fixing import Fixes
from schemagen.project.inventory import Inventory
from schemagen.project.project import Project
from schemagen.syntax import FunctionNode, parse_module

MAX_QUOTED_CHARACTERS = 160
USUAL_NEW_CHARACTERS = 700
_INTRODUCTION = """\
# Read each function, fill in its table, and run `schemagen apply` on this file. Leave empty what you cannot tell.
#   use-for     A line or two with facts that its text lacks: when it is the right choice, limits, preconditions.
#   do-not-use  A request that it would be chosen for by mistake, and the tool for that: "To ...; use `other`."
#   examples    A user's request, and the call with literal values.
#   args        What a value means, its form or unit, and where it comes from.
"""
_SHOWN_KEYWORDS = ("format", "pattern", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")
MAX_CALLS_OF_A_TOOL = 2
_INSTALLED = ("site-packages", "node_modules")
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py")
# A call with a literal in it. After a dot, a name of one word, such as `get`, is more likely some other method.
_CALL = re.compile(r"""(?<!\w)(?<!def )(?:(?<!\.)|(?=[^\W_]++_))(\w++)\((?=[^()]{0,200}["'\d])(?=([^()]{1,200})\))""")


def draft(
    project: Project, whole: Inventory, inventory: Inventory, *, limit: int | None, with_source: bool
) -> list[str]:
    """The worksheet's introduction and then its tables, with look-alikes next to each other. Empty without any.

    `inventory` is the part of `whole` that was asked for. A tool's address and who shares its text depend on the rest.
    """
    findings: dict[ToolKey | None, list[Finding]] = {}
    for finding in project.all_findings(inventory):
        findings.setdefault(finding.tool_key, []).append(finding)
    addresses = addresses_of(whole)
    wanted: dict[ToolAddress, tuple[ToolSpec, list[ToolSpec]]] = {}
    for group in inventory.sets:
        specs = [tool.spec for tool in group.tools]
        lacking = [position for position, spec in enumerate(specs) if _parts(spec, findings.get(spec.key, ()))]
        nearest = [[each.position for each in alike] for alike in look_alikes(specs)] if lacking else []
        for position in _in_order_of_likeness(lacking, nearest):
            neighbours = [specs[other] for other in nearest[position] if specs[other].name != specs[position].name]
            wanted.setdefault(addresses[specs[position].key], (specs[position], neighbours))

    chosen = list(wanted.items())[:limit]
    calls = _calls_in_tests(project.config.root, [tool for _, (tool, _) in chosen])
    placer = Fixes(project, whole).placer
    definitions = cache(lambda file: _definitions_in(project.content_of(Path(file))))
    tables = []
    for address, (tool, neighbours) in chosen:
        comments = list(_facts(tool, neighbours, project.config.thresholds.max_description_length))
        comments += calls.get(tool.key, ())
        if reason := placer.obstacle(tool):
            comments.append(f"`apply` cannot write its sections: {reason}.")
        if with_source and tool.places.file.endswith(".py"):
            source = definitions(tool.places.file).get(tool.places.definition.line, "")
            comments += [f"| {line}".rstrip() for line in mask_source(source, tool).expandtabs(4).splitlines()]
        lines = [f"# {printable(comment)}" for comment in comments]
        lines += _table(address, tool, neighbours, findings[tool.key])
        tables.append("\n" + "\n".join(lines) + "\n")
    return [_INTRODUCTION, *tables] if tables else []


def _parts(tool: ToolSpec, findings: Sequence[Finding]) -> list[str]:
    """The parts that are missing or filler, in their usual order."""
    parts = {finding.subject if finding.rule == "filler-text" else missing_part(finding, tool) for finding in findings}
    ordered = dict.fromkeys((*REQUIRABLE, *sorted(tool.require)))
    return [] if tool.text_refusal else [part for part in ordered if part in parts]


def _in_order_of_likeness(positions: Sequence[int], nearest: Sequence[Sequence[int]]) -> Iterator[int]:
    """From each tool on to its nearest that is still left, and at a dead end to the next in the source."""
    left = set(positions)
    for start in positions:
        position: int | None = start
        while position is not None and position in left:
            left.remove(position)
            yield position
            position = next((other for other in nearest[position] if other in left), None)


def _facts(tool: ToolSpec, neighbours: Sequence[ToolSpec], max_length: int) -> Iterator[str]:
    signature = ", ".join(_declared(ToolParameter(tool, parameter)) for parameter in tool.parameters)
    yield f"{tool.places.shown}  {tool.own_name}({signature})"
    if tool.summary():
        yield _quoted_summary(tool)
    for index, other in enumerate(neighbours):
        yield f"{'Look-alikes:' if index == 0 else '':12} {other.name} {_quoted_summary(other)}".rstrip()
    room = max(max_length - len(sent_description(tool)), 0)
    if tool.origin.is_served_over_mcp and room < USUAL_NEW_CHARACTERS:
        yield f"Its description has room for {room:,} more characters, with headings. Some clients cut off the rest."


def _quoted_summary(tool: ToolSpec) -> str:
    return f'"{clip(" ".join(tool.summary().split()), MAX_QUOTED_CHARACTERS)}"' if tool.summary() else ""


def _declared(parameter: ToolParameter) -> str:
    """A parameter with what its schema allows."""
    kinds = []
    for branch in parameter.branches:
        limits = ", ".join(f"{keyword} {branch[keyword]}" for keyword in _SHOWN_KEYWORDS if keyword in branch)
        kind = " | ".join(map(to_json, branch.get("enum") or ())) or branch.get("type", "any")
        kinds.append(f"{kind} ({limits})" if limits else str(kind))
    default = "..." if parameter.schema.get("default") is None else to_json(parameter.schema["default"])
    declared = f"{parameter.spec.key}: {clip(' | '.join(kinds), MAX_QUOTED_CHARACTERS)}"
    return declared if parameter.spec.required else f"{declared} = {clip(default, MAX_QUOTED_CHARACTERS)}"


def _table(
    address: ToolAddress, tool: ToolSpec, neighbours: Sequence[ToolSpec], findings: Sequence[Finding]
) -> Iterator[str]:
    yield from ("[[tool]]", f"name = {_string(tool.name)}", f"file = {_string(shown_path(address.file))}")
    if address.occurrence > 1:
        yield f"occurrence = {address.occurrence}"
    yield f"neighbours = [{', '.join(dict.fromkeys(_string(other.name) for other in neighbours))}]"
    for part in _parts(tool, findings):
        if part == EXAMPLES:
            yield f"""examples = []    # Each as: '"a request" -> {printable(_call_form(tool))}'"""
        elif part != ARGS:
            yield f"{_key(key_of(part))} = " + ('""' if part == SUMMARY else "[]")
    undescribed = {finding.parameter for finding in findings if missing_part(finding, tool) == ARGS}
    if undescribed:
        yield "\n[tool.args]"
        yield from (f'{_key(each.key)} = ""' for each in tool.parameters if each.name in undescribed)


def _call_form(tool: ToolSpec) -> str:
    """A call with what an example must pass. That includes objects, whose shape only an example shows."""
    keys = [each.key for each in tool.parameters if each.required or is_unshown_object(ToolParameter(tool, each))]
    keys = keys or [parameter.key for parameter in tool.parameters[:1]]
    if all(name.isidentifier() and not iskeyword(name) for name in (tool.own_name.replace("-", "_"), *keys)):
        return f"{tool.own_name}({', '.join(f'{key}=...' for key in keys)})"
    return "{" + ", ".join(f"{to_json(key)}: ..." for key in keys) + "}"


def _string(text: str) -> str:
    return to_json(text).replace("\x7f", r"\u007f")


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _string(name)


def _definitions_in(content: bytes) -> Mapping[int, str]:
    """The source of each function and class in a file, by the line of its name."""
    text = decode_source(content)
    lines = text.split("\n")
    definitions = (node for node in ast.walk(parse_module(text)) if isinstance(node, FunctionNode | ast.ClassDef))
    return {node.lineno: "\n".join(lines[node.lineno - 1 : node.end_lineno]) for node in definitions}


def _calls_in_tests(root: Path, tools: Sequence[ToolSpec]) -> dict[ToolKey, list[str]]:
    """For each tool, sentences that show its first calls in the project's tests, which are only read."""
    by_name = {tool.function_name: tool for tool in tools}
    calls: dict[ToolKey, list[str]] = {}
    for path in _test_files(root) if tools else ():
        text = path.read_text("utf-8", errors="replace")
        for call in _CALL.finditer(text):
            tool = by_name.get(call[1])
            if not tool or _may_hold_a_credential(call[2], tool):
                continue
            if len(calls.setdefault(tool.key, [])) < MAX_CALLS_OF_A_TOOL:
                line = text.count("\n", 0, call.start()) + 1
                shown = " ".join(mask_source(f"{call[1]}({call[2].strip()})", tool).split())
                calls[tool.key].append(f"Called in {shown_path(path)}:{line} as {shown}")
    return calls


def _may_hold_a_credential(arguments: str, tool: ToolSpec) -> bool:
    """An argument that is given by position has no name to tell by, so each is judged as the most secret one."""
    values = re.findall(r"""[^\s"',=]+""", arguments)
    return any(is_credential(value, secrecy_of(each.name)) for each in tool.parameters for value in values)


def _test_files(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _INSTALLED)
        for name in sorted(filter(_TEST_FILE.fullmatch, names)):
            path = Path(folder, name)
            if path.is_file() and os.access(path, os.R_OK) and path.stat().st_size <= MAX_FILE_BYTES:
                yield path
