"""Images, sounds and documents that a tool returns."""

import binascii
import re
from typing import Any

_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+", re.ASCII)
# What `mimetypes` gives, or `f"image/{suffix}"` as in the MCP SDK's `Image(format="jpg")`. Providers do not list them.
_REGISTERED_TYPES = {
    "image/jpg": "image/jpeg",
    "audio/x-wav": "audio/wav",
    "audio/wave": "audio/wav",
    "audio/mp3": "audio/mpeg",
}


# Not a dataclass, or pydantic would write its bytes into the text of a result.
class Media:
    """An image, sound or document, for a tool to return alone or anywhere within its data.

    Args:
        data: The bytes of the file, not Base64.
        media_type: Such as "image/png" or "application/pdf". It is kept in lower case, without parameters.
        name: A file name, for the providers that show one.

    Raises:
        TypeError: `data` is not bytes, or `name` is not text.
        ValueError: `media_type` is not of the form "type/subtype".
    """

    __slots__ = ("_data", "_media_type", "_name")

    def __init__(self, data: bytes | bytearray | memoryview, media_type: str, *, name: str | None = None) -> None:
        if not isinstance(data, bytes | bytearray | memoryview):
            raise TypeError(f"Media takes the file's bytes, such as path.read_bytes(), not a {type(data).__name__}")
        if not isinstance(name, str | None):
            raise TypeError(f"Media takes text for name, not a {type(name).__name__}")
        essence = str(media_type).partition(";")[0].strip().lower()
        if not _MEDIA_TYPE.fullmatch(essence):
            raise ValueError(f'Media takes a media type such as "image/png", not {media_type!r:.60}')
        self._data = bytes(data)
        self._media_type = _REGISTERED_TYPES.get(essence, essence)
        self._name = name and encodable(name)

    @property
    def data(self) -> bytes:
        return self._data

    @property
    def media_type(self) -> str:
        return self._media_type

    @property
    def name(self) -> str | None:
        return self._name

    def to_base64(self) -> str:
        """The bytes as standard Base64."""
        return binascii.b2a_base64(self._data, newline=False).decode()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Media):
            return NotImplemented
        return self.data == other.data and self.media_type == other.media_type and self.name == other.name

    def __hash__(self) -> int:
        return hash((self.data, self.media_type, self.name))

    def __repr__(self) -> str:
        return f"Media(<{len(self.data):,} bytes>, {self.media_type!r}, name={self.name!r})"


class DataWithMedia(list[Any]):
    """One piece of data and then media, as in an MCP result. The data is sent as it is, and not in a list of one."""


def encodable(text: str) -> str:
    """Escape lone surrogates, as in an undecodable file name. One of them would fail the whole next request."""
    return text.encode(errors="backslashreplace").decode()


def without_media(value: Any) -> Any:
    """Take out the media that stand alone or in a list. None is left where there was nothing else."""
    if isinstance(value, Media):
        return None
    if isinstance(value, DataWithMedia):
        return value[0]
    if isinstance(value, list | tuple) and any(isinstance(item, Media) for item in value):
        return [item for item in value if not isinstance(item, Media)] or None
    return value
