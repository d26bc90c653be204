"""Today's results beside those of an earlier export, case by case."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean
from typing import Any, NamedTuple

from schemagen._util.text import count
from schemagen.evaluation.grading import MISTAKES, Outcome
from schemagen.evaluation.report import CaseResult, Report, join_paragraphs, listed

SIGNIFICANCE = 0.05
MIN_CHANGED_CASES = 6
"""With fewer, the sign test cannot reach that significance even if all go one way."""
WORTHWHILE_GAIN = 0.1
_CHANGE_KEYS = ("id", "request", "tool", "outcome", "detail")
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


@dataclass(frozen=True, repr=False)
class Comparison(Report):
    """Today's report, beside an earlier export's on the same cases.

    Repeats of a case are not independent evidence, so each case counts once, by its share of passes.
    """

    file: str
    earlier: Report
    pairs: list[Pair]
    """The cases that were answered on both sides, and whose request neither side's definitions give away."""
    quoted: int
    unanswered: int

    @property
    def gain(self) -> float:
        """By how much the share of passes rose, from -1 to 1."""
        return fmean([pair.gain for pair in self.pairs] or [0])

    def _changes(self) -> tuple[list[float], list[CaseResult], list[CaseResult]]:
        """Each pair's gain; then for the cases won, and those lost, a wrong answer from the side that did worse."""
        won = [_mistake_in(pair.earlier) for pair in self.pairs if pair.gain > 0]
        lost = [_mistake_in(pair.today) for pair in self.pairs if pair.gain < 0]
        return [pair.gain for pair in self.pairs], won, lost

    def to_dict(self) -> dict[str, Any]:
        """Today's report, with the comparison under "against"."""
        gains, won, lost = self._changes()
        against = {
            "file": self.file,
            "won": [{key: getattr(mistake, key) for key in _CHANGE_KEYS} for mistake in won],
            "lost": [{key: getattr(mistake, key) for key in _CHANGE_KEYS} for mistake in lost],
            "unchanged": gains.count(0),
            "not_compared": self.unanswered + self.quoted,
            "quoted": self.quoted,
            "gain": self.gain,
            "interval": list(gain_interval(gains)),
            "cases_needed": cases_needed(gains),
            "p_value": sign_test(gains),
            "significant": sign_test(gains) < SIGNIFICANCE,
            "definition_tokens": {"earlier": self.earlier.definition_tokens, "today": self.definition_tokens},
            "report": self.earlier.to_dict(),
        }
        return super().to_dict() | {"against": against}

    def __repr__(self) -> str:
        gains, won, lost = self._changes()
        paragraphs = [
            [f"Against {self.file}, which passed {self.earlier.score()}:"],
            self.earlier.service_failure_lines(),
            listed("Won, with what went wrong before:", (f"{each.name}: {each.detail}" for each in won)),
            listed("Lost, with what goes wrong now:", (f"{each.name}: {each.detail}" for each in lost)),
            self._closing_lines(gains, len(won), len(lost)),
        ]
        return f"{super().__repr__()}\n\n{join_paragraphs(paragraphs)}"

    def _closing_lines(self, gains: Sequence[float], won: int, lost: int) -> Iterator[str]:
        yield f"Won {won} and lost {lost} of {count(len(gains), 'paired case')}."
        if unanswered := self.unanswered:
            yield f"Not compared, because a reply is missing or the export lacks the tool: {count(unanswered, 'case')}."
        if self.quoted:
            yield f"Not compared, because a definition has the request word for word: {count(self.quoted, 'case')}."
        yield f"Definitions, estimated: {_change(self.earlier.definition_tokens, self.definition_tokens)}."
        earlier = [result.input_tokens for pair in self.pairs for result in pair.earlier]
        today = [result.input_tokens for pair in self.pairs for result in pair.today]
        if any(earlier) and any(today):
            yield f"Input of a request, as the service counts it: {_change(fmean(earlier), fmean(today))}."
        if gains:
            gain, low, high = (f"{100 * share:+.1f}" for share in (self.gain, *gain_interval(gains)))
            yield f"Gain: {gain} points (95% interval: {low} to {high})."
            yield f"It would take about {cases_needed(gains):,} cases to detect a gain of ten points."
        test = f"exact sign test, p = {sign_test(gains):.2g}"
        if won + lost < MIN_CHANGED_CASES:
            remedy = f"It takes at least {MIN_CHANGED_CASES}, so add cases with --cases."
            yield f"Cannot tell whether this is chance ({test}): too few cases differ. {remedy}"
        elif sign_test(gains) >= SIGNIFICANCE:
            yield f"The difference could be chance ({test})."
        else:
            yield f"Today's tools do {'better' if won > lost else 'worse'}, and that is unlikely to be chance ({test})."


def _mistake_in(answers: Sequence[CaseResult]) -> CaseResult:
    return next(result for result in answers if result.outcome in MISTAKES)


def _change(earlier: float, today: float) -> str:
    return f"{earlier:,.0f} -> {today:,.0f} tokens ({today / earlier - 1:+.0%})"
