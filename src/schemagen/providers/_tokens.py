"""What definitions cost in tokens."""

import json
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from schemagen._util.extras import require_extra
from schemagen._util.text import CJK
from schemagen.model import ToolSpec
from schemagen.providers._base import Provider
from schemagen.providers._definitions import render

Tokenizer = Callable[[str], int]
_BYTES_A_TOKEN = 4


def estimate(text: str) -> int:
    """The usual rule of thumb: four bytes a token, and one token for a Chinese, Japanese or Korean character."""
    other_text = text if text.isascii() else re.sub(f"[{CJK}]", "", text)
    cjk_characters = len(text) - len(other_text)
    return cjk_characters + math.ceil(len(other_text.encode(errors="replace")) / _BYTES_A_TOKEN)


def tiktoken_counter(encoding: str) -> Tokenizer:
    require_extra("tiktoken")
    import tiktoken

    encoder = tiktoken.get_encoding(encoding)
    return lambda text: len(encoder.encode_ordinary(text))


def tokens_of(data: Any, tokenizer: Tokenizer = estimate) -> int:
    """The cost of JSON data, written without spaces."""
    return tokenizer(json.dumps(data, ensure_ascii=False, separators=(",", ":")))


def tool_costs(specs: Sequence[ToolSpec], provider: str | Provider, tokenizer: Tokenizer = estimate) -> list[int]:
    """Each tool's cost, also where it passes one of the provider's limits."""
    return [tokens_of(render([spec], provider).definitions, tokenizer) for spec in specs]
