"""Mask the credentials in the examples of a tool's description."""

import re
from collections.abc import Iterable, Sequence

from schemagen.credentials.data import Aliases, Masker
from schemagen.credentials.schemas import is_secret_or_has_one, with_password_fields
from schemagen.credentials.text import MASK, mask_text, may_hold_credential
from schemagen.json_schema.validation import misfits
from schemagen.json_schema.walk import nodes
from schemagen.model import Example, Passage, Schema
from schemagen.text import to_json


def mask_examples(
    description: Sequence[Passage], *, tool_name: str, schema: Schema, aliases: Aliases
) -> tuple[Passage, ...]:
    """The description with a mask in place of each credential in an example, parsed or not, under any heading."""
    text = "".join(passage.text for passage in description)
    # Only the schema tells the name and the type of an argument that is passed by position.
    if not (aliases or may_hold_credential(text) or any(map(is_secret_or_has_one, nodes(schema)))):
        return tuple(description)
    aliases = with_password_fields(schema, aliases)
    passages = []
    for passage in description:
        parts = [_masked_part(part, tool_name, schema, aliases) for part in passage.parts]
        passages.append(passage._replace(parts=tuple(parts)))
    return tuple(passages)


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
    """A request may repeat a credential of its call, with nothing around it to show that it is one."""
    text = mask_text(text)
    for credential in credentials:
        text = re.sub(rf"(?<!\w){re.escape(credential)}(?!\w)", MASK, text)
    return text
