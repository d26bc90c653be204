"""Recognise the names under which credentials go."""

import re
from functools import lru_cache

from schemagen.text import name_words

_SECRET_NAME = re.compile(
    r"(?:^|_)(?:password|passwd|passphrase|authorization|secret|credentials?|apikey|(?:api|secret|private|access)_key"
    r"|(?:access|auth|api|bearer|refresh|session|bot|github|slack|oauth)_token)$|^token$"
)


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    return _SECRET_NAME.search("_".join(name_words(name))) is not None
