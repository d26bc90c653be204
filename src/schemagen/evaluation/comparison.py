"""Today's results beside those of an earlier export, case by case."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from schemagen._util.text import count
from schemagen.evaluation.grading import MISTAKES, Outcome
from schemagen.evaluation.report import CaseResult, Report, join_paragraphs, quoted

SIGNIFICANCE = 0.05
MIN_CHANGED_CASES = 6
"""With fewer, the sign test cannot reach that significance even if all go one way."""


class Side(NamedTuple):
    """One version of the tools."""

    report: Report
    definition_tokens: int
    """The estimated cost of all its definitions."""


class Pair(NamedTuple):
    """The answers to one case on both sides. Each side has one for every repeat that was answered."""

    earlier: list[CaseResult]
    today: list[CaseResult]

    @property
    def gain(self) -> float:
        """By how much the share of passes rose."""
        return _share_passed(self.today) - _share_passed(self.earlier)

    @property
    def mistake(self) -> CaseResult:
        """A wrong answer from the side that did worse."""
        worse = self.today
        if self.gain > 0:
            worse = self.earlier
        return next(result for result in worse if result.outcome in MISTAKES)


def _share_passed(results: Sequence[CaseResult]) -> float:
    return len([result for result in results if result.outcome == Outcome.PASSED]) / len(results)


def sign_test(won: int, lost: int) -> float:
    """The exact two-sided p-value: how often tossing a coin for each changed case gives so uneven a split."""
    changed = won + lost
    as_uneven = sum(math.comb(changed, fewer) for fewer in range(min(won, lost) + 1))
    return float(min(1.0, 2 * as_uneven / 2**changed))


@dataclass(frozen=True)
class Comparison:
    """Two reports on the same cases.

    Repeats of a case are not independent evidence, so each case counts once, by its share of passes.
    """

    file: str
    earlier: Side
    today: Side

    @cached_property
    def pairs(self) -> list[Pair]:
        """The cases that were answered on both sides."""
        earlier = _answers_by_case(self.earlier.report)
        today = _answers_by_case(self.today.report)
        return [Pair(earlier[case], answers) for case, answers in today.items() if answers and earlier.get(case)]

    @property
    def won(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.gain > 0]

    @property
    def lost(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.gain < 0]

    @property
    def unpaired_count(self) -> int:
        """How many cases lack an answer on one side, or a tool in the export."""
        return len(_answers_by_case(self.today.report)) - len(self.pairs)

    @property
    def p_value(self) -> float:
        return sign_test(len(self.won), len(self.lost))

    def to_dict(self) -> dict[str, Any]:
        """Today's report, with the comparison under "against"."""
        against = {
            "file": self.file,
            "won": [_pair_data(pair) for pair in self.won],
            "lost": [_pair_data(pair) for pair in self.lost],
            "unchanged": len(self.pairs) - len(self.won) - len(self.lost),
            "not_compared": self.unpaired_count,
            "p_value": self.p_value,
            "significant": self.p_value < SIGNIFICANCE,
            "definition_tokens": {"earlier": self.earlier.definition_tokens, "today": self.today.definition_tokens},
            "report": self.earlier.report.to_dict(),
        }
        return self.today.report.to_dict() | {"against": against}

    def __str__(self) -> str:
        paragraphs = [
            [f"Against {self.file}, which passed {self.earlier.report.score()}:"],
            self.earlier.report.service_failure_lines(),
            _pair_lines("Won, with what went wrong before:", self.won),
            _pair_lines("Lost, with what goes wrong now:", self.lost),
            [*self._count_lines(), *self._token_lines(), self._conclusion()],
        ]
        return f"{self.today.report}\n\n{join_paragraphs(paragraphs)}"

    def _count_lines(self) -> list[str]:
        lines = [f"Won {len(self.won)} and lost {len(self.lost)} of {count(len(self.pairs), 'paired case')}."]
        if self.unpaired_count:
            reason = "a reply is missing or the export lacks the tool"
            lines.append(f"Not compared, because {reason}: {count(self.unpaired_count, 'case')}.")
        return lines

    def _token_lines(self) -> list[str]:
        lines = [f"Definitions, estimated: {_change(self.earlier.definition_tokens, self.today.definition_tokens)}."]
        earlier: list[int] = []
        today: list[int] = []
        for pair in self.pairs:
            earlier += [result.input_tokens for result in pair.earlier]
            today += [result.input_tokens for result in pair.today]
        if any(earlier) and any(today):
            lines.append(f"Input of a request, as the service counts it: {_change(fmean(earlier), fmean(today))}.")
        return lines

    def _conclusion(self) -> str:
        won, lost = len(self.won), len(self.lost)
        test = f"exact sign test, p = {self.p_value:.2g}"
        if won + lost < MIN_CHANGED_CASES:
            return (
                f"Cannot tell whether this is chance ({test}): too few cases differ. "
                f"It takes at least {MIN_CHANGED_CASES}, so add cases with --cases."
            )
        if self.p_value >= SIGNIFICANCE:
            return f"The difference could be chance ({test})."
        if won > lost:
            return f"Today's tools do better, and that is unlikely to be chance ({test})."
        return f"Today's tools do worse, and that is unlikely to be chance ({test})."


def _answers_by_case(report: Report) -> dict[str, list[CaseResult]]:
    """Group the repeats of each case, leaving out those without a whole reply."""
    answers: dict[str, list[CaseResult]] = {}
    for result in report.cases:
        case = json.dumps([result.request, result.tool, result.arguments], sort_keys=True, default=str)
        repeats = answers.setdefault(case, [])
        if result.outcome != Outcome.SERVICE_FAILURE:
            repeats.append(result)
    return answers


def _pair_data(pair: Pair) -> dict[str, Any]:
    mistake = pair.mistake
    return {"request": mistake.request, "tool": mistake.tool, "outcome": mistake.outcome, "detail": mistake.detail}


def _pair_lines(heading: str, pairs: Sequence[Pair]) -> list[str]:
    if not pairs:
        return []
    return [heading, *(f"  {quoted(pair.mistake.request)}: {pair.mistake.detail}" for pair in pairs)]


def _change(earlier: float, today: float) -> str:
    return f"{earlier:,.0f} -> {today:,.0f} tokens ({today / earlier - 1:+.0%})"
