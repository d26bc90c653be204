"""A file for each provider, named after it. What they share is in `dialects/` and the files with an underscore."""

from schemagen.providers._base import NAMES_IN_ALL, Provider, get_provider, provider_names
from schemagen.providers._definitions import (
    Tokenizer,
    checked_definitions,
    estimate,
    limit_problems,
    refusals_of,
    render,
    tiktoken_counter,
    tokens_of,
    tool_costs,
)
from schemagen.providers._messages import Answer, RawCall, Turn
from schemagen.providers._parsing import NotADefinitionError, WrittenTool, parse_definitions
from schemagen.providers._render import argument_codec, render_plain
from schemagen.providers._replies import read_turn, write_results
