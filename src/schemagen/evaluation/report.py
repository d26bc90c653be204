"""What an evaluation found."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from schemagen.evaluation.grading import MISTAKES, PASSED, SERVICE_FAILURE
from schemagen.text import clip, count, printable


@dataclass(frozen=True)
class CaseResult:
    request: str
    tool: str | None
    """The tool that should have been called."""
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


@dataclass(frozen=True, repr=False)
class Report:
    provider: str
    model: str
    cases: list[CaseResult]

    @property
    def service_failures(self) -> list[CaseResult]:
        return [case for case in self.cases if case.outcome == SERVICE_FAILURE]

    @property
    def failures(self) -> list[CaseResult]:
        """The model's mistakes."""
        return [case for case in self.cases if case.outcome in MISTAKES]

    @property
    def accuracy(self) -> float:
        """The share of answered cases that passed, from 0 to 1; 0 when none was answered."""
        answered = len(self.cases) - len(self.service_failures)
        return (answered - len(self.failures)) / answered if answered else 0.0

    @property
    def confusions(self) -> Counter[tuple[str | None, str | None]]:
        """How often each expected tool was passed over for each other one."""
        return Counter((case.tool, case.called) for case in self.failures if case.called not in (None, case.tool))

    def to_dict(self) -> dict[str, Any]:
        outcomes = Counter(case.outcome for case in self.cases)
        return {
            "provider": self.provider,
            "model": self.model,
            "accuracy": self.accuracy,
            "outcomes": {outcome: outcomes[outcome] for outcome in (PASSED, *MISTAKES, SERVICE_FAILURE)},
            "confusions": [
                {"expected": expected, "called": called, "count": times}
                for (expected, called), times in self.confusions.most_common()
            ],
            "tokens": {
                "input": sum(case.input_tokens for case in self.cases),
                "output": sum(case.output_tokens for case in self.cases),
            },
            "cases": [asdict(case) for case in self.cases],
        }

    def __repr__(self) -> str:
        """The whole report, so that a failing `assert` in pytest shows it."""
        data = self.to_dict()
        lines = []
        for case in self.failures:
            place = f"{case.file}:{case.line}: " if case.file else ""
            lines.append(f'{place}{case.outcome}: "{clip(case.request, 100)}": {case.detail}')
        if data["confusions"]:
            lines += ["", "Confused tools:"]
            lines += [
                f"  {row['expected'] or '(no tool)'} -> {row['called']}: {row['count']}" for row in data["confusions"]
            ]
        if self.service_failures:
            lines += ["", "Service failures, which do not count against the model:"]
            details = Counter(case.detail for case in self.service_failures)
            lines += [f"  {count(times, 'request')}: {detail}" for detail, times in details.items()]
        answered = len(self.cases) - len(self.service_failures)
        mistakes = ", ".join(f"{outcome.replace('-', ' ')}: {data['outcomes'][outcome]}" for outcome in MISTAKES)
        lines += [
            "",
            f"{self.model} passed {answered - len(self.failures)} of {count(answered, 'case')} ({self.accuracy:.0%}).",
            f"{mistakes.capitalize()}.",
            f"Tokens used: {data['tokens']['input']:,} in, {data['tokens']['output']:,} out.",
        ]
        return "\n".join(map(printable, lines)).strip()
