"""What definitions cost in tokens."""

import json
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from schemagen.extras import require_extra
from schemagen.model import ToolSpec
from schemagen.providers._base import Provider
from schemagen.providers._render import render
from schemagen.text import CJK

Tokenizer = Callable[[str], int]
_CHARACTERS_A_TOKEN = 4
_CJK = re.compile(f"[{CJK}]")


def estimate(text: str) -> int:
    """The usual rule of thumb: four bytes a token, and one token for a Chinese, Japanese or Korean character."""
    other = text if text.isascii() else _CJK.sub("", text)
    return len(text) - len(other) + math.ceil(len(other.encode(errors="replace")) / _CHARACTERS_A_TOKEN)


def tiktoken_counter(encoding: str) -> Tokenizer:
    require_extra("tiktoken")
    import tiktoken

    encoder = tiktoken.get_encoding(encoding)
    return lambda text: len(encoder.encode_ordinary(text))


def tokens_of(data: Any, tokenizer: Tokenizer = estimate) -> int:
    return tokenizer(json.dumps(data, ensure_ascii=False, separators=(",", ":")))


def tool_costs(specs: Sequence[ToolSpec], provider: Provider, tokenizer: Tokenizer = estimate) -> list[int]:
    """Each tool's cost, also where it passes one of the provider's limits."""
    return [tokens_of(render([spec], provider)[0], tokenizer) for spec in specs]
