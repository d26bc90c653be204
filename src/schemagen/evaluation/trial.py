"""Put a set of cases to a model."""

import queue
import threading
from collections.abc import Iterator, Sequence
from typing import Any

from schemagen.evaluation.cases import Case, CaseError, without_answer
from schemagen.evaluation.grading import NO_CALL, PASSED, SERVICE_FAILURE, WRONG_TOOL, Verdict, grade
from schemagen.evaluation.report import CaseResult
from schemagen.evaluation.services import PROVIDERS, ServiceError, ask
from schemagen.model import DO_NOT_USE, USE_FOR
from schemagen.model.problems import span_in
from schemagen.providers import checked_definitions, estimate, get_provider, tokens_of
from schemagen.readers.reading import Reading


class EvalRun:
    def __init__(self, tools: Sequence[Reading], provider: str, cases: Sequence[Case]) -> None:
        """Raises `CaseError` or `DefinitionError` for what would make every request pointless."""
        if provider not in PROVIDERS:
            raise CaseError(f'there is no client for the provider "{provider}". Choose from: {", ".join(PROVIDERS)}.')
        if not cases:
            raise CaseError(
                'there are no cases. Write an example as "a request" -> call(...), or give a file of cases.'
            )
        specs = [tool.spec for tool in tools]
        self._tools = {tool.spec.name: tool for tool in tools}
        checked_definitions(specs, provider)
        self.cases = cases
        self._specs = {spec.name: spec for spec in specs}
        self._provider = provider

    def estimated_tokens(self, case: Case) -> int:
        return tokens_of(self._definitions(case)) + estimate(case.request)

    def run(self, client: Any, model: str, *, jobs: int = 1) -> Iterator[CaseResult]:
        """The results in the cases' order. After Ctrl-C, those that are already there, and then the interrupt."""
        waiting: queue.SimpleQueue[tuple[int, Case] | None] = queue.SimpleQueue()
        finished: queue.SimpleQueue[tuple[int, CaseResult | Exception]] = queue.SimpleQueue()
        stopped = threading.Event()

        def work() -> None:
            while (job := waiting.get()) and not stopped.is_set():
                try:
                    finished.put((job[0], self._try(job[1], client, model)))
                except Exception as error:
                    finished.put((job[0], error))

        workers = min(jobs, len(self.cases))
        for job in (*enumerate(self.cases), *[None] * workers):
            waiting.put(job)
        ready: dict[int, CaseResult] = {}
        try:
            for _ in range(workers):
                # A pool's threads would keep the process alive after Ctrl-C until their requests end.
                threading.Thread(target=work, daemon=True).start()
            for index in range(len(self.cases)):
                while index not in ready:
                    position, result = finished.get()
                    if isinstance(result, Exception):
                        raise result
                    ready[position] = result
                yield ready.pop(index)
        except KeyboardInterrupt:
            stopped.set()
            arrived = ready | dict(finished.get() for _ in range(finished.qsize()))
            yield from (item for _, item in sorted(arrived.items()) if isinstance(item, CaseResult))
            raise
        finally:
            stopped.set()

    def _definitions(self, case: Case) -> list[Any]:
        return checked_definitions([without_answer(spec, case) for spec in self._specs.values()], self._provider)

    def _try(self, case: Case, client: Any, model: str) -> CaseResult:
        try:
            reply = ask(client, self._provider, model, case.request, self._definitions(case))
        except ServiceError as error:
            return CaseResult(*case, SERVICE_FAILURE, str(error))
        calls = get_provider(self._provider).read_calls(reply.response)
        verdict = grade(case, calls, self._tools.get(case.tool or ""), self._provider)
        called, arguments = (str(calls[0].name), calls[0].arguments) if calls else (None, None)
        file, line = self._text_to_improve(case, called, verdict)
        return CaseResult(*case, *verdict[:2], called, arguments, file, line, reply.input_tokens, reply.output_tokens)

    def _text_to_improve(self, case: Case, called: str | None, verdict: Verdict) -> tuple[str | None, int | None]:
        """The expected tool's "Use for" or parameter; or, where no call was wanted, the called tool's "Do not use"."""
        spec = self._specs.get(case.tool or called or "")
        if spec is None or verdict.outcome == PASSED:
            return None, None
        role = {NO_CALL: USE_FOR, WRONG_TOOL: USE_FOR if case.tool else DO_NOT_USE}.get(verdict.outcome, "")
        entries = [entry.start for entry in spec.docstring.entries if verdict.parameter in (entry.name, None)]
        lines = spec.docstring.parts.get(role, ()) if role else entries
        return spec.places.file, span_in(spec, parameter=verdict.parameter, docstring_line=next(iter(lines), None)).line
