"""Apply the rules to a survey, less what the project has chosen to ignore."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from schemagen.findings import Finding, in_reading_order
from schemagen.model import ARGS, REQUIRABLE, ToolSpec
from schemagen.project.baseline import Baseline
from schemagen.project.config import Config
from schemagen.project.errors import UsageError, shown_path
from schemagen.project.files import Patterns
from schemagen.project.ignores import IgnoreComments
from schemagen.project.survey import Survey
from schemagen.project.tools import ProjectSet, ProjectTool
from schemagen.rules import all_rules
from schemagen.rules.base import Problem, Rule, Scope
from schemagen.rules.completeness import MISSING_PART_RULES
from schemagen.rules.reading import gap_problem, gaps_by_parameter, unfollowed_problem
from schemagen.rules.size import SET_RULES

_RULE_OF_PART = {part: "missing-param-description" if part == ARGS else f"missing-{part}" for part in REQUIRABLE}


class Flagged(NamedTuple):
    finding: Finding
    tool: ProjectTool | None
    parameter: str | None


def active_rules(config: Config) -> list[str]:
    chosen = all_rules() if config.select is None else config.select
    return [name for name in all_rules() if name in chosen and name not in config.ignore]


class Checker:
    def __init__(self, survey: Survey, config: Config) -> None:
        self._survey = survey
        self._config = config
        self._comments = IgnoreComments(survey.texts)
        self._by_file = [
            (Patterns(config.root, [pattern]), rules) for pattern, rules in config.per_file_ignores.items()
        ]

    def flag(self, names: Collection[str]) -> list[Flagged]:
        """The findings of these rules that no comment or per-file setting hides."""
        rules = [all_rules()[name] for name in names]
        flagged = [item for group in self._survey.sets for item in self._flag_set(group, rules)]
        if self._survey.is_narrowed:
            return flagged
        flagged += self._flag(Scope((), unfollowed=self._survey.unfollowed), rules, {})
        idle = list(self._comments.idle(self._could_fire(names)))
        flagged += self._flag(Scope((), idle_ignores=idle), rules, {})
        return flagged

    def findings(self, names: Collection[str]) -> list[Finding]:
        return in_reading_order([*(item.finding for item in self.flag(names)), *self._survey.raised])

    def blockers(self, groups: Sequence[ProjectSet], providers: Sequence[str]) -> list[Finding]:
        """The errors that keep these sets from being sent. Only missing parts can be ignored or baselined."""
        waivable = [
            all_rules()[name] for name in active_rules(replace(self._config, select=None)) if name in MISSING_PART_RULES
        ]
        firm = [
            rule for name, rule in all_rules().items() if rule.severity == "error" and name not in MISSING_PART_RULES
        ]
        missing: list[Finding] = []
        errors = list(self._survey.raised)
        for group in groups:
            scope = Scope([tool.spec for tool in group.targets], providers=providers)
            missing += (
                item.finding for item in self._flag(scope, waivable, {id(tool.spec): tool for tool in group.targets})
            )
            errors += (problem.finding(rule.name, rule.severity) for rule in firm for problem in rule.check(scope))
        baseline = Baseline(self._config.baseline_file, must_exist=self._config.baseline is not None)
        return in_reading_order(item for item in (*baseline.split(missing)[0], *errors) if item.severity == "error")

    def refuse_unread(self, groups: Sequence[ProjectSet], providers: Sequence[str]) -> list[Finding]:
        """Raise for tools that were not read whole. Returns warnings for registrations that even importing missed."""
        problems = [
            gap_problem(tool.spec, *gaps[0])
            for tool in (tool for group in groups for tool in group.targets)
            if (gaps := gaps_by_parameter(tool.spec, with_output="mcp" in providers))
        ]
        loose = [
            item
            for item in map(unfollowed_problem, self._survey.unfollowed)
            if not self._comments.hides("unresolved", item)
        ]
        findings = [problem.finding("unresolved", "warning") for problem in (*problems, *loose)]
        if problems or (loose and not self._survey.imported):
            imported = "Its value exists only inside a call. Name a Toolset, as module:attribute, with --import."
            lines = [f"{shown_path(item.file)}:{item.line}:{item.column}: {item.message}." for item in findings]
            raise UsageError(
                *lines, imported if self._survey.imported else "Use --import to read it by running the module."
            )
        return findings

    def _flag_set(self, group: ProjectSet, rules: Sequence[Rule]) -> Iterator[Flagged]:
        tools = {id(tool.spec): tool for tool in group.tools}

        def together(first: ToolSpec, second: ToolSpec) -> bool:
            one, other = tools[id(first)], tools[id(second)]
            shares_holder = (
                one.registration and other.registration and one.registration.holders & other.registration.holders
            )
            return group.is_declared or one.home == other.home or bool(shares_holder)

        scope = Scope(
            [tool.spec for tool in group.tools],
            self._config.thresholds,
            self._config.providers,
            together,
            is_complete=not self._survey.unfollowed,
            facts={key: tool.facts() for key, tool in tools.items()},
        )
        for item in self._flag(scope, rules, tools):
            if item.tool is None or item.tool.is_target:
                is_of_set = item.finding.rule in SET_RULES
                subject = f"{group.name if group.is_declared else ''} {item.finding.subject}".strip()
                yield item._replace(finding=replace(item.finding, subject=subject)) if is_of_set else item

    def _flag(self, scope: Scope, rules: Sequence[Rule], tools: dict[int, ProjectTool]) -> Iterator[Flagged]:
        for rule in rules:
            for problem in rule.check(scope):
                finding = problem.finding(rule.name, rule.severity)
                if not self._is_hidden(finding, problem):
                    yield Flagged(finding, tools.get(id(problem.tool)), problem.parameter)

    def _is_hidden(self, finding: Finding, problem: Problem) -> bool:
        if finding.rule != "unused-ignore" and self._comments.hides(finding.rule, problem):
            return True
        return any(finding.rule in rules and patterns.verdict(Path(finding.file)) for patterns, rules in self._by_file)

    def _could_fire(self, names: Collection[str]) -> set[str]:
        """An ignore comment is not unused just because this run could not have needed it."""
        config = self._config
        silent = {
            _RULE_OF_PART[part] for part in REQUIRABLE if config.require is not None and part not in config.require
        }
        silent |= {"unresolved"} if self._survey.imported else set()
        silent |= set() if config.providers else {"provider-limit"}
        return set() if self._survey.unreadable and self._survey.imported else set(names) - silent
