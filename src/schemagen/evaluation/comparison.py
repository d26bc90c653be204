"""Today's results beside those of an earlier export, case by case."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist, fmean
from typing import Any, NamedTuple

from schemagen._util.text import count
from schemagen.evaluation.grading import MISTAKES, Outcome
from schemagen.evaluation.report import CaseResult, Report, join_paragraphs, listed

SIGNIFICANCE = 0.05
MIN_CHANGED_CASES = 6
"""With fewer, the sign test cannot reach that significance even if all go one way."""
WORTHWHILE_GAIN = 0.1
_Z_OF_SIGNIFICANCE = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)
_Z_OF_POWER = NormalDist().inv_cdf(0.8)


def sign_test(gains: Sequence[float]) -> float:
    """The exact two-sided p-value: how often tossing a coin for each changed case gives so uneven a split."""
    won, lost = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
    as_uneven = sum(math.comb(won + lost, fewer) for fewer in range(min(won, lost) + 1))
    return float(min(1.0, 2 * as_uneven / 2 ** (won + lost)))


def gain_interval(gains: Sequence[float]) -> tuple[float, float]:
    """The mean gain's 95% interval, by Agresti and Min (2005), which adds half a case of each of the four kinds."""
    size = len(gains) + 2
    mean = sum(gains) / size
    margin = _Z_OF_SIGNIFICANCE * math.sqrt((_share_changed(gains) - mean**2) / size)
    low, high = max(mean - margin, -1.0), min(mean + margin, 1.0)
    if sign_test(gains) >= SIGNIFICANCE:  # With few changes the approximation would claim more than the exact test.
        return min(low, 0.0), max(high, 0.0)
    return low, high


def cases_needed(gains: Sequence[float]) -> int:
    """How many cases detect a worthwhile gain four times in five, if as many change as here (Connor, 1987)."""
    changed = max(_share_changed(gains), WORTHWHILE_GAIN)
    spread = _Z_OF_SIGNIFICANCE * math.sqrt(changed) + _Z_OF_POWER * math.sqrt(changed - WORTHWHILE_GAIN**2)
    return math.ceil((spread / WORTHWHILE_GAIN) ** 2)


def _share_changed(gains: Sequence[float]) -> float:
    return (sum(gain**2 for gain in gains) + 1) / (len(gains) + 2)


class Pair(NamedTuple):
    """The answers to one case on both sides. Each side has one for every repeat that was answered."""

    earlier: list[CaseResult]
    today: list[CaseResult]

    @property
    def gain(self) -> float:
        """By how much the share of passes rose."""
        before, now = (fmean(result.outcome == Outcome.PASSED for result in side) for side in self)
        return now - before

    @property
    def mistake(self) -> CaseResult:
        """A wrong answer from the side that did worse."""
        worse = self.earlier if self.gain > 0 else self.today
        return next(result for result in worse if result.outcome in MISTAKES)

    def to_dict(self) -> dict[str, Any]:
        return {key: getattr(self.mistake, key) for key in ("id", "request", "tool", "outcome", "detail")}

    def __str__(self) -> str:
        return f"{self.mistake.name}: {self.mistake.detail}"


