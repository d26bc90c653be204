"""One tool as a model receives it, for `show` and for an editor's hover."""

from typing import Any, NamedTuple

from schemagen.model import ToolSpec
from schemagen.project.config import Config
from schemagen.providers import Tokenizer, estimate, parse_definitions, render, tokens_of
from schemagen.readers.served import dropped_text

DEFAULT_PROVIDER = "openai"


class Preview(NamedTuple):
    """A tool's definition for one provider, and what a reader should know about it."""

    spec: ToolSpec
    provider: str
    definition: Any
    description: str
    schema: Any
    tokens: int
    dropped_lines: list[str]
    """The docstring lines that the tool's framework does not send."""
    notes: list[str]
    """The other ways in which what a model gets may differ from this definition."""


def shown_provider(spec: ToolSpec, config: Config) -> str:
    """The config's first provider, else the one for which the tool was written as JSON, else OpenAI."""
    return config.providers[0] if config.providers else spec.origin.provider or DEFAULT_PROVIDER


def preview_of(spec: ToolSpec, provider: str, config: Config, tokenizer: Tokenizer = estimate) -> Preview:
    """Define a tool even if it is incomplete or passes a limit, since looking at it is how one finds out."""
    rendered = render([spec], provider, examples=config.examples, result_note=config.result_note)
    (written,) = parse_definitions(rendered.definitions)
    notes = _notes_on(spec)
    notes += [f"{provider} would refuse it: {violation.problem}." for violation in rendered.violations]
    return Preview(
        spec,
        provider=provider,
        definition=rendered.definitions[0],
        description=written.description,
        schema=written.schema,
        tokens=tokens_of(rendered.definitions, tokenizer),
        dropped_lines=dropped_text(spec),
        notes=notes,
    )


def _notes_on(spec: ToolSpec) -> list[str]:
    origin = spec.origin
    framework = origin.framework or "Its framework"
    notes = [f"{framework} does not see @tool's {option}=." for option in origin.unsent_options]
    for name in origin.unsent_class_docs:
        notes.append(f'{framework} does not send the enum meanings or field docstrings of "{name}".')
    notes += [f'{framework} shows the injected parameter "{name}" to the model.' for name in origin.exposed_injected]
    causes = [*spec.unresolved, *(cause for parameter in spec.parameters for cause in parameter.unresolved)]
    return notes + [f"Not read from source: {reason}." for reason in dict.fromkeys(cause.reason for cause in causes)]
