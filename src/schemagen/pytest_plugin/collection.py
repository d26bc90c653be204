"""The tests that `--schemagen` adds: one for each tool's findings, and one for each case with its recorded replies."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from schemagen._util.paths import shown_path
from schemagen._util.text import clip, printable
from schemagen.evaluation.grading import Outcome
from schemagen.evaluation.plan import plan_for_project
from schemagen.evaluation.replies import Replies
from schemagen.evaluation.run import EvalRun, Question
from schemagen.evaluation.services import Service, providers_with_clients
from schemagen.model import DefinitionError, Finding
from schemagen.project.config import Config, load_config
from schemagen.project.errors import UsageError
from schemagen.project.inventory import Inventory
from schemagen.project.project import Project
from schemagen.providers import get_provider

_MAX_NAME_CHARACTERS = 80
_Faults = Callable[[], list[str]]


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    if isinstance(collector, pytest.Session):
        report.result.append(ProjectTests.from_parent(collector, name="schemagen", nodeid="schemagen"))
    return report


class ProjectTests(pytest.Collector):
    def collect(self) -> Iterator["Verification"]:
        try:
            config = load_config({}, None, [])
            tests = [*_tool_tests(config), *_case_tests(config)]
        except (UsageError, DefinitionError) as error:
            raise self.CollectError(str(error)) from None
        uses: Counter[str] = Counter()
        for kind, subject, find_faults in tests:
            name = f"{kind}[{printable(clip(subject, _MAX_NAME_CHARACTERS))}]"
            uses[name] += 1
            unique_name = name if uses[name] == 1 else f"{name}{uses[name]}"
            yield Verification.from_parent(self, name=unique_name, find_faults=find_faults)


class Verification(pytest.Item):
    def __init__(self, *, find_faults: _Faults, **options: Any) -> None:
        super().__init__(**options)
        self._find_faults = find_faults

    def runtest(self) -> None:
        if faults := self._find_faults():
            pytest.fail("\n".join(faults), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _tool_tests(config: Config) -> Iterator[tuple[str, str, _Faults]]:
    """A test fails for the findings that would fail `check`. Those that belong to no tool share one test."""
    project = Project([], config)
    inventory = project.load(with_neighbours=True)
    if inventory.unreadable:
        raise UsageError(*(f"{file.place}: {file.reason}. {file.hint}" for file in inventory.unreadable))
    findings = project.check(inventory).findings
    if not findings:
        inventory.require_some_tool()
    by_tool: dict[Any, list[Finding]] = {tool.key: [] for tool in inventory.tools}
    others: list[Finding] = []
    for finding in findings:
        if config.strict or finding.severity == "error":
            by_tool.get(finding.tool_key, others).append(finding)
    for key, own in by_tool.items():
        yield "tool", key.name, partial(_finding_lines, own)
    if others:
        yield "project", "other findings", partial(_finding_lines, others)


def _finding_lines(findings: Sequence[Finding]) -> list[str]:
    return [str(replace(finding, file=shown_path(finding.file))) for finding in findings]


def _case_tests(config: Config) -> Iterator[tuple[str, str, _Faults]]:
    if not (config.cases and config.replies):
        return
    if config.model is None:
        raise UsageError("name the model that gave the replies, as `model` in [tool.schemagen].")
    project = Project([], replace(config, importing=config.importing is not False, cache=False), is_exact=True)
    inventory = project.load()
    if len(inventory.sets) > 1:
        raise UsageError("the cases need one set of tools, but there are several. Narrow `paths` in [tool.schemagen].")
    if inventory.unreadable:
        raise UsageError(*(f"{file.place}: {file.reason}. {file.hint}" for file in inventory.unreadable))
    run, service = _recorded_run(inventory, config, Replies(config.replies))
    repeats = defaultdict(list)
    for question in run.questions:
        repeats[question.number].append(question)
    for number, case in enumerate(run.cases):
        yield "case", case.id or case.request, partial(_mistake_lines, repeats[number], service)


def _recorded_run(inventory: Inventory, config: Config, replies: Replies) -> tuple[EvalRun, Service]:
    """A project exports for several providers, so the replies tell which one was asked."""
    choices = providers_with_clients()
    for name in [name for name in config.providers if name in choices] or choices:
        service = Service(None, get_provider(name), config.model or "", config.reasoning_effort, replies)
        run = plan_for_project(inventory, config, service.provider).today
        if any(service.kept_reply(question.request) for question in run.questions):
            break
    return run, service


def _mistake_lines(repeats: Sequence[Question], service: Service) -> list[str]:
    results = (question.ask(service) for question in repeats)
    lines = [str(result) for result in results if result.outcome != Outcome.PASSED]
    return lines and [*dict.fromkeys(lines), f"{repeats[0].case.place}: note: the case is written here."]
