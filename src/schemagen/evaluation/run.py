"""Put cases to a model, with one version of the tools."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from schemagen._util.paths import shown_path
from schemagen.evaluation.arguments import ValueReader, reader_for
from schemagen.evaluation.cases import Case
from schemagen.evaluation.grading import Outcome, Verdict, grade
from schemagen.evaluation.report import CaseResult, Report
from schemagen.evaluation.rounds import Wording, plan_rounds
from schemagen.evaluation.services import Request, Service, ServiceError
from schemagen.model import DO_NOT_USE, USE_FOR, ToolSpec
from schemagen.model.problems import span_in
from schemagen.project.errors import UsageError
from schemagen.providers import Provider, checked_definitions, estimate, tokens_of
from schemagen.readers.reading import Reading

_NO_CASES = 'there are no cases. Write an example as "a request" -> call(...), or give a file of cases.'


@dataclass(frozen=True)
class SentTools:
    """The tools as one round of cases sends them."""

    specs: Mapping[str, ToolSpec]
    definitions: list[Any]
    readers: Mapping[str, ValueReader]
    is_reused: bool
    """Whether more than one request carries these definitions."""


@dataclass(frozen=True, eq=False)
class Question:
    """One request to make."""

    number: int
    """The position of its case in the run."""
    repeat: int
    case: Case
    tools: SentTools
    is_quoted: bool

    @property
    def request(self) -> Request:
        return Request(self.case.messages, self.tools.definitions, self.repeat, is_reused=self.tools.is_reused)

    def estimated_tokens(self) -> int:
        messages = self.case.messages
        calls = [call for message in messages for call in message.get("tool_calls", ())]
        return tokens_of([*self.tools.definitions, *calls]) + sum(estimate(one["content"] or "") for one in messages)

    def ask(self, service: Service) -> CaseResult:
        """Make the request, and judge the reply."""
        case = self.case
        result = partial(
            CaseResult, case.request, case.tool, case.arguments, id=case.id, quoted=self.is_quoted, identity=repr(case)
        )
        try:
            turn, usage = service.ask(self.request)
        except ServiceError as error:
            return result(Outcome.SERVICE_FAILURE.value, str(error))
        result = partial(result, input_tokens=usage.input, output_tokens=usage.output, cached_tokens=usage.cached)
        if turn.interruption:
            return result(Outcome.SERVICE_FAILURE.value, f"{turn.interruption}.")
        verdict = grade(case, turn.calls, readers=self.tools.readers, provider=service.provider)
        if verdict.call:
            result = partial(result, called=str(verdict.call.name), called_arguments=verdict.call.arguments)
        return self._with_place(result(verdict.outcome.value, verdict.detail), verdict)

    def _with_place(self, result: CaseResult, verdict: Verdict) -> CaseResult:
        """Point a mistake at the text that could prevent it."""
        is_unwanted = result.called in self.case.never or not any(self.case.right)
        is_right_tool = verdict.outcome in (Outcome.INVALID_ARGUMENTS, Outcome.WRONG_VALUES)
        name = result.called if is_unwanted or is_right_tool else next(filter(None, self.case.right))
        spec = self.tools.specs.get(name or "")
        if spec is None or verdict.outcome is Outcome.PASSED:
            return result
        if is_right_tool:
            lines = [entry.start for entry in spec.docstring.entries if verdict.parameter in (entry.name, None)]
        else:
            lines = list(spec.docstring.parts.get(DO_NOT_USE if is_unwanted else USE_FOR, ()))
        span = span_in(spec, parameter=verdict.parameter, docstring_line=next(iter(lines), None))
        return replace(result, file=shown_path(spec.places.file), line=span.line)


class EvalRun:
    """The questions for some cases, in the order in which to ask them: round by round.

    `graders` gives, by a tool's name, another reading whose Python types are to judge its calls. `as_sent` gives a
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
        as_sent: Callable[[ToolSpec], ToolSpec] = lambda spec: spec,
        examples: bool = True,
        result_note: bool = False,
    ) -> None:
        if not cases:
            raise UsageError(_NO_CASES)
        self.tools, self.provider, self.cases, self.repeat = tools, provider, cases, repeat
        define = partial(checked_definitions, provider=provider, examples=examples, result_note=result_note)
        whole_specs = [as_sent(tool.spec) for tool in tools]
        self._definition_tokens = tokens_of(define(whole_specs))
        self.questions: list[Question] = []
        typed_tools = {tool.spec.name: tool for tool in tools} | dict(graders or {})
        for planned in plan_rounds([tool.spec for tool in tools], cases):
            specs = planned.specs(whole_specs)
            sent = SentTools(
                specs={spec.name: spec for spec in specs},
                definitions=define(specs),
                readers={spec.name: reader_for(typed_tools[spec.name], sent_as=spec) for spec in specs},
                is_reused=len(planned.case_numbers) * repeat > 1,
            )
            wording = Wording(sent.definitions)
            for number in planned.case_numbers:
                is_quoted = wording.quotes(cases[number])
                self.questions += [Question(number, index, cases[number], sent, is_quoted) for index in range(repeat)]

    @property
    def questions_in_case_order(self) -> list[Question]:
        return sorted(self.questions, key=lambda question: question.number)

    def report(self, results: Mapping[Question, CaseResult], service: Service) -> Report:
        """The report on those of its questions that have a result."""
        answered = [results[question] for question in self.questions_in_case_order if question in results]
        return Report(service.provider.name, service.model, answered, self._definition_tokens)
