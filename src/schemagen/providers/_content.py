"""A result as content for a model: its JSON text, and its media in a provider's own blocks."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from schemagen._util.text import to_json
from schemagen.results.media import Media

if TYPE_CHECKING:
    from schemagen.results.result import Result

COMMON_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
PDF = "application/pdf"
DOCUMENT_TYPES = (
    *(PDF, "text/csv", "application/msword", "application/vnd.ms-excel", "application/vnd.ms-powerpoint"),
    *("application/vnd.openxmlformats-officedocument.", "application/vnd.oasis.opendocument."),
)
"""How the media types of PDF and office files begin."""

Block = dict[str, Any]


class Content(NamedTuple):
    """What is sent of one result."""

    data: dict[str, Any]
    blocks: list[Any]

    @property
    def text(self) -> str:
        return to_json(self.data)

    def text_or_blocks(self, text_type: str = "text") -> str | list[Block]:
        """The text alone or, where there are media, a block of this type with the text and then theirs."""
        return [{"type": text_type, "text": self.text}, *self.blocks] if self.blocks else self.text


def content_of(result: "Result", block_for: Callable[[Media], Any] | None = None) -> Content:
    """Split a result into its data and its media blocks.

    `block_for` gives None for media that the provider cannot take, and the data then says what was left out.
    """
    blocks = []
    left_out = []
    for media in result.media:
        if block_for is not None and (block := block_for(media)) is not None:
            blocks.append(block)
        else:
            file = f"{media.name or 'A file'} ({media.media_type}, {len(media.data):,} bytes)"
            left_out.append(f"{file} was left out: this API cannot show it to you.")
    return Content(result.to_dict() | ({"left_out": left_out} if left_out else {}), blocks)


def kind_of(media: Media) -> str:
    """The first half of the media type, such as "image"."""
    return media.media_type.partition("/")[0]


def as_data_url(media: Media) -> str:
    return f"data:{media.media_type};base64,{media.to_base64()}"


def file_name(media: Media) -> str:
    """The media's own name, or else one whose extension tells its type."""
    if media.name:
        return media.name
    import mimetypes

    return "file" + (mimetypes.guess_extension(media.media_type) or "")
