"""Apply the rules to a survey, less what the project has chosen to ignore."""

from collections.abc import Collection, Sequence
from pathlib import Path

from schemagen.lint import all_rules, error_rules, run_rules
from schemagen.lint.ignores import IgnoreFilter, ignore_comments
from schemagen.lint.rule import Rule, RuleContext
from schemagen.lint.rules.unread import gap_problem, gaps_by_parameter, unfollowed_problem
from schemagen.model import Finding, in_reading_order
from schemagen.paths import shown_path
from schemagen.project.baseline import Baseline
from schemagen.project.config import Config
from schemagen.project.errors import UsageError
from schemagen.project.files import Patterns
from schemagen.project.survey import Survey
from schemagen.project.tools import ProjectSet


def active_rules(config: Config) -> list[str]:
    chosen = all_rules() if config.select is None else config.select
    return [name for name in all_rules() if name in chosen and name not in config.ignore]


class Checker:
    def __init__(self, survey: Survey, config: Config) -> None:
        self._survey = survey
        self._config = config
        self._comments = IgnoreFilter({str(path): ignore_comments(text) for path, text in survey.texts.items()})
        self._by_file = [
            (Patterns(config.root, [pattern]), rules) for pattern, rules in config.per_file_ignores.items()
        ]

    def findings(self, names: Collection[str]) -> list[Finding]:
        rules = [all_rules()[name] for name in names]
        findings = [item for group in self._survey.sets for item in self._check_set(group, rules)]
        if not self._survey.is_narrowed:
            findings += self._visible(run_rules(rules, RuleContext(unfollowed=self._survey.unfollowed)))
            idle = list(self._comments.idle(self._could_fire(names), is_selective=self._config.select is not None))
            findings += self._visible(run_rules(rules, RuleContext(idle_ignores=idle)))
        return in_reading_order([*findings, *self._survey.raised])

    def blockers(self, groups: Sequence[ProjectSet], providers: Sequence[str]) -> list[Finding]:
        """The errors that keep these sets from being sent. Only missing parts can be ignored or baselined."""
        waivable = [
            rule for rule in error_rules().values() if rule.missing_part and rule.name not in self._config.ignore
        ]
        firm = [rule for rule in error_rules().values() if not rule.missing_part]
        missing: list[Finding] = []
        errors = list(self._survey.raised)
        for group in groups:
            context = RuleContext([tool.spec for tool in group.targets], providers=providers)
            missing += self._visible(run_rules(waivable, context))
            errors += run_rules(firm, context)
        baseline = Baseline(self._config.baseline_file, must_exist=self._config.baseline is not None)
        return in_reading_order(item for item in (*baseline.split(missing)[0], *errors) if item.severity == "error")

    def refuse_unread(self, groups: Sequence[ProjectSet], providers: Sequence[str]) -> list[Finding]:
        """Raise for tools that were not read whole. Returns warnings for registrations that even importing missed."""
        findings = [
            gap_problem(tool.spec, *gaps[0]).finding("unresolved", "warning")
            for tool in (tool for group in groups for tool in group.targets)
            if (gaps := gaps_by_parameter(tool.spec, with_output="mcp" in providers))
        ]
        loose = [unfollowed_problem(item).finding("unresolved", "warning") for item in self._survey.unfollowed]
        loose = [item for item in loose if not self._comments.hides(item)]
        if findings or (loose and not self._survey.imported):
            imported = "Its value exists only inside a call. Name a Toolset, as module:attribute, with --import."
            lines = [f"{shown_path(item.file)}:{item.line}:{item.column}: {item.message}." for item in findings + loose]
            raise UsageError(
                *lines, imported if self._survey.imported else "Use --import to read it by running the module."
            )
        return loose

    def _check_set(self, group: ProjectSet, rules: Sequence[Rule]) -> list[Finding]:
        context = RuleContext(
            [tool.spec for tool in group.tools],
            self._config.thresholds,
            self._config.providers,
            set_name=group.name if group.is_declared else None,
            is_complete=not self._survey.unfollowed,
        )
        targets = {tool.spec.key for tool in group.targets}
        return [item for item in self._visible(run_rules(rules, context)) if item.tool_key in targets]

    def _visible(self, findings: list[Finding]) -> list[Finding]:
        return [finding for finding in findings if not self._is_hidden(finding)]

    def _is_hidden(self, finding: Finding) -> bool:
        if finding.rule != "unused-ignore" and self._comments.hides(finding):
            return True
        return any(finding.rule in rules and patterns.verdict(Path(finding.file)) for patterns, rules in self._by_file)

    def _could_fire(self, names: Collection[str]) -> set[str]:
        """An ignore comment is not unused just because this run could not have needed it."""
        config = self._config
        silent = {
            rule.name
            for rule in error_rules().values()
            if config.require is not None and rule.missing_part not in (None, *config.require)
        }
        silent |= {"unresolved"} if self._survey.imported else set()
        silent |= set() if config.providers else {"provider-limit"}
        return set() if self._survey.unreadable and self._survey.imported else set(names) - silent
