"""The flags and words about token costs that `list` and `show` share."""

import argparse

from schemagen._util.text import clip
from schemagen.project.config import Config
from schemagen.project.errors import UsageError
from schemagen.providers import Tokenizer, estimate, tiktoken_counter

MAX_REASON_CHARACTERS = 200


def add_tokenizer_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tokenizer", metavar="ENCODING", help="count tokens with this tiktoken encoding, such as o200k_base"
    )


def tokenizer_of(config: Config) -> Tokenizer:
    """The config's tiktoken encoding, else the estimate."""
    if not config.tokenizer:
        return estimate
    try:
        return tiktoken_counter(config.tokenizer)
    except (ValueError, OSError) as error:
        reason = clip(str(error).partition("\n")[0], MAX_REASON_CHARACTERS)
        problem = f'tiktoken cannot load "{config.tokenizer}" ({reason})'
        raise UsageError(f"{problem}. It downloads an encoding at first use.") from None


def cost_text(tokens: int, provider: str, config: Config) -> str:
    """A cost, with how it was measured."""
    method = f"counted with {config.tokenizer}" if config.tokenizer else "estimated"
    return f"{tokens:,} tokens for {provider} ({method})"
