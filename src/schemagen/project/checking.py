"""Run the rules on a project's sets, and filter out what the project has chosen to ignore."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from schemagen.lint import Rule, RuleContext, all_rules, blocking_rules, run_rules
from schemagen.lint.ignores import IgnoreFilter
from schemagen.model import REQUIRABLE, Finding, ToolSpec, in_reading_order
from schemagen.project.cache import Answer, Cache, Question
from schemagen.project.config import Config
from schemagen.project.files import Patterns
from schemagen.project.inventory import Inventory, ProjectSet, ProjectTool
from schemagen.project.parallel import map_in_parallel
from schemagen.source.files import Dependencies

_TOOLS_WORTH_A_FORK = 300


class _Part(NamedTuple):
    """Some tools of a set, whose findings are worked out and remembered together."""

    set_name: str
    file: str | None
    """The file of the tools that are judged one by one. None for the whole set, which the other rules judge."""
    declared_name: str | None = None
    is_complete: bool = True


class Checker:
    """Judges one inventory. The baseline is left to the caller, who may be about to write it."""

    def __init__(self, inventory: Inventory, config: Config, cache: Cache) -> None:
        self._inventory = inventory
        self._config = config
        self._cache = cache
        # Messages give paths from the current folder.
        self._settings = ascii(
            [config.select, config.ignore, config.severity, config.thresholds, config.providers, Path.cwd()]
        )
        self._active_rules = [all_rules()[name] for name in config.active_rules]
        self._comments = IgnoreFilter(inventory.comments)
        self._per_file_ignores = [
            (Patterns(config.root, [pattern]), rules) for pattern, rules in config.per_file_ignores.items()
        ]

    def findings(self, *, may_fork: bool) -> list[Finding]:
        """The findings of the active rules that no comment or per-file setting hides."""
        inventory = self._inventory
        findings = list(inventory.raised)
        parts_by_set = [_parts_of(group) for group in inventory.sets]
        answers = self._answers({part: parts[part] for parts in parts_by_set for part in parts}, may_fork=may_fork)
        turn_of_rule = {name: turn for turn, name in enumerate(self._config.active_rules)}
        for group, parts in zip(inventory.sets, parts_by_set, strict=True):
            targets = {tool.key for tool in group.targets}
            found = [finding for part in parts for finding in answers[part].value]
            found.sort(key=lambda finding: turn_of_rule[finding.rule])
            findings += [finding for finding in self.visible(found) if finding.tool_key in targets]
        if not inventory.is_narrowed:
            findings += self.loose_findings()
            findings += self._idle_comment_findings()
        return in_reading_order(findings)

    def loose_findings(self) -> list[Finding]:
        """The findings about what may be tools and could not be read."""
        context = RuleContext(unfollowed=self._inventory.unfollowed, unread_tools=self._inventory.unread_tools)
        return self.visible(self._run(self._active_rules, context))

    def errors(self, providers: Sequence[str]) -> tuple[list[Finding], list[Finding]]:
        """The errors that keep the sets from being sent: those that a baseline may waive, and the others."""
        rules = blocking_rules(self._config.severity)
        waivable_rules = [rule for rule in rules if _is_waivable(rule) and rule.name not in self._config.ignore]
        firm_rules = [rule for rule in rules if not _is_waivable(rule)]
        waivable: list[Finding] = []
        firm = list(self._inventory.raised)
        for group in self._inventory.sets:
            context = RuleContext(
                tools=list(map(_as_we_send_it, group.specs)),
                thresholds=self._config.thresholds,
                providers=providers,
                set_name=_declared_name(group) or "",
                is_complete=group.is_complete and not self._inventory.is_narrowed,
            )
            waivable += self.visible(self._run(waivable_rules, context))
            firm += self._run(firm_rules, context)
        return _only_errors(waivable), _only_errors(firm)

    def visible(self, findings: Iterable[Finding]) -> list[Finding]:
        """Drop what comments and per-file settings hide."""
        return [finding for finding in findings if not self._is_hidden(finding)]

    def _idle_comment_findings(self) -> list[Finding]:
        """The findings about comments that hid nothing, which is known only after every other rule has run."""
        idle = self._comments.idle(self._rules_that_could_fire(), is_selective=self._config.select is not None)
        return self.visible(self._run(self._active_rules, RuleContext(idle_ignores=list(idle))))

    def _run(self, rules: Iterable[Rule], context: RuleContext) -> list[Finding]:
        return run_rules(rules, context, self._config.severity)

    def _answers(
        self, tools: Mapping[_Part, list[ProjectTool]], *, may_fork: bool
    ) -> dict[_Part, Answer[tuple[Finding, ...]]]:
        """The findings of each part, before any filter."""

        def judge_one(part: _Part) -> tuple[tuple[Finding, ...], Dependencies]:
            return self._judge(part, tools[part]), set()

        def judge(parts: Sequence[_Part]) -> list[tuple[tuple[Finding, ...], Dependencies]]:
            if may_fork and sum(len(tools[part]) for part in parts) >= _TOOLS_WORTH_A_FORK:
                return map_in_parallel(judge_one, parts)
            return list(map(judge_one, parts))

        return self._cache.answers({part: self._question(part, tools[part]) for part in tools}, judge)

    def _judge(self, part: _Part, tools: Sequence[ProjectTool]) -> tuple[Finding, ...]:
        context = RuleContext(
            tools=[tool.spec for tool in tools],
            thresholds=self._config.thresholds,
            providers=self._config.providers,
            set_name=part.declared_name,
            is_complete=part.is_complete,
        )
        is_whole_set = part.file is None
        return tuple(self._run([rule for rule in self._active_rules if rule.sees_set == is_whole_set], context))

    def _question(self, part: _Part, tools: Sequence[ProjectTool]) -> Question:
        members = [(tool.specs_of_file, tool.position, tool.prefix) for tool in tools]
        job = f"findings of the set {part.set_name}"
        if part.file:
            job = f"findings of one file of {part.set_name}"
        return Question(job, tools[0].key.file, (part, members, self._settings), tuple[Finding, ...])

    def _is_hidden(self, finding: Finding) -> bool:
        if finding.rule != "unused-ignore" and self._comments.hides(finding):
            return True
        return any(
            finding.rule in rules and patterns.verdict(Path(finding.file)) for patterns, rules in self._per_file_ignores
        )

    def _rules_that_could_fire(self) -> set[str]:
        """An ignore comment is not unused just because this run could not have needed it."""
        config, inventory = self._config, self._inventory
        if inventory.is_imported and inventory.unreadable:
            return set()
        names = set(config.active_rules)
        if config.require is not None:
            unrequired = set(REQUIRABLE).difference(config.require)
            names -= {rule.name for rule in self._active_rules if rule.missing_part in unrequired}
        if inventory.is_imported:
            names.discard("unresolved")
        if not config.providers:
            names.discard("provider-limit")
        return names


def _parts_of(group: ProjectSet) -> dict[_Part, list[ProjectTool]]:
    """A set as a whole, and its tools file by file, so that an edit has only one file's tools judged again."""
    parts = {_Part(group.name, None, _declared_name(group), group.is_complete): list(group.tools)}
    for tool in group.targets:
        parts.setdefault(_Part(group.name, tool.key.file), []).append(tool)
    return parts


def _as_we_send_it(spec: ToolSpec) -> ToolSpec:
    """The tool without the facts of its framework's own definition, which do not hold for ours."""
    if not spec.origin.exposed_injected:
        return spec
    return replace(spec, origin=spec.origin._replace(exposed_injected=()))


def _is_waivable(rule: Rule) -> bool:
    """Whether the definitions would still be right, as they are with a missing part or a warning made an error."""
    return rule.missing_part is not None or rule.severity == "warning"


def _declared_name(group: ProjectSet) -> str | None:
    if not group.is_declared:
        return None
    return group.name


def _only_errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]
