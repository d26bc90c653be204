"""Put one case to a model, with one version of the tools."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from schemagen._util.text import shown_path
from schemagen.evaluation.arguments import ValueReader
from schemagen.evaluation.cases import Case
from schemagen.evaluation.grading import Outcome, Verdict, grade
from schemagen.evaluation.report import CaseResult
from schemagen.evaluation.services import Request, Service, ServiceError
from schemagen.lint.parameter import ToolParameter
from schemagen.model import DO_NOT_USE, USE_FOR, ToolSpec, span_in
from schemagen.providers import estimate, tokens_of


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
