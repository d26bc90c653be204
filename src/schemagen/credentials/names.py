"""What the name of a parameter, key or header says of its value."""

import enum
import re
from functools import lru_cache

from schemagen._util.text import name_words


class Secrecy(enum.IntEnum):
    """How strongly a name suggests a credential."""

    NONE = 0
    POSSIBLE = 1
    """As with `weather_key` and `sort_key`: the value is one if it looks random."""
    LIKELY = 2
    """As with `acme_token` and `auth`: text is one, unless it is plainly something else."""
    CERTAIN = 3
    """As with `password`: any text or number is one."""


_VENDORS = "anthropic|aws|azure|discord|gh|github|gitlab|hf|huggingface|npm|openai|pypi|slack|stripe|telegram|twilio"
_SECRET_NAME = (
    r"(?:^|_)(?:password|passwd|passphrase|passcode|authorization|secret|credentials?|apikey"
    rf"|(?:api|secret|private|access|{_VENDORS})_key"
    rf"|(?:access|auth|api|bearer|refresh|session|bot|oauth|{_VENDORS})_token)$|^token$"
)
_LIKELY_WORDS = frozenset(
    "auth authentication bearer cookie cookies creds jwt mnemonic pass pat psk pw pwd passwords secrets apikeys".split()
)
_JOINED_WORDS = ("password", "passwd", "secret", "apikey", "accesskey", "secretkey", "privatekey", "token")
_KEY_PURPOSES = frozenset(
    "access account admin aes api app application auth client consumer decryption deploy developer encryption hmac "
    "licence license master private secret service session shared signing ssh subscription webhook x".split()
)
# Tokens that are positions in a listing, units of text or coins.
_HARMLESS_TOKENS = frozenset(
    "page paging pagination next prev previous continuation cursor sync resume change idempotency "
    "bos eos pad unk sep cls mask stop start end special first last per max min "
    "from to base quote input output source target buy sell".split()
)
_HARMLESS_KEYS = frozenset("public idempotency sort cache object partition primary foreign project issue".split())
_HARMLESS_PASSES = frozenset("first second single multi low high band render".split())
# In `secret_value` and `auth_header`, the last word only says what the credential comes in.
_CARRIERS = "value string str text header pem hex base b hash json".split()
# In `api_key_prod` and `token_github`, it only says which one it is.
_VARIANTS = "prod production dev staging test live old new override".split()
_SUFFIXES = frozenset({*_CARRIERS, *_VARIANTS, *_VENDORS.split("|")})
NAME_STEMS = tuple("auth bearer cookie cred jwt key mnemonic pass pat psk pw secret sig token".split())
"""Every name that has any secrecy contains one of these."""


def has_name_stem(text: str) -> bool:
    """A quick test of whether a text may have a name with any secrecy."""
    return any(map(text.lower().__contains__, NAME_STEMS))


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """Whether a name is one that credentials commonly go by, such as `password` or `githubToken`."""
    return re.search(_SECRET_NAME, "_".join(name_words(name))) is not None


@lru_cache(maxsize=4096)
def secrecy_of(name: str) -> Secrecy:
    """Judge a name in any case convention, such as `hf_token`, `X-Api-Key` or `PGPASSWORD`."""
    if not has_name_stem(name):
        return Secrecy.NONE
    words = name_words(name)
    if words == ["token"]:
        return Secrecy.LIKELY  # Alone, it is as often a coin.
    if is_secret_name(name):
        return Secrecy.CERTAIN
    if "for" in words:
        words = words[: words.index("for")]
    while words and (words[-1].isdigit() or words[-1] in _SUFFIXES):
        words.pop()
    if not words:
        return Secrecy.NONE
    if is_secret_name("_".join(words)):
        return Secrecy.LIKELY
    return _secrecy_of_noun(words[-1], qualifiers=frozenset(words[:-1]))


def _secrecy_of_noun(noun: str, qualifiers: frozenset[str]) -> Secrecy:
    if noun == "token" and qualifiers & _HARMLESS_TOKENS:
        return Secrecy.NONE
    if noun == "token" and "client" in qualifiers:
        return Secrecy.POSSIBLE  # AWS's word for an idempotency key.
    if noun == "pass" and qualifiers & _HARMLESS_PASSES:
        return Secrecy.NONE
    if noun in _LIKELY_WORDS or noun.endswith(_JOINED_WORDS):
        return Secrecy.LIKELY
    if noun in ("key", "keys", "tokens") and qualifiers & _KEY_PURPOSES:
        return Secrecy.LIKELY
    if noun in ("key", "keys", "tokens", "sig", "signature") and qualifiers.isdisjoint(_HARMLESS_KEYS):
        return Secrecy.POSSIBLE
    return Secrecy.NONE
