"""The tests that `--schemagen` adds: one for each tool's findings, and one for each case with its recorded replies."""

from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from schemagen._util.text import clip, printable, shown_path
from schemagen.evaluation.grading import Outcome
from schemagen.evaluation.plan import plan_for_project
from schemagen.evaluation.replies import Replies
from schemagen.evaluation.services import Service, providers_with_clients
from schemagen.model import DefinitionError, UsageError
from schemagen.project.config import Config, load_config
from schemagen.project.project import Project
from schemagen.providers import get_provider

_MAX_NAME_CHARACTERS = 80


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
            config = load_config({}, None, [target.partition("::")[0] for target in self.config.args])
            tests = [*_tool_tests(config), *_case_tests(config)]
        except (UsageError, DefinitionError) as error:
            raise self.CollectError(str(error)) from None
        uses: Counter[str] = Counter()
        for kind, subject, faults in tests:
            name = f"{kind}[{printable(clip(subject, _MAX_NAME_CHARACTERS))}]"
            uses[name] += 1
            yield Verification.from_parent(self, name=f"{name}{uses[name]}" if uses[name] > 1 else name, faults=faults)


class Verification(pytest.Item):
    def __init__(self, *, faults: list[str], **options: Any) -> None:
        super().__init__(**options)
        self._faults = faults
        self.funcargs: dict[str, object] = {}  # Plugins such as pytest-lsp fail on an item without it.

    def runtest(self) -> None:
        if self._faults:
            pytest.fail("\n".join(self._faults), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _tool_tests(config: Config) -> Iterator[tuple[str, str, list[str]]]:
    """A test fails for the findings that would fail `check`. Those that belong to no tool share one test."""
    project = Project([], config)
    inventory = project.load(with_neighbours=True)
    inventory.require_readable()
    findings = project.check(inventory).findings
    if not findings:
        inventory.require_some_tool()
    by_tool: dict[Any, list[str]] = {tool.key: [] for tool in inventory.tools}
    others: list[str] = []
    for finding in findings:
        if config.strict or finding.severity == "error":
            by_tool.get(finding.tool_key, others).append(str(replace(finding, file=shown_path(finding.file))))
    yield from (("tool", key.name, own) for key, own in by_tool.items())
    if others:
        yield "project", "other findings", others


def _case_tests(config: Config) -> Iterator[tuple[str, str, list[str]]]:
    if not (config.cases and config.replies):
        return
    if config.model is None:
        raise UsageError("name the model that gave the replies, as `model` in [tool.schemagen].")
    project = Project([], replace(config, importing=config.importing is not False), is_exact=True)
    inventory = project.load()
    inventory.require_readable()
    replies = Replies(config.replies)
    if len(inventory.sets) > 1:
        raise UsageError("the cases need one set of tools, but there are several. Narrow `paths` in [tool.schemagen].")
    choices = providers_with_clients()
    # A project exports for several providers, so the replies tell which one was asked.
    for name in [name for name in config.providers if name in choices] or choices:
        service = Service(None, get_provider(name), config.model, config.reasoning_effort, replies)
        plan = plan_for_project(inventory, config, service.provider)
        if any(service.kept_reply(question.request) for question in plan.questions):
            break
    for case, repeats in zip(plan.cases, plan.by_case, strict=True):
        results = (question.ask(service) for question in repeats)
        mistakes = dict.fromkeys(str(result) for result in results if result.outcome != Outcome.PASSED)
        note = f"{case.place}: note: the case is written here."
        yield "case", case.id or case.request, [*mistakes, note] if mistakes else []
