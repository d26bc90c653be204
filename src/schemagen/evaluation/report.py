"""What an evaluation found."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from schemagen._util.text import clip, count, printable
from schemagen.evaluation.cases import describe_tools
from schemagen.evaluation.grading import MISTAKES, Outcome

MAX_SHOWN_REQUEST = 100


@dataclass(frozen=True)
class CaseResult:
    """One request, and what the model made of it."""

    request: str
    """What the user said last."""
    tool: str | list[str | None] | None
    """The tool that should have been called, or those of which any is right."""
    arguments: dict[str, Any]
    outcome: str
    """One of "passed", "wrong-tool", "no-call", "invalid-arguments", "wrong-values" or "service-failure"."""
    detail: str
    called: str | None = None
    called_arguments: Any = None
    file: str | None = None
    """With `line`, the text to improve."""
    line: int | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    """The part of `input_tokens` that the provider's cache served."""
    id: str | None = None
    quoted: bool = False
    """Whether the request stands word for word in the definitions that were sent, so that a pass proves little."""

    @property
    def name(self) -> str:
        """What a report calls the case."""
        return self.id or f'"{clip(self.request, MAX_SHOWN_REQUEST)}"'

    @property
    def expected(self) -> str | None:
        return None if self.tool is None else describe_tools(self.tool, no_call="(no tool)")

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}: " if self.file else ""
        return printable(f"{place}{self.outcome}: {self.name}: {self.detail}")


@dataclass(frozen=True, repr=False)
class Report:
    """The results of an evaluation, in the order of its cases."""

    provider: str
    model: str
    cases: list[CaseResult]
    definition_tokens: int
    """The estimated cost of all the definitions."""

    @property
    def service_failures(self) -> list[CaseResult]:
        """The cases without a whole reply: the request failed, or the reply was cut off, filtered or refused."""
        return [case for case in self.cases if case.outcome == Outcome.SERVICE_FAILURE]

    @property
    def failures(self) -> list[CaseResult]:
        """The model's mistakes."""
        return [case for case in self.cases if case.outcome in MISTAKES]

    @property
    def passes(self) -> list[CaseResult]:
        return [case for case in self.cases if case.outcome == Outcome.PASSED]

    @property
    def accuracy(self) -> float:
        """The share of answered cases that passed, from 0 to 1; 0 when none was answered."""
        return len(self.passes) / (len(self.passes) + len(self.failures)) if self.passes else 0.0

    @property
    def confusions(self) -> Counter[tuple[str | None, str | None]]:
        """How often each expected tool was passed over for each other one."""
        return Counter((case.expected, case.called) for case in self.failures if case.outcome == Outcome.WRONG_TOOL)

    def to_dict(self) -> dict[str, Any]:
        outcomes = Counter(case.outcome for case in self.cases)
        return {
            "provider": self.provider,
            "model": self.model,
            "accuracy": self.accuracy,
            "outcomes": {outcome.value: outcomes[outcome] for outcome in Outcome},
            "confusions": [
                {"expected": expected, "called": called, "count": times}
                for (expected, called), times in self.confusions.most_common()
            ],
            "tokens": {
                "input": sum(case.input_tokens for case in self.cases),
                "output": sum(case.output_tokens for case in self.cases),
            },
            "cached_tokens": sum(case.cached_tokens for case in self.cases),
            "cases": list(map(asdict, self.cases)),
        }

    def score(self) -> str:
        """The words "27 of 30 cases (90%)"."""
        answered = len(self.passes) + len(self.failures)
        return f"{len(self.passes)} of {count(answered, 'case')} ({self.accuracy:.0%})"

    def __repr__(self) -> str:
        mistakes = [str(case) for case in self.failures]
        confusions = self.confusions.most_common()
        confused = (f"{expected or '(no tool)'} -> {called}: {times}" for (expected, called), times in confusions)
        paragraphs = mistakes, listed("Confused tools:", confused), self.service_failure_lines(), self._summary_lines()
        return join_paragraphs(paragraphs)

    def service_failure_lines(self) -> list[str]:
        details = Counter(case.detail for case in self.service_failures)
        items = (f"{count(times, 'request')}: {detail}" for detail, times in details.items())
        return listed("Service failures, which do not count against the model:", items)

    def _summary_lines(self) -> Iterator[str]:
        data = self.to_dict()
        mistakes = ", ".join(f"{outcome.replace('-', ' ')}: {data['outcomes'][outcome]}" for outcome in MISTAKES)
        cached = f" ({data['cached_tokens']:,} from the cache)" if data["cached_tokens"] else ""
        yield f"{self.model} passed {self.score()}."
        yield f"{mistakes.capitalize()}."
        yield f"Tokens used: {data['tokens']['input']:,} in{cached}, {data['tokens']['output']:,} out."
        if copied := sum(case.quoted for case in self.passes):
            yield f"No evidence, because a definition has the request word for word: {copied} of the passes."


def listed(heading: str, items: Iterable[str]) -> list[str]:
    """Indented items below their heading. Without any, there is no heading either."""
    lines = [f"  {item}" for item in items]
    return [heading, *lines] if lines else []


def join_paragraphs(paragraphs: Iterable[Iterable[str]]) -> str:
    """Text for a terminal, from the lines of each paragraph. An empty paragraph is left out."""
    return "\n\n".join(filter(None, ("\n".join(map(printable, lines)) for lines in paragraphs)))
