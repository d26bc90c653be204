"""Tell a credential by its name and its value together. The more telling the name, the plainer the value may be."""

import enum
import re
from functools import lru_cache

from schemagen._util.text import name_words


class Secrecy(enum.IntEnum):
    """What a value must look like to be a credential under a name."""

    NONE = 0
    IF_RANDOM = 1
    IF_DIGITS = 2
    UNLESS_WORDS = 3
    ALWAYS = 4


_VENDORS = "anthropic|aws|azure|discord|gh|github|gitlab|hf|huggingface|npm|openai|pypi|slack|stripe|telegram|twilio"
_SECRET_NAME = (
    r"(?:^|_)(?:password|passwd|passphrase|passcode|authorization|secret|credentials?|apikey"
    rf"|(?:api|secret|private|access|{_VENDORS})_key"
    rf"|(?:access|auth|api|bearer|refresh|session|bot|oauth|{_VENDORS})_token)$|^token$"
)
# What follows the noun in `secret_value`, `api_key_prod` and `password_for_db`.
_SUFFIX = rf"(?:_(?:\d+|for_.*|value|str|string|header|pem|hex|prod|dev|staging|test|old|new|{_VENDORS}))+$"
# Positions in a listing, and keys that only identify something.
_HARMLESS = (
    r"(?:^|_)(?:page|paging|pagination|next|continuation|cursor|sync|resume|idempotency|client"
    r"|public|sort|cache|object|partition|primary|foreign|project|issue)_(?:\w+_)?(?:token|key)$"
)
_NOUNS = {
    Secrecy.ALWAYS: r"(?:pass(?:word|wd|phrase|code)|secret|mnemonic|(?:db|admin|smtp|user)_(?:pass|pwd))$",
    Secrecy.UNLESS_WORDS: r"(?:token|apikey|(?:^|_)(?:auth|bearer|cookie|cred|jwt|pat|pass|password|psk|pwd?))s?$",
    Secrecy.IF_DIGITS: r"(?:^|_)(?:pin|otp|totp|cvv)(?:_code)?$",
    Secrecy.IF_RANDOM: r"(?:^|_)(?:keys?|sig|signature|session|session_?id|sid)$",
}
_STEM = re.compile("auth|bearer|cookie|cred|cvv|jwt|key|mnemonic|otp|pass|pat|pin|psk|pw|secret|session|sid|sig|token")
"""Every name that has any secrecy contains one of these."""

_VALUES = {
    Secrecy.ALWAYS: r"(?s).*\w.*",
    Secrecy.UNLESS_WORDS: (
        r"Basic \S{8,}|(?:\w+ )?(?:(?=\S*\d)(?=\S*[A-Za-z])\S{7,}|(?=\S*(?:[A-Za-z]{16}|(?:[a-z]++[A-Z]++){3}))\S+)"
    ),
    Secrecy.IF_DIGITS: r"\d{4,}",
    Secrecy.IF_RANDOM: r"(?=(?:.*?\d[A-Za-z]){3})[\w+=%-]{12,}|(?:[a-z]+[-_])?(?=.*\d[A-Za-z]+\d)[A-Za-z0-9]{8,}",
}
# What a secret name holds when it is a setting: a mode, a file, an address, a variable's name, a coin's contract.
_SETTING = (
    r"(?i:none|null|auto|default|optional|required|env|true|false|0)|~?\.{0,2}/[\w./-]*|\w+://.*"
    r"|[\w./*-]+\.(?:txt|json|pem|key|ya?ml)|[A-Z]+(?:_[A-Z]+)+|0x[0-9a-fA-F]{40}"
)
_PLACEHOLDER = (
    r"(?i)(?:bearer )?(?:<.*>|\[.*\]|\$?\{.*\}|\$[A-Z_]+|%s|%\(\w+\)s|your[-_ ].*|.{0,12}(?:\.\.\.|…|\*{3}|x{4})"
    r"|str|string|pass|passwd|password|pwd)"
)
_MAX_JUDGED_CHARACTERS = 256


def is_secret_name(name: str) -> bool:
    """Whether a name is one that credentials commonly go by, such as `password` or `githubToken`."""
    return re.search(_SECRET_NAME, "_".join(name_words(name))) is not None


@lru_cache(maxsize=4096)
def secrecy_of(name: str) -> Secrecy:
    """Judge a name in any case convention, such as `hf_token`, `X-Api-Key` or `PGPASSWORD`."""
    if not _STEM.search(name.lower()):
        return Secrecy.NONE
    words = re.sub(_SUFFIX, "", "_".join(name_words(name[-_MAX_JUDGED_CHARACTERS:])))
    if is_secret_name(words):
        return Secrecy.ALWAYS if re.search(_NOUNS[Secrecy.ALWAYS], words) else Secrecy.UNLESS_WORDS
    if re.search(_HARMLESS, words):
        return Secrecy.NONE
    return next((secrecy for secrecy, nouns in _NOUNS.items() if re.search(nouns, words)), Secrecy.NONE)


def is_placeholder(text: str) -> bool:
    """Whether a text only shows where a credential goes, as "<token>", "Bearer ..." and "YOUR_KEY" do."""
    return re.fullmatch(_PLACEHOLDER, text) is not None


def is_credential(text: str, secrecy: Secrecy) -> bool:
    """Whether a whole text is a credential under a name of this secrecy."""
    start = text[:_MAX_JUDGED_CHARACTERS]
    if not secrecy or not re.fullmatch(_VALUES[secrecy], start):
        return False
    return not is_placeholder(start) and not re.fullmatch(_SETTING, start)
