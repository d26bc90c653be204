"""Put cases to a model, with one version of the tools."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from schemagen.evaluation.arguments import ValueReader, reader_for
from schemagen.evaluation.cases import Case, CaseError
from schemagen.evaluation.grading import Outcome, Verdict, grade
from schemagen.evaluation.report import CaseResult, Report
from schemagen.evaluation.rounds import plan_rounds
from schemagen.evaluation.services import Reply, Service, ServiceError
from schemagen.model import DO_NOT_USE, USE_FOR, ToolSpec
from schemagen.model.problems import span_in
from schemagen.providers import Interruption, Provider, Turn, checked_definitions, estimate, tokens_of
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
    case: Case
    tools: SentTools

    def estimated_tokens(self) -> int:
        return tokens_of(self.tools.definitions) + estimate(self.case.request)

    def ask(self, service: Service) -> CaseResult:
        """Make the request, and judge the reply."""
        case = self.case
        unanswered = CaseResult(case.request, case.tool, case.arguments, Outcome.SERVICE_FAILURE.value, detail="")
        try:
            reply = service.ask(case.request, self.tools.definitions, is_reused=self.tools.is_reused)
        except ServiceError as error:
            return replace(unanswered, detail=str(error))
        result = _with_reply(unanswered, reply)
        if interruption := _interruption_of(reply.turn):
            return replace(result, detail=f"{interruption}.")

        reader = self.tools.readers.get(case.tool or "")
        verdict = grade(case, reply.turn.calls, reader=reader, provider=service.provider)
        result = replace(result, outcome=verdict.outcome.value, detail=verdict.detail)
        blamed = self.tools.specs.get(case.tool or result.called or "")
        if blamed is None or verdict.outcome is Outcome.PASSED:
            return result
        line = _docstring_line_to_improve(blamed, case, verdict)
        span = span_in(blamed, parameter=verdict.parameter, docstring_line=line)
        return replace(result, file=blamed.places.file, line=span.line)


class EvalRun:
    """The questions for some cases, in the order in which to ask them: round by round.

    `graders` gives, by a tool's name, another reading whose Python types are to judge its calls.

    Raises:
        CaseError: There are no cases.
        DefinitionError: The tools pass the provider's limits.
    """

    def __init__(
        self,
        tools: Sequence[Reading],
        provider: Provider,
        cases: Sequence[Case],
        *,
        graders: Mapping[str, Reading] | None = None,
    ) -> None:
        if not cases:
            raise CaseError(_NO_CASES)
        whole_specs = [tool.spec for tool in tools]
        self.definition_tokens = tokens_of(checked_definitions(whole_specs, provider))
        self.questions: list[Question] = []
        typed_tools = {tool.spec.name: tool for tool in tools} | dict(graders or {})
        for planned in plan_rounds(whole_specs, cases):
            specs = planned.specs(whole_specs)
            sent = SentTools(
                specs={spec.name: spec for spec in specs},
                definitions=checked_definitions(specs, provider),
                readers={spec.name: reader_for(typed_tools[spec.name], sent_as=spec) for spec in specs},
                is_reused=len(planned.case_numbers) > 1,
            )
            self.questions += [Question(number, cases[number], sent) for number in planned.case_numbers]

    @property
    def questions_in_case_order(self) -> list[Question]:
        return sorted(self.questions, key=lambda question: question.number)

    def report(self, results: Mapping[Question, CaseResult], service: Service) -> Report:
        """The report on those of its questions that have a result."""
        answered = [results[question] for question in self.questions_in_case_order if question in results]
        return Report(service.provider.name, service.model, answered)


def _interruption_of(turn: Turn) -> Interruption | None:
    """What broke off the reply, or else the one call of it that is judged."""
    if turn.calls:
        return turn.interruption or turn.calls[0].interruption
    return turn.interruption


def _with_reply(result: CaseResult, reply: Reply) -> CaseResult:
    usage = reply.usage
    result = replace(result, input_tokens=usage.input, output_tokens=usage.output, cached_tokens=usage.cached)
    if not reply.turn.calls:
        return result
    call = reply.turn.calls[0]
    return replace(result, called=str(call.name), called_arguments=call.arguments)


def _docstring_line_to_improve(spec: ToolSpec, case: Case, verdict: Verdict) -> int | None:
    """The expected tool's "Use for" or parameter; or, where no call was wanted, the called tool's "Do not use"."""
    lines: Sequence[int]
    if case.tool is None:
        lines = spec.docstring.parts.get(DO_NOT_USE, ())
    elif verdict.outcome in (Outcome.NO_CALL, Outcome.WRONG_TOOL):
        lines = spec.docstring.parts.get(USE_FOR, ())
    else:
        lines = [entry.start for entry in spec.docstring.entries if verdict.parameter in (entry.name, None)]
    return next(iter(lines), None)
