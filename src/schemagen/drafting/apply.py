"""Write a worksheet's text into a project, for each tool that is no worse for it."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from schemagen._util.text import did_you_mean, identifiers, shown_path, to_json
from schemagen.docstrings.guidance import body_of
from schemagen.docstrings.roles import GUIDANCE
from schemagen.docstrings.vocabulary import is_placeholder
from schemagen.drafting.worksheet import RefusalError, Table, ToolAddress, addresses_of, key_of, new_text_in
from schemagen.json_schema.walk import nodes
from schemagen.lint import all_rules
from schemagen.lint.additions import NewText, is_replaceable
from schemagen.lint.rule import excerpt
from schemagen.model import DO_NOT_USE, EXAMPLES, USE_FOR, Finding, ToolSpec
from schemagen.project.checking import Checker
from schemagen.project.config import Config
from schemagen.project.fixing import Fixes
from schemagen.project.inventory import Inventory
from schemagen.project.project import Project
from schemagen.readers.served import as_served

_NAMED_TOOL = re.compile(
    r"(?i:\b(?:use|call|prefer|try|see)) (?:the )?(?:`([\w-]+)(?:\(\))?`|([a-z][a-z0-9]*_\w+)(?![\w=]))"
)


class _State:
    """A project's tools and their findings, by addresses that are the same before and after."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self.addresses = addresses_of(inventory)
        self.specs = {self.addresses[tool.key]: tool.unprefixed for group in inventory.sets for tool in group.tools}

    def findings(self, config: Config) -> dict[ToolAddress, list[Finding]]:
        found: dict[ToolAddress, list[Finding]] = {address: [] for address in self.specs}
        for finding in Checker(self._inventory, config).findings(may_fork=True):
            if finding.tool_key:
                found[self.addresses[finding.tool_key]].append(finding)
        return found


