"""Whether new text may be written for a tool. Each check raises `RefusalError`."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from schemagen._util.text import did_you_mean, identifiers, to_json
from schemagen.docstrings.guidance import body_of
from schemagen.docstrings.roles import GUIDANCE
from schemagen.docstrings.vocabulary import is_placeholder
from schemagen.drafting.worksheet import RefusalError, key_of
from schemagen.json_schema.walk import nodes
from schemagen.lint.additions import NewText, is_replaceable
from schemagen.lint.hints import excerpt
from schemagen.model import DO_NOT_USE, EXAMPLES, USE_FOR, Finding, ToolSpec
from schemagen.readers.served import as_served

_NAMED_TOOL = re.compile(
    r"(?i:\b(?:use|call|prefer|try|see)) (?:the )?(?:`([\w-]+)(?:\(\))?`|([a-z][a-z0-9]*_\w+)(?![\w=]))"
)


def still_wanted(new: NewText, filler: Collection[str]) -> NewText:
    """The text less what the tool already says. `filler` names the parts that `filler-text` reports."""
    tool = new.tool
    if tool.text_unread or tool.text_refusal:
        raise RefusalError("its text cannot be read from source, so add to it by hand.")
    sent = cache(lambda: _sent_text(tool))
    parts = {}
    for part, lines in new.parts.items():
        is_present = part in tool.docstring.parts
        if is_present and all(_squeezed(line) in sent() for line in lines):
            continue
        sections = [section for section in tool.docstring.sections if section.role == part]
        has_text = any(not is_placeholder(body_of(section, tool.docstring.lines)) for section in sections)
        if is_present and part not in filler and (has_text or part not in GUIDANCE):
            raise RefusalError(f'it has "{key_of(part)}" text already. Edit that in the source.', part)
        parts[part] = lines
    described = {parameter.name for parameter in tool.parameters if parameter.described}
    for name, text in new.parameters.items():
        if name in described and _squeezed(text) not in sent():
            raise RefusalError(f'"{name}" is described already. Edit that in the source.', f"args.{name}")
    parameters = {name: text for name, text in new.parameters.items() if name not in described}
    return NewText(tool, parts, parameters)


def judge_wording(new: NewText, tool_names: Collection[str]) -> None:
    """These hold whichever rules a project has turned off."""
    tool = new.tool
    for key, line in _lines_of(new):
        if is_placeholder(line):
            raise RefusalError(f'"{excerpt(line)}" is only a placeholder. Leave it empty if you cannot tell.', key)
    for part, lines in new.parts.items():
        if part in (USE_FOR, DO_NOT_USE) and is_replaceable("\n".join(lines), tool):
            raise RefusalError(
                f'"{excerpt(lines[0])}" would fit any tool. Give a fact, or leave it empty. [filler-text]', part
            )
    for match in _NAMED_TOOL.finditer("\n".join(new.parts.get(DO_NOT_USE, ()))):
        name = match[1] or match[2]
        if name not in tool_names and name not in identifiers(tool.text() + to_json(tool.input_schema)):
            suggestion = did_you_mean(name, tool_names)
            raise RefusalError(f'there is no tool "{name}".{suggestion} [unknown-tool-reference]', DO_NOT_USE)


def judge_result(new: NewText, after: ToolSpec, new_findings: Sequence[Finding]) -> None:
    """Judge the tool as it is read with the new text."""
    before = new.tool
    known = {example.reason for example in before.wrong_examples}
    for example in after.wrong_examples:
        if example.reason not in known:
            raise RefusalError(f"an example does not fit: {example.reason.rstrip('.')}.", EXAMPLES)
    for finding in new_findings:
        raise RefusalError(
            f"with the new text, {finding.message}. {finding.hint} [{finding.rule}]", _key_for(finding, new)
        )

    sent = _sent_text(after)
    for key, line in _lines_of(new):
        if _squeezed(line) not in sent:
            sender = after.origin.framework or "schemagen"
            raise RefusalError(f'{sender} would not send "{excerpt(line)}" as it is written.', key)
    if len(list(after.examples())) < len(list(before.examples())) + len(new.parts.get(EXAMPLES, ())):
        form = f"""'"a request" -> {before.own_name}(name="value")'"""
        raise RefusalError(f"each example must be a call of this tool with literal values, as in {form}.", EXAMPLES)
    for part in sorted(new.parts.keys() - after.docstring.parts.keys()):
        raise RefusalError(
            f'"{excerpt(new.parts[part][0])}" would not be read as its "{key_of(part)}". Reword it.', part
        )
    for line in as_served(before).text().split("\n"):
        if _squeezed(line) not in sent and not is_replaceable(line.rpartition(":")[2], before):
            raise RefusalError(f'the new text would keep "{excerpt(line)}" from being sent.')


def _lines_of(new: NewText) -> Iterator[tuple[str, str]]:
    """Each new line, with its key in the worksheet."""
    yield from ((part, line) for part, lines in new.parts.items() for line in lines)
    yield from ((f"args.{name}", text) for name, text in new.parameters.items())


def _key_for(finding: Finding, new: NewText) -> str:
    if finding.parameter:
        return f"args.{finding.parameter}"
    if finding.subject in new.parts:
        return finding.subject
    return next((key for key, line in _lines_of(new) if finding.subject and finding.subject in line), "name")


def _sent_text(tool: ToolSpec) -> str:
    """All the text of a tool that reaches the model."""
    served = as_served(tool)
    return _squeezed(
        " ".join([served.text(), *(str(node.get("description", "")) for node in nodes(served.input_schema))])
    )


def _squeezed(text: str) -> str:
    return " ".join(text.split())