@dataclass(frozen=True, repr=False)
class Comparison(Report):
    """Today's report, beside an earlier export's on the same cases.

    Repeats of a case are not independent evidence, so each case counts once, by its share of passes.
    """

    file: str
    earlier: Report

    @cached_property
    def _answered(self) -> list[Pair]:
        earlier, today = _answers_by_case(self.earlier), _answers_by_case(self)
        return [Pair(earlier[case], answers) for case, answers in today.items() if answers and earlier.get(case)]

    @cached_property
    def pairs(self) -> list[Pair]:
        """The cases that were answered on both sides, and whose request neither side's definitions give away."""
        return [pair for pair in self._answered if not any(result.quoted for result in pair.earlier + pair.today)]

    @property
    def won(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.gain > 0]

    @property
    def lost(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.gain < 0]

    @property
    def _gains(self) -> list[float]:
        return [pair.gain for pair in self.pairs]

    @property
    def gain(self) -> float:
        """By how much the share of passes rose, from -1 to 1."""
        return fmean(self._gains or [0])

    def to_dict(self) -> dict[str, Any]:
        """Today's report, with the comparison under "against"."""
        against = {
            "file": self.file,
            "won": [pair.to_dict() for pair in self.won],
            "lost": [pair.to_dict() for pair in self.lost],
            "unchanged": self._gains.count(0),
            "not_compared": len(_answers_by_case(self)) - len(self.pairs),
            "quoted": len(self._answered) - len(self.pairs),
            "gain": self.gain,
            "interval": list(gain_interval(self._gains)),
            "cases_needed": cases_needed(self._gains),
            "p_value": sign_test(self._gains),
            "significant": sign_test(self._gains) < SIGNIFICANCE,
            "definition_tokens": {"earlier": self.earlier.definition_tokens, "today": self.definition_tokens},
            "report": self.earlier.to_dict(),
        }
        return super().to_dict() | {"against": against}

    def __repr__(self) -> str:
        paragraphs = [
            [f"Against {self.file}, which passed {self.earlier.score()}:"],
            self.earlier.service_failure_lines(),
            listed("Won, with what went wrong before:", map(str, self.won)),
            listed("Lost, with what goes wrong now:", map(str, self.lost)),
            [*self._count_lines(), *self._token_lines(), *self._gain_lines(), self._conclusion()],
        ]
        return f"{super().__repr__()}\n\n{join_paragraphs(paragraphs)}"

    def _count_lines(self) -> Iterator[str]:
        yield f"Won {len(self.won)} and lost {len(self.lost)} of {count(len(self.pairs), 'paired case')}."
        if unanswered := len(_answers_by_case(self)) - len(self._answered):
            yield f"Not compared, because a reply is missing or the export lacks the tool: {count(unanswered, 'case')}."
        if quoted := len(self._answered) - len(self.pairs):
            yield f"Not compared, because a definition has the request word for word: {count(quoted, 'case')}."

    def _gain_lines(self) -> Iterator[str]:
        if self.pairs:
            gain, low, high = (f"{100 * share:+.1f}" for share in (self.gain, *gain_interval(self._gains)))
            yield f"Gain: {gain} points (95% interval: {low} to {high})."
            yield f"It would take about {cases_needed(self._gains):,} cases to detect a gain of ten points."

    def _token_lines(self) -> Iterator[str]:
        yield f"Definitions, estimated: {_change(self.earlier.definition_tokens, self.definition_tokens)}."
        earlier = [result.input_tokens for pair in self.pairs for result in pair.earlier]
        today = [result.input_tokens for pair in self.pairs for result in pair.today]
        if any(earlier) and any(today):
            yield f"Input of a request, as the service counts it: {_change(fmean(earlier), fmean(today))}."

    def _conclusion(self) -> str:
        won, lost, p_value = len(self.won), len(self.lost), sign_test(self._gains)
        test = f"exact sign test, p = {p_value:.2g}"
        if won + lost < MIN_CHANGED_CASES:
            remedy = f"It takes at least {MIN_CHANGED_CASES}, so add cases with --cases."
            return f"Cannot tell whether this is chance ({test}): too few cases differ. {remedy}"
        if p_value >= SIGNIFICANCE:
            return f"The difference could be chance ({test})."
        return f"Today's tools do {'better' if won > lost else 'worse'}, and that is unlikely to be chance ({test})."


def _answers_by_case(report: Report) -> dict[str, list[CaseResult]]:
    """Group the repeats of each case, leaving out those without a whole reply."""
    answers: dict[str, list[CaseResult]] = {}
    for result in report.cases:
        repeats = answers.setdefault(result.identity, [])
        if result.outcome != Outcome.SERVICE_FAILURE:
            repeats.append(result)
    return answers


def _change(earlier: float, today: float) -> str:
    return f"{earlier:,.0f} -> {today:,.0f} tokens ({today / earlier - 1:+.0%})"
