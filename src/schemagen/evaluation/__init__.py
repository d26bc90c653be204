"""Ask a real model which tool it would call. No tool is ever run."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from schemagen.evaluation.cases import cases_from_examples, cases_from_lines, cases_from_records
from schemagen.evaluation.report import Report
from schemagen.evaluation.run import EvalRun
from schemagen.evaluation.services import Service, provider_with_client
from schemagen.toolset import Toolset


def evaluate(
    toolset: Toolset,
    *,
    provider: str,
    model: str,
    client: Any,
    cases: str | os.PathLike[str] | Iterable[Mapping[str, Any]] | None = None,
    reasoning_effort: str | None = None,
) -> Report:
    """Give a model each request with the definitions, and see whether it picks the right tool and arguments.

    Args:
        toolset: The tools. Each of their examples that has a request is a case.
        provider: One of OpenAI's or Anthropic's providers, such as "openai" or "anthropic-strict".
        model: The model's name.
        client: An `openai.OpenAI` or `anthropic.Anthropic` client.
        cases: More cases: a JSON Lines file, or mappings with the keys "request", "tool" and "arguments".
        reasoning_effort: How hard the model thinks, such as "none" or "low". By default, the service decides.

    Raises:
        ValueError: There is no case, a case is wrong, or the provider has no client here.
    """
    tools = [tool.reading for tool in toolset]
    if isinstance(cases, str | os.PathLike):
        given = cases_from_lines(Path(cases).read_text(encoding="utf-8-sig"), os.fspath(cases), tools)
    else:
        given = cases_from_records(cases or (), tools)
    service = Service(client, provider=provider_with_client(provider), model=model, reasoning_effort=reasoning_effort)
    run = EvalRun(tools, service.provider, [*cases_from_examples(tools), *given])
    return run.report({question: question.ask(service) for question in run.questions}, service)