class Application:
    """One run of `apply`. Nothing is written until `write` is called.

    Attributes:
        fixes: The edits of the tools that passed.
        refusals: For each of the others, the worksheet's line, the tool's name and the reason.
    """

    def __init__(self, project: Project, inventory: Inventory, tables: Sequence[Table], set_name: str | None) -> None:
        """`inventory` has every set, since a tool's address and who shares its text depend on them all."""
        self._project = project
        self._before = _State(inventory)
        self._filler = cache(lambda: self._before.findings(replace(project.config, select=("filler-text",))))
        self._real_path = cache(os.path.realpath)
        self._named: dict[str, list[ToolAddress]] = {}
        for group in inventory.narrowed(set_name=set_name).sets:
            for tool in group.tools:
                for name in {tool.key.name, tool.unprefixed.name}:
                    self._named.setdefault(name, []).append(self._before.addresses[tool.key])
        self._tables: dict[ToolAddress, Table] = {}
        self._texts: dict[ToolAddress, NewText] = {}
        self.refusals: list[tuple[int, str, str]] = []
        for table in tables:
            try:
                self._read(table)
            except RefusalError as error:
                self._refuse(table, error)
        self.fixes = Fixes(project, inventory)
        self.fixes.add(self._texts.values())
        self._refuse_unplaced()
        self._after = self._judged_state() if self._texts else self._before

    def write(self) -> None:
        self.fixes.write("apply")
        self._refuse_unplaced()

    def changed_tools(self) -> list[tuple[ToolSpec, ToolSpec]]:
        """Each tool that gets its text, before and after."""
        return [(self._before.specs[address], self._after.specs[address]) for address in self._texts]

    def _refuse(self, table: Table, error: RefusalError) -> None:
        self.refusals.append((table.line_of(error.key), str(table.get("name")), str(error)))

    def _read(self, table: Table) -> None:
        address = self._address_of(table)
        new = new_text_in(table, self._before.specs[address])
        if not new.parts and not new.parameters:
            return
        if (earlier := self._tables.setdefault(address, table)) is not table:
            raise RefusalError(f"only its table at line {earlier.first_line} counts. Merge the two.")
        filler = self._filler()[address] if new.parts.keys() & new.tool.docstring.parts else []
        new = _still_wanted(new, filler=[finding.subject for finding in filler])
        _judge_wording(new, self._named)
        if new.parts or new.parameters:
            self._texts[address] = new

    def _address_of(self, table: Table) -> ToolAddress:
        """The tool that a table means. Its `file` is only compared, and never opened."""
        name, file = str(table.get("name")), str(table.get("file")).replace("\\", "/").replace("\0", "")
        if name not in self._named:
            raise RefusalError(f"the project has no tool of this name.{did_you_mean(name, self._named)}")
        named = sorted(set(self._named[name]))
        if not file and len(named) == 1:
            return named[0]
        paths = {self._real_path(Path(folder, file)) for folder in (".", self._project.config.root)}
        in_file = [address for address in named if address.file in paths]
        for address in in_file:
            if address.occurrence == table.get("occurrence", 1):
                return address
        if in_file:
            numbers = " or ".join(str(address.occurrence) for address in in_file)
            raise RefusalError(f'"occurrence" must be {numbers}. Correct it, or draft it again.', "occurrence")
        places = " and ".join(self._before.specs[address].places.shown for address in named[:3])
        raise RefusalError(f'it is not in "{file}" but at {places}. Correct "file", or draft it again.', "file")

    def _refuse_unplaced(self) -> None:
        reasons = {tool.key: reason for tool, reason in self.fixes.skipped_tools}
        skipped = self.fixes.skipped_files
        placed = {each.tool.key for each in self.fixes.placed}
        for address, new in list(self._texts.items()):
            if new.tool.key not in placed:
                files = [place.file for place in new.tool.origin.text_places.values() if place.file in skipped]
                reason = reasons.get(new.tool.key) or f"{shown_path(files[0])} cannot be written: {skipped[files[0]]}"
                self._refuse(self._tables[address], RefusalError(f"{reason}."))
                del self._texts[address]

    def _judged_state(self) -> _State:
        """Read the project with all the new text, and drop the edits of each tool that it harms."""
        for fix in self.fixes.files():
            self._project.set_unsaved(fix.path, fix.after.encode(fix.encoding))
        after = _State(self._project.load(with_neighbours=True))
        findings = self._new_findings(after)
        # A docstring that another tool inherits is changed for both.
        others = [address for address in after.specs.keys() & self._before.specs.keys() if address not in self._texts]
        heirs = {
            self._before.specs[address].docstring.lines: address.name
            for address in others
            if self._before.specs[address].docstring.lines != after.specs[address].docstring.lines
        }
        for address, new in list(self._texts.items()):
            try:
                if address not in after.specs:
                    raise RefusalError("it could no longer be read with the new text.")
                if heir := heirs.get(new.tool.docstring.lines):
                    raise RefusalError(f'its text is shared with "{heir}", so give it one of its own first.')
                _judge_result(new, after.specs[address], findings.get(address, ()))
            except RefusalError as error:
                self._refuse(self._tables[address], error)
                del self._texts[address]
        kept = {new.tool.key for new in self._texts.values()}
        self.fixes.placed = [each for each in self.fixes.placed if each.tool.key in kept]
        return after

    def _new_findings(self, after: _State) -> dict[ToolAddress, list[Finding]]:
        """The findings that the new text brings, by the tool whose text is to blame."""
        found = after.findings(self._project.config)
        fired = tuple({finding.rule for findings in found.values() for finding in findings})
        earlier = self._before.findings(replace(self._project.config, select=fired))
        # A finding about a whole set moves from tool to tool.
        of_sets = {each.rule for findings in earlier.values() for each in findings if all_rules()[each.rule].judges_set}
        blamed: dict[ToolAddress, list[Finding]] = {}
        for address, findings in found.items():
            known = {(finding.rule, finding.subject) for finding in earlier.get(address, ())}
            for finding in findings:
                if (finding.rule, finding.subject) not in known and finding.rule not in of_sets:
                    for cause in [address] if address in self._texts else self._named.get(finding.subject, ()):
                        blamed.setdefault(cause, []).append(finding)
        return blamed


def _still_wanted(new: NewText, filler: Collection[str]) -> NewText:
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


def _judge_wording(new: NewText, tool_names: Collection[str]) -> None:
    """These hold whichever rules a project has turned off."""
    tool = new.tool
    for key, line in _lines_of(new):
        if is_placeholder(line):
            raise RefusalError(f'"{excerpt(line)}" is only a placeholder. Leave it empty if you cannot tell.', key)
    for part, lines in new.parts.items():
        if part in (USE_FOR, DO_NOT_USE) and is_replaceable("\n".join(lines), tool):
            reason = f'"{excerpt(lines[0])}" would fit any tool. Give a fact, or leave it empty. [filler-text]'
            raise RefusalError(reason, part)
    for match in _NAMED_TOOL.finditer("\n".join(new.parts.get(DO_NOT_USE, ()))):
        name = match[1] or match[2]
        if name not in tool_names and name not in identifiers(tool.text() + to_json(tool.input_schema)):
            suggestion = did_you_mean(name, tool_names)
            raise RefusalError(f'there is no tool "{name}".{suggestion} [unknown-tool-reference]', DO_NOT_USE)


def _judge_result(new: NewText, after: ToolSpec, new_findings: Sequence[Finding]) -> None:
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
        raise RefusalError(f'"{excerpt(new.parts[part][0])}" would not be read as its "{key_of(part)}".', part)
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
    descriptions = (str(node.get("description", "")) for node in nodes(served.input_schema))
    return _squeezed(" ".join([served.text(), *descriptions]))


def _squeezed(text: str) -> str:
    return " ".join(text.split())
