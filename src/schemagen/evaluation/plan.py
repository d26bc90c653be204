"""The questions of an evaluation: each case, put to a model with today's tools and perhaps an earlier export."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from schemagen._util.text import shown_path
from schemagen.evaluation.arguments import ValueReader, reader_for
from schemagen.evaluation.cases import Case, all_cases
from schemagen.evaluation.comparison import Comparison, Pair
from schemagen.evaluation.grading import Outcome, Verdict, grade
from schemagen.evaluation.report import CaseResult, Report
from schemagen.evaluation.rounds import Wording, plan_rounds, without_answers
from schemagen.evaluation.services import Request, Service, ServiceError
from schemagen.json_schema.walk import transform, without
from schemagen.lint.parameter import ToolParameter
from schemagen.model import DO_NOT_USE, USE_FOR, ToolSpec, UsageError, span_in
from schemagen.project.config import Config
from schemagen.project.inventory import Inventory
from schemagen.project.storage import read_text
from schemagen.providers import Provider, checked_definitions, estimate, parse_definitions, tokens_of
from schemagen.readers.declaration import Policy, Reading
from schemagen.readers.json_tools import read_json_text
from schemagen.readers.served import as_served

_NO_CASES = 'there are no cases. Write an example as "a request" -> call(...), or give a file of cases.'


@dataclass(frozen=True, eq=False)
class Question:
    case: Case
    request: Request
    specs: Mapping[str, ToolSpec]
    """The tools as the request has them."""
    readers: Mapping[str, ValueReader]
    is_quoted: bool

    def estimated_tokens(self) -> int:
        messages = self.case.messages
        calls = [call for message in messages for call in message.get("tool_calls", ())]
        return tokens_of([*self.request.tools, *calls]) + sum(estimate(one["content"] or "") for one in messages)

    def ask(self, service: Service) -> CaseResult:
        case = self.case
        result = partial(CaseResult, case.request, case.tool, case.arguments, id=case.id, quoted=self.is_quoted)
        try:
            turn, usage = service.ask(self.request)
        except ServiceError as error:
            return result(Outcome.SERVICE_FAILURE.value, str(error))
        result = partial(result, input_tokens=usage.input, output_tokens=usage.output, cached_tokens=usage.cached)
        if turn.interruption:
            return result(Outcome.SERVICE_FAILURE.value, f"{turn.interruption}.")
        verdict = grade(case, turn.calls, readers=self.readers, provider=service.provider)
        if verdict.call:
            result = partial(result, called=str(verdict.call.name), called_arguments=verdict.call.arguments)
        return self._with_place(result(verdict.outcome.value, verdict.detail), verdict)

    def _with_place(self, result: CaseResult, verdict: Verdict) -> CaseResult:
        """Point a mistake at the text that could prevent it."""
        is_unwanted = result.called in self.case.never or not any(self.case.right)
        is_right_tool = verdict.outcome in (Outcome.INVALID_ARGUMENTS, Outcome.WRONG_VALUES)
        name = result.called if is_unwanted or is_right_tool else next(filter(None, self.case.right))
        spec = self.specs.get(name or "")
        if spec is None or verdict.outcome is Outcome.PASSED:
            return result
        if is_right_tool:
            meant = [each for each in spec.parameters if verdict.parameter in (each.name, each.key, None)]
            lines = [entry.start for each in meant if (entry := ToolParameter(spec, each).entry)]
        else:
            lines = list(spec.docstring.parts.get(DO_NOT_USE if is_unwanted else USE_FOR, ()))
        span = span_in(spec, parameter=verdict.parameter, docstring_line=next(iter(lines), None))
        return replace(result, file=shown_path(spec.places.file), line=span.line)


class Plan:
    """The questions for some cases, in the order in which to ask them: round by round.

    `graders` gives, by a tool's name, another reading whose Python types are to judge its calls. `sent` has each
    tool as production passes it on. `examples` and `result_note` are as in an export.

    Raises:
        UsageError: There are no cases.
        DefinitionError: The tools pass the provider's limits.
    """

    def __init__(
        self,
        tools: Sequence[Reading],
        provider: Provider,
        cases: Sequence[Case],
        *,
        repeat: int = 1,
        graders: Mapping[str, Reading] | None = None,
        sent: Sequence[ToolSpec] = (),
        examples: bool = True,
        result_note: bool = False,
    ) -> None:
        if not cases:
            raise UsageError(_NO_CASES)
        self._tools, self._provider, self.cases, self._repeat = tools, provider, cases, repeat
        self._earlier: tuple[str, Plan] | None = None
        define = partial(checked_definitions, provider=provider, examples=examples, result_note=result_note)
        whole_specs = sent or [tool.spec for tool in tools]
        self._definition_tokens = tokens_of(define(whole_specs))
        self.questions: list[Question] = []
        self.by_case: list[list[Question]] = [[] for _ in cases]
        """The repeats of each case, with today's tools."""
        typed_tools = {tool.spec.name: tool for tool in tools} | dict(graders or {})
        for held_out, numbers in plan_rounds([tool.spec for tool in tools], whole_specs, cases):
            specs = {spec.name: without_answers(spec, held_out.get(spec.name)) for spec in whole_specs}
            readers = {name: reader_for(typed_tools[name], sent_as=spec) for name, spec in specs.items()}
            definitions, is_reused = define(list(specs.values())), len(numbers) * repeat > 1
            wording = Wording(definitions)
            for number in numbers:
                case, is_quoted = cases[number], wording.quotes(cases[number])
                requests = (Request(case.messages, definitions, index, is_reused) for index in range(repeat))
                self.by_case[number] = [Question(case, request, specs, readers, is_quoted) for request in requests]
                self.questions += self.by_case[number]

    def compare_with(self, path: Path) -> None:
        """Also ask an export the cases that it could pass at all, which are those whose tool it has.

        An export has no Python types. Where a tool differs from today's only in its wording, today's types judge its
        calls, so that the same answer gets the same verdict on both sides.
        """
        file, export, provider = shown_path(path), _specs_of_export(path), self._provider
        cases = [case for case in self.cases if not case.right or case.right.keys() & {None, *export}]
        if not cases:
            raise UsageError(f"{file} has none of the tools that the cases expect. Compare an export of this set.")
        graders = {
            name: tool
            for tool in self._tools
            if (name := tool.spec.name) in export and _shape(export[name], provider) == _shape(tool.spec, provider)
        }
        earlier = Plan(list(map(Reading, export.values())), provider, cases, repeat=self._repeat, graders=graders)
        self._earlier = file, earlier
        self.questions += earlier.questions

    def report(self, results: Mapping[Question, CaseResult], model: str) -> Report:
        """The report on those questions that have a result."""
        answered = [results[question] for question in chain(*self.by_case) if question in results]
        today = Report(self._provider.name, model, answered, self._definition_tokens)
        if self._earlier is None:
            return today
        file, earlier = self._earlier
        before, now = earlier._answers(results), self._answers(results)
        both = [Pair(before[case], answers) for case, answers in now.items() if answers and before.get(case)]
        pairs = [pair for pair in both if not any(result.quoted for result in pair.earlier + pair.today)]
        quoted, unanswered, report = len(both) - len(pairs), len(now) - len(both), earlier.report(results, model)
        return Comparison(**vars(today), file=file, earlier=report, pairs=pairs, quoted=quoted, unanswered=unanswered)

    def _answers(self, results: Mapping[Question, CaseResult]) -> dict[str, list[CaseResult]]:
        """The whole replies to each case that was asked. Equal cases count as one."""
        answers: dict[str, list[CaseResult]] = {}
        for question in filter(results.get, chain(*self.by_case)):
            repeats = answers.setdefault(repr(question.case), [])
            if results[question].outcome != Outcome.SERVICE_FAILURE:
                repeats.append(results[question])
        return answers


def plan_for_project(inventory: Inventory, config: Config, provider: Provider) -> Plan:
    """The project's cases, on its tools as production sends them."""
    readings = [tool.reading or Reading(tool.spec) for tool in inventory.tools]
    sent = [as_served(reading.spec) for reading in readings]
    tools = [reading.changed(name=spec.name) for reading, spec in zip(readings, sent, strict=True)]
    cases = all_cases(tools, config.cases, config.system)
    options = {"examples": config.examples, "result_note": config.result_note}
    return Plan(tools, provider, cases, repeat=config.repeat, graders=None, sent=sent, **options)


def _specs_of_export(path: Path) -> dict[str, ToolSpec]:
    file = shown_path(path)
    specs = read_json_text(read_text(path), file=file, policy=Policy(require=frozenset()))
    if not specs:
        raise UsageError(f"{file} holds no tool. Give --against a file that `schemagen export` wrote.")
    return {spec.name: spec for spec in specs}


def _shape(spec: ToolSpec, provider: Provider) -> Any:
    """The schema that the model gets for a tool, without its wording."""
    (definition,) = parse_definitions(checked_definitions([spec], provider))
    return transform(definition.schema or {}, lambda node: without(node, "description", "title", "examples"))
