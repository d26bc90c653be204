"""A tool's description for one provider, in which the examples show what that provider's model must send."""

from schemagen._util.text import to_json
from schemagen.docstrings.examples import comments_in
from schemagen.model import EXAMPLES, Example, Passage, ToolSpec
from schemagen.model.description import says_something
from schemagen.providers.dialects.codec import Codec

RESULT_NOTE = 'The result is a JSON object. Check "ok" first: if it is false, read "hint" and follow it.'


def write_description(
    spec: ToolSpec, codec: Codec, *, examples: bool, has_example_field: bool, result_note: bool
) -> str:
    """Join a tool's passages. With `has_example_field`, the examples that only give arguments are left for that."""
    texts = []
    for passage in spec.description:
        if passage.role == EXAMPLES and not examples:
            continue
        kept = [part for part in passage.parts if _is_kept(part, examples=examples, has_field=has_example_field)]
        texts.append(_passage_text(passage, kept, name=spec.name, codec=codec))
    if result_note:
        texts.append(RESULT_NOTE)
    return "\n\n".join(text for text in texts if text)


def _is_kept(part: str | Example, *, examples: bool, has_field: bool) -> bool:
    if isinstance(part, str):
        return True
    return examples and not (has_field and part.has_only_arguments)


def _passage_text(passage: Passage, kept: list[str | Example], *, name: str, codec: Codec) -> str:
    body = ""
    for part in kept:
        if isinstance(part, str):
            body += part
        else:
            body += part.before + _call_text(part, name, codec) + part.after
    has_lost_examples = passage.role == EXAMPLES and len(kept) < len(passage.parts)
    if has_lost_examples and not says_something(body):
        return ""
    return (passage.heading + body).rstrip()


def _call_text(example: Example, name: str, codec: Codec) -> str:
    """The author's words, unless they would show the model something that it cannot send."""
    encoded = codec.encode(example.arguments)
    if example.is_verbatim and encoded == example.arguments:
        return example.call
    return "  ".join([f"{name}({to_json(encoded)})", *comments_in(example.call)])
