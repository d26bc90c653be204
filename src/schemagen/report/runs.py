"""The JSON that `eval` and `trace` wrote, which is as untrusted as the replies and logs behind it."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from schemagen._util.text import shown_path
from schemagen.evaluation.grading import Outcome
from schemagen.evaluation.report import Report
from schemagen.model import UsageError
from schemagen.project.storage import read_json
from schemagen.tracing.findings import ToolRow, TraceFinding

_Run = TypeVar("_Run")
_NO_TOOL = "(no tool)"


class ChangedCase(BaseModel):
    id: str | None = None
    request: str
    outcome: Outcome
    detail: str


class Against(BaseModel):
    file: str
    won: list[ChangedCase]
    lost: list[ChangedCase]
    unchanged: int
    not_compared: int
    p_value: float
    significant: bool


@dataclass(frozen=True)
class EvalRun(Report):
    definition_tokens: int = 0
    against: Against | None = None

    def __post_init__(self) -> None:
        if unknown := {case.outcome for case in self.cases}.difference(Outcome):
            raise ValueError(f"no case can have the outcome {min(unknown)!r:.40}")

    @property
    def matrix(self) -> dict[str, Counter[tuple[str, bool]]]:
        """For each expected tool, how often each tool was called, and whether that was the wrong choice."""
        rows: dict[str, Counter[tuple[str, bool]]] = {}
        for case in (*self.failures, *self.passes):
            is_wrong = case.outcome in (Outcome.WRONG_TOOL, Outcome.NO_CALL)
            rows.setdefault(case.expected or _NO_TOOL, Counter())[case.called or _NO_TOOL, is_wrong] += 1
        return dict(sorted(rows.items(), key=lambda row: -sum(is_wrong for _, is_wrong in row[1].elements())))


class Trace(BaseModel):
    conversations: int
    calls: int
    tools: list[ToolRow]
    findings: list[TraceFinding]


def read_run(path: Path, kind: type[_Run], command: str) -> _Run:
    remedy = f"--{command} takes what `schemagen {command} --output-format json` writes."
    data = read_json(path, remedy)
    if not isinstance(data, dict):
        raise UsageError(f"{shown_path(path)}: it is not a JSON object. {remedy}")
    try:
        return TypeAdapter(kind).validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][:3])) or "cases"
        raise UsageError(f"{shown_path(path)}: {place}: {first['msg']}. {remedy}") from None
