"""Run the rules on a project's sets, and filter out what the project has chosen to ignore."""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from schemagen._util.text import count, shown_path
from schemagen.lint import Rule, RuleContext, all_rules, blocking_rules, run_rules
from schemagen.lint.ignores import IgnoreFilter
from schemagen.lint.rules.unread import gap_problem, gaps_by_parameter, unfollowed_problem
from schemagen.model import REQUIRABLE, Finding, ToolProblem, ToolSpec, in_reading_order
from schemagen.project.baseline import Baseline
from schemagen.project.config import Config, any_sends_outputs
from schemagen.project.files import Patterns
from schemagen.project.inventory import Inventory
from schemagen.project.worker import Worker

_TOOLS_WORTH_A_FORK = 300


class Checker:
    """Judges one inventory. `findings` leaves the baseline to the caller, who may be about to write it."""

    def __init__(self, inventory: Inventory, config: Config) -> None:
        self._inventory = inventory
        self._config = config
        self._active_rules = [all_rules()[name] for name in config.active_rules]
        self._comments = IgnoreFilter(inventory.comments)
        self._per_file_ignores = [
            (Patterns(config.root, [pattern]), rules) for pattern, rules in config.per_file_ignores.items()
        ]

    def findings(self, *, may_fork: bool) -> list[Finding]:
        """The findings of the active rules that no comment or per-file setting hides."""
        inventory = self._inventory
        findings = list(inventory.raised)
        sets = {number: number for number in range(len(inventory.sets))}
        worker = Worker(self, run_length=1, may_fork=may_fork and len(inventory.tools) >= _TOOLS_WORTH_A_FORK)
        with contextlib.closing(worker):
            found = worker.share(Checker._judge, sets)
        for number, group in enumerate(inventory.sets):
            targets = {tool.key for tool in group.targets}
            findings += [finding for finding in self._visible(found[number]) if finding.tool_key in targets]
        if not inventory.is_narrowed:
            findings += self.unread_tool_findings()
            # Which comments hid nothing is known only after every other rule has run.
            idle = self._comments.idle(self._rules_that_could_fire(), is_selective=self._config.select is not None)
            findings += self._visible(self._run(self._active_rules, RuleContext(idle_ignores=list(idle))))
        return in_reading_order(findings)

    def unread_tool_findings(self) -> list[Finding]:
        """The findings about what may be tools and could not be read."""
        context = RuleContext(unfollowed=self._inventory.unfollowed, unread_tools=self._inventory.unread_tools)
        return self._visible(self._run(self._active_rules, context))

    def errors(self, providers: Sequence[str], baseline: Baseline) -> list[Finding]:
        """The errors that keep the sets from being sent, less those that the baseline may waive and does."""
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
                set_name=group.name if group.is_declared else "",
                is_complete=group.is_complete and not self._inventory.is_narrowed,
            )
            waivable += self._visible(self._run(waivable_rules, context))
            firm += self._run(firm_rules, context)
        return in_reading_order([*baseline.split(_only_errors(waivable)).findings, *_only_errors(firm)])

    def refusal(self, providers: Sequence[str], *, allow_conditional: bool) -> list[str]:
        """The lines that say why the tools were not read well enough to be sent; none if they were.

        Source cannot tell whether a tool that is registered under a condition is there, so only with
        `allow_conditional` is one let through.
        """
        inventory = self._inventory
        if inventory.unreadable:
            return [f"{count(len(inventory.unreadable), 'file')} could not be read, so nothing was done."]
        specs = [tool.spec for tool in inventory.tools]
        with_output = any_sends_outputs(providers)
        problems = [
            gap_problem(spec, *gaps[0]) for spec in specs if (gaps := gaps_by_parameter(spec, with_output=with_output))
        ]
        if not (inventory.is_imported or allow_conditional):
            message = "is registered only under a condition, or may be renamed at run time"
            problems += [ToolProblem(spec, message, hint="") for spec in specs if spec.origin.is_conditional]
        if inventory.is_imported and not problems:
            return []
        unread = [problem.finding("unresolved", "warning") for problem in problems]
        unfollowed = map(unfollowed_problem, inventory.unfollowed)
        unread += self._visible(problem.finding("unresolved", "warning") for problem in unfollowed)
        lines = [f"{shown_path(item.file)}:{item.line}:{item.column}: {item.message}." for item in unread]
        if inventory.is_imported:
            return [*lines, "Importing does not show that value. Write it out, or name a Toolset as module:attribute."]
        return [*lines, "Use --import to read it by running the module."] if lines else []

    def _visible(self, findings: Iterable[Finding]) -> list[Finding]:
        """Drop what comments and per-file settings hide."""
        return [finding for finding in findings if not self._is_hidden(finding)]

    def _run(self, rules: Iterable[Rule], context: RuleContext) -> list[Finding]:
        return run_rules(rules, context, self._config.severity)

    def _judge(self, set_number: int) -> list[Finding]:
        """The findings in one set, before any filter. Only the rules that compare tools see those not asked for."""
        group = self._inventory.sets[set_number]
        whole = RuleContext(
            tools=[tool.spec for tool in group.tools],
            thresholds=self._config.thresholds,
            providers=self._config.providers,
            set_name=group.name if group.is_declared else None,
            is_complete=group.is_complete,
        )
        asked_for = replace(whole, tools=group.specs)
        return [
            each for rule in self._active_rules for each in self._run([rule], whole if rule.sees_set else asked_for)
        ]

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


def _as_we_send_it(spec: ToolSpec) -> ToolSpec:
    """The tool without the facts of its framework's own definition, which do not hold for ours."""
    return replace(spec, origin=spec.origin._replace(exposed_injected=())) if spec.origin.exposed_injected else spec


def _is_waivable(rule: Rule) -> bool:
    """Whether the definitions would still be right, as they are with a missing part or a warning made an error."""
    return rule.missing_part is not None or rule.severity == "warning"


def _only_errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]
