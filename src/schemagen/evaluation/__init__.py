"""Ask a real model which tool it would call. No tool is ever run."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from schemagen.evaluation.cases import cases_from_examples, cases_from_lines, cases_from_records
from schemagen.evaluation.report import Report
from schemagen.evaluation.trial import EvalRun
from schemagen.toolset import Toolset


def evaluate(
    toolset: Toolset,
    *,
    provider: str,
    model: str,
    client: Any,
    cases: str | os.PathLike[str] | Iterable[Mapping[str, Any]] | None = None,
) -> Report:
    """Give a model each request with the definitions, and see whether it picks the right tool and arguments.

    Args:
        toolset: The tools. Each of their examples that has a request is a case.
        provider: One of OpenAI's or Anthropic's providers, such as "openai" or "anthropic-strict".
        model: The model's name.
        client: An `openai.OpenAI` or `anthropic.Anthropic` client.
        cases: More cases: a JSON Lines file, or mappings with the keys "request", "tool" and "arguments".

    Raises:
        ValueError: There is no case, a case is wrong, or the provider has no client here.
    """
    specs = [tool.reading for tool in toolset]
    if isinstance(cases, str | os.PathLike):
        given = cases_from_lines(Path(cases).read_text(encoding="utf-8-sig"), os.fspath(cases), specs)
    else:
        given = cases_from_records(enumerate(cases or (), 1), "<cases>", specs)
    trial = EvalRun(specs, provider, [*cases_from_examples(specs), *given])
    return Report(provider, model, list(trial.run(client, model)))
