"""Mask the credentials in the examples of a tool's description."""

import re
from collections.abc import Iterable, Sequence

from schemagen._util.text import to_json
from schemagen.credentials.data import Aliases, Masker
from schemagen.credentials.names import secrecy_of
from schemagen.credentials.schemas import is_password, with_password_fields
from schemagen.credentials.text import MASK, mask_text, may_hold_credential
from schemagen.json_schema.validation import misfits
from schemagen.model import Example, Passage, Schema


def mask_examples(
    description: Sequence[Passage], *, tool_name: str, schema: Schema, aliases: Aliases
) -> tuple[Passage, ...]:
    """The description with a mask in place of each credential in an example, parsed or not, under any heading."""
    if not aliases and not _is_worth_searching(description, schema):
        return tuple(description)
    aliases = with_password_fields(schema, aliases)
    passages = []
    for passage in description:
        parts = [_masked_part(part, tool_name, schema, aliases) for part in passage.parts]
        passages.append(passage._replace(parts=tuple(parts)))
    return tuple(passages)


def _is_worth_searching(description: Sequence[Passage], schema: Schema) -> bool:
    """A quick test that spares most descriptions the search."""
    if may_hold_credential("".join([passage.text for passage in description])):
        return True
    # The text shows neither the name of an argument that is passed by position, nor any type.
    for passage in description:
        for part in passage.parts:
            if isinstance(part, Example) and _may_pass_credential(part, schema):
                return True
    return False


def _may_pass_credential(example: Example, schema: Schema) -> bool:
    for key, value in example.arguments.items():
        if secrecy_of(key) or is_password(schema["properties"].get(key)):
            return True
        if isinstance(value, dict | list) and "password" in repr(schema):
            return True
    return False


def _masked_part(part: str | Example, tool_name: str, schema: Schema, aliases: Aliases) -> str | Example:
    if isinstance(part, str):
        return mask_text(part)
    masker = Masker(aliases, keeps_placeholders=True)
    arguments = masker.mask(part.arguments)
    call = _masked_prose(part.call, masker.found)
    masked = part._replace(
        arguments=arguments,
        request=part.request and _masked_prose(part.request, masker.found),
        before=_masked_prose(part.before, masker.found),
        call=call,
        after=_masked_prose(part.after, masker.found),
        is_verbatim=part.is_verbatim and call == part.call and not masker.found,
    )
    if not masker.found or not misfits(arguments, schema):
        return masked
    # A provider refuses an example that does not fit the schema, so this one can only be prose.
    return f"{masked.before}{tool_name}({to_json(arguments)}){masked.after}"


def _masked_prose(text: str, credentials: Iterable[str]) -> str:
    """Mask the credentials in a text, also those of its call that it repeats with nothing to show what they are."""
    text = mask_text(text)
    for credential in credentials:
        text = re.sub(rf"(?<!\w){re.escape(credential)}(?!\w)", MASK, text)
    return text
