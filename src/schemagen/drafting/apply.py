"""Write a worksheet's text into a project, for each tool that is no worse for it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from schemagen._util.paths import shown_path
from schemagen._util.text import did_you_mean
from schemagen.drafting.judging import judge_result, judge_wording, still_wanted
from schemagen.drafting.worksheet import RefusalError, Table, ToolAddress, addresses_of, new_text_in
from schemagen.lint import all_rules
from schemagen.lint.additions import NewText
from schemagen.model import Finding, ToolSpec
from schemagen.project.checking import Checker
from schemagen.project.config import Config
from schemagen.project.fixing import Fixes
from schemagen.project.inventory import Inventory
from schemagen.project.project import Project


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
        self._filler = self._before.findings(replace(project.config, select=("filler-text",)))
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
            with self._noting_refusal(table):
                self._read(table)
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

    @contextmanager
    def _noting_refusal(self, table: Table, address: ToolAddress | None = None) -> Iterator[None]:
        try:
            yield
        except RefusalError as error:
            self.refusals.append((table.line_of(error.key), str(table.get("name")), str(error)))
            if address:
                del self._texts[address]

    def _read(self, table: Table) -> None:
        address = self._address_of(table)
        new = new_text_in(table, self._before.specs[address])
        if not new.parts and not new.parameters:
            return
        if (earlier := self._tables.setdefault(address, table)) is not table:
            raise RefusalError(f"only its table at line {earlier.first_line} counts. Merge the two.")
        new = still_wanted(new, filler=[finding.subject for finding in self._filler[address]])
        judge_wording(new, self._named)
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
        placed = {each.tool.key for each in self.fixes.placed}
        for address, new in list(self._texts.items()):
            with self._noting_refusal(self._tables[address], address):
                if new.tool.key not in placed:
                    files = [place.file for place in new.tool.origin.text_places.values()]
                    skipped = self.fixes.skipped_files
                    why = (
                        f"{shown_path(file)} cannot be written: {skipped[file]}" for file in files if file in skipped
                    )
                    raise RefusalError(f"{reasons.get(new.tool.key) or next(why)}.")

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
            with self._noting_refusal(self._tables[address], address):
                if address not in after.specs:
                    raise RefusalError("it could no longer be read with the new text.")
                if heir := heirs.get(new.tool.docstring.lines):
                    raise RefusalError(f'its text is shared with "{heir}", so give it one of its own first.')
                judge_result(new, after.specs[address], findings.get(address, ()))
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
