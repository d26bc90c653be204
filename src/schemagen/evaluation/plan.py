"""A whole evaluation: today's tools, and perhaps an earlier export beside them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from schemagen._util.paths import shown_path
from schemagen.evaluation.cases import cases_from_examples, cases_from_file
from schemagen.evaluation.comparison import Comparison
from schemagen.evaluation.report import CaseResult, Report
from schemagen.evaluation.run import EvalRun, Question
from schemagen.evaluation.services import Service
from schemagen.json_schema.walk import transform, without
from schemagen.model import Schema, ToolSpec
from schemagen.project.config import Config
from schemagen.project.errors import UsageError
from schemagen.project.inventory import Inventory
from schemagen.project.storage import read_text
from schemagen.providers import Provider, checked_definitions, parse_definitions
from schemagen.readers.declaration import Policy
from schemagen.readers.json_text import JsonError
from schemagen.readers.json_tools import read_json_text
from schemagen.readers.reading import Reading
from schemagen.readers.served import as_served


class Plan(NamedTuple):
    """What is to be asked."""

    today: EvalRun
    earlier: EvalRun | None = None
    earlier_file: str = ""

    @property
    def questions(self) -> list[Question]:
        return self.today.questions + (self.earlier.questions if self.earlier else [])

    def against(self, path: Path) -> "Plan":
        """Also ask an export the cases that it could pass at all, which are those whose tool it has.

        An export has no Python types. Where a tool differs from today's only in its wording, today's types judge its
        calls, so that the same answer gets the same verdict on both sides.
        """
        file, today = shown_path(path), self.today
        export = _specs_of_export(path)
        cases = [case for case in today.cases if not case.right or case.right.keys() & {None, *export}]
        if not cases:
            raise UsageError(f"{file} has none of the tools that the cases expect. Compare an export of this set.")
        graders = {
            name: tool
            for tool in today.tools
            if (name := tool.spec.name) in export
            and _sent_shape(export[name], today.provider) == _sent_shape(tool.spec, today.provider)
        }
        tools = [Reading(spec) for spec in export.values()]
        return Plan(today, EvalRun(tools, today.provider, cases, repeat=today.repeat, graders=graders), file)

    def report(self, results: Mapping[Question, CaseResult], service: Service) -> Report:
        """The report on those questions that have a result."""
        today = self.today.report(results, service)
        if self.earlier is None:
            return today
        return Comparison(**vars(today), file=self.earlier_file, earlier=self.earlier.report(results, service))


def plan_for_project(inventory: Inventory, config: Config, provider: Provider) -> Plan:
    """The project's cases, on its tools as production sends them."""
    tools = [(tool.reading or Reading(tool.spec)).changed(name=as_served(tool.spec).name) for tool in inventory.tools]
    cases = cases_from_examples(tools) + (cases_from_file(config.cases, tools) if config.cases else [])
    system = read_text(config.system) if config.system else None
    run = EvalRun(
        tools,
        provider,
        [case.with_system(system) for case in cases],
        repeat=config.repeat,
        as_sent=as_served,
        examples=config.examples,
        result_note=config.result_note,
    )
    return Plan(run)


def _specs_of_export(path: Path) -> dict[str, ToolSpec]:
    file = shown_path(path)
    try:
        specs = read_json_text(read_text(path), file=file, policy=Policy(require=frozenset()))
    except JsonError as error:
        raise UsageError(str(error)) from None
    if not specs:
        raise UsageError(f"{file} holds no tool. Give --against a file that `schemagen export` wrote.")
    return {spec.name: spec for spec in specs}


def _sent_shape(spec: ToolSpec, provider: Provider) -> Any:
    """The schema that the model gets for a tool, without its wording."""
    (definition,) = parse_definitions(checked_definitions([spec], provider))
    return transform(definition.schema or {}, _without_wording)


def _without_wording(node: Schema) -> Schema:
    return without(node, "description", "title", "examples")
