"""Ask a real model which tool it would call. No tool is ever run."""

import os
from pathlib import Path
from typing import Any

from schemagen.evaluation.cases import WrittenCases, all_cases
from schemagen.evaluation.plan import Plan
from schemagen.evaluation.replies import Replies
from schemagen.evaluation.report import Report
from schemagen.evaluation.services import Service, providers_with_clients
from schemagen.model import UsageError
from schemagen.providers import get_provider
from schemagen.toolset import Toolset


def evaluate(
    toolset: Toolset,
    *,
    provider: str,
    model: str,
    client: Any = None,
    cases: WrittenCases | None = None,
    system: str | os.PathLike[str] | None = None,
    against: str | os.PathLike[str] | None = None,
    replies: str | os.PathLike[str] | None = None,
    reasoning_effort: str | None = None,
) -> Report:
    """Give a model each request with the definitions, and see whether it picks the right tool and arguments.

    Args:
        toolset: The tools. Each of their examples that has a request is a case.
        provider: One of OpenAI's or Anthropic's providers, such as "openai" or "anthropic-strict".
        model: The model's name.
        client: An `openai.OpenAI` or `anthropic.Anthropic` client. Without one, only `replies` answers.
        cases: More cases: a file of them, or mappings with the same keys.
        system: The system prompt of every case that has none: its text, or the `Path` of a file.
        against: An earlier export, which gets the same cases. The report then compares the two.
        replies: A file that keeps the replies, so that only new requests are sent.
        reasoning_effort: How hard the model thinks, such as "none" or "low". By default, the service decides.

    Raises:
        ValueError: There is no case, a case or a file is wrong, or the provider has no client here.
    """
    if client is None and replies is None:
        raise ValueError("evaluate needs client=, or replies= with a file of recorded replies.")
    if provider not in (choices := providers_with_clients()):
        raise UsageError(f'there is no client for the provider "{provider}". Choose from: {", ".join(choices)}.')
    tools = [tool._reading for tool in toolset]
    plan = Plan(tools, get_provider(provider), all_cases(tools, cases, system))
    if against is not None:
        plan.compare_with(Path(against))
    kept = None if replies is None else Replies(Path(replies))
    with Service(client, get_provider(provider), model, reasoning_effort, kept).recording() as service:
        return plan.report({question: question.ask(service) for question in plan.questions}, model)
