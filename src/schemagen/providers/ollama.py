"""Ollama, whose Python client silently deletes all of a parameter but its type, description, enum and items."""

from schemagen.providers import _chat
from schemagen.providers._base import Provider
from schemagen.providers._content import COMMON_IMAGE_TYPES, Block, content_of
from schemagen.providers._messages import Answer
from schemagen.providers.dialects import rewrites
from schemagen.providers.dialects.dialect import Dialect
from schemagen.providers.dialects.flatten import flat_properties
from schemagen.results.media import Media


def _result_message(answer: Answer) -> Block:
    content = content_of(answer.result, _image)
    message = _chat.result_message(answer.call, content.text, name_key="tool_name")
    return message | {"images": content.blocks} if content.blocks else message


def _image(media: Media) -> str | None:
    return media.to_base64() if media.media_type in COMMON_IMAGE_TYPES else None


PROVIDER = Provider(
    name="ollama",
    envelope=_chat.envelope(
        write_results=lambda answers: list(map(_result_message, answers)),
        how_to_get_reply="Leave out stream=True, or join all chunks' tool_calls under the last one's done_reason.",
    ),
    dialect=Dialect(
        # https://github.com/ollama/ollama-python/blob/main/ollama/_types.py
        root_rewrites=(flat_properties, rewrites.only_keywords("type", "description", "properties", "required")),
        has_references=False,
        has_recursion=False,
        has_root_description=False,
        has_schema_examples=False,
    ),
)
