"""llama.cpp's server, which compiles every tool's schema to a grammar, and fails the request if it cannot."""

import re
from collections.abc import Iterator

from schemagen.model import Schema
from schemagen.providers import openai
from schemagen.providers._base import Provider
from schemagen.providers.dialects import checks, rewrites
from schemagen.providers.dialects.dialect import Dialect, Refusal

# `MAX_REPETITION_THRESHOLD` in its `llama-grammar.cpp`: https://github.com/ggml-org/llama.cpp/issues/25746
# An item costs more than one repeat, so lists fail somewhat earlier.
_TOO_MANY = {"minLength": 2000, "maxLength": 2000, "minItems": 1900, "maxItems": 1900}
# What some builds refuse and others get wrong: an escape, a special group, an inner anchor, or a lazy or large repeat.
_UNSAFE_IN_PATTERNS = (r"\\[^.]", r"\[[^\]]*\\", r"\(\?", r"[^\[]\^", r"\$.", r"[*+?}]\?", r"\)\{", r"[{,]\d{4}")


def _large_counts(node: Schema) -> Iterator[Refusal]:
    for keyword, too_many in _TOO_MANY.items():
        if int(node.get(keyword, 0)) >= too_many:
            yield Refusal(f'its "{keyword}" is {too_many:,} or more', checks.SAY_IT, keyword=keyword)


def _unanchored_patterns(node: Schema) -> Iterator[Refusal]:
    # https://github.com/containers/kubernetes-mcp-server/issues/758
    if "pattern" in node and not re.fullmatch(r"\^.*\$", node["pattern"], re.DOTALL):
        hint = "Anchor it: all but recent builds need that."
        yield Refusal('its "pattern" does not start with ^ and end with $', hint, keyword="pattern")


PROVIDER = Provider(
    name="llama-cpp",
    envelope=openai.PROVIDER.envelope._replace(layout=None, limits=()),
    dialect=Dialect(
        node_rewrites=(
            rewrites.in_words_if(_large_counts, _unanchored_patterns, checks.patterns_without(*_UNSAFE_IN_PATTERNS)),
        ),
        node_checks=(
            _large_counts,
            _unanchored_patterns,
            checks.patterns_without(r"\\[dwsDWS]"),
            checks.no_boolean_properties,
        ),
    ),
)
