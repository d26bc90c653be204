"""Mistral, which checks schemas against the Draft 7 metaschema with Python's regular expressions."""

from schemagen.providers import _chat
from schemagen.providers._base import Provider
from schemagen.providers._content import COMMON_IMAGE_TYPES, PDF, Block, as_data_url, content_of, file_name
from schemagen.providers._messages import Answer
from schemagen.providers.dialects import checks, limits, rewrites
from schemagen.providers.dialects.dialect import Dialect
from schemagen.results.media import Media

_PYTHON_PATTERNS = checks.patterns_without(checks.UNICODE_CLASS)


def _result_message(answer: Answer) -> Block:
    return _chat.result_message(answer.call, content_of(answer.result, _media_block).text_or_blocks(), name_key="name")


def _media_block(media: Media) -> Block | None:
    if media.media_type in COMMON_IMAGE_TYPES:
        return {"type": "image_url", "image_url": as_data_url(media)}
    if media.media_type == PDF:
        return {"type": "document_url", "document_url": as_data_url(media), "document_name": file_name(media)}
    return None


PROVIDER = Provider(
    name="mistral",
    envelope=_chat.envelope(
        write_results=lambda answers: list(map(_result_message, answers)),
        how_to_get_reply="Call chat.complete, or join the chunks of chat.stream into a choice with its finish_reason.",
        limits=(limits.tool_names(r"[a-zA-Z0-9_-]{1,64}"), limits.tool_count(128)),
    ),
    dialect=Dialect(
        node_rewrites=(rewrites.explicit_members, rewrites.in_words_if(_PYTHON_PATTERNS)),
        node_checks=(_PYTHON_PATTERNS,),
    ),
)
