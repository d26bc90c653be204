"""Find the credentials in a text: by the name that it goes by, by a vendor's prefix, or by its place in a URL."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from schemagen.credentials.names import NAME_STEMS, Secrecy, has_name_stem, secrecy_of

MASK = "********"
MAX_JUDGED_CHARACTERS = 256


class _Form(NamedTuple):
    """A pattern for a credential that shows itself without a name."""

    clues: tuple[str, ...]
    """Each match contains one of these, in lower case. They are much quicker to look for."""
    pattern: str


class _Span(NamedTuple):
    start: int
    end: int


# These are compiled when first used, since most tools never need them.
_PLACEHOLDER = (
    r"(?i)bearer token|(?:bearer )?(?:<.*>|\[.*\]|\$?\{.*\}|\$[A-Z_]+|%s|%\(\w+\)s"
    r"|your[-_ ].*|.{0,12}(?:\.\.\.|…|\*{3}|x{4}))"
)
# What a name such as `auth` or `token` holds when it is a setting: a scheme, a file, a marker, a coin.
_SETTING = (
    r"(?i:none|auto|default|optional|required|anonymous|basic|bearer|digest|oauth2?|token|api[-_]?key|password"
    r"|jwt|iam|sso|ntlm|kerberos|env|true|false)"
    r"|~?\.{0,2}/[\w./-]*|\.|[\w./-]+\.(?:txt|json|pem|key|ya?ml)|<[^<>]*>|\[[A-Z]+\]|[A-Z]{2,5}|0x[0-9a-fA-F]{40}"
)
_RANDOM = r"(?=(?:.*?\d[A-Za-z]){2})[\w+/=%-]{12,}|(?=.*\d)(?=.*[A-Za-z])[A-Za-z0-9]{8,}"
_FORMS = [
    _Form(("://",), r"://[^/\s:@]{0,256}:(?P<secret>[^/\s]{1,256})@"),
    _Form(("://",), r"://(?P<secret>(?=[A-Za-z_-]{0,256}\d)[\w-]{16,256})@"),
    _Form(("://",), r"://[\w.-]{0,256}:(?P<secret>(?!\d+(?:[/?#]|$)|\$?\{)[^\s@]{1,256})@[\w.-]+(?:[:/]|$)"),
    _Form(("@tcp", "@unix"), r"^[\w.-]{1,256}:(?P<secret>[^\s@]{1,256})@(?:tcp|unix)\("),
    _Form(
        ("hooks.slack", "discord.", "telegram."),
        r"(?:hooks\.slack\.com/services/|discord\.com/api/webhooks/|telegram\.org/bot)(?P<secret>[\w/:-]{8,})",
    ),
    _Form(("bearer", "basic"), r"\b(?:Bearer|Basic) (?P<secret>(?![a-z]+(?![\w=-]))(?![A-Z][a-z]+\b)[\w.~+/=-]{4,})"),
    _Form(("bearer",), r"^Bearer (?P<secret>(?!token$)\S+)$"),
    _Form(("-----begin",), r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?P<secret>[^-]+)"),
    _Form(
        tuple("sk- sk_ rk- rk_ hf_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox akia asia aiza eyj".split()),
        r"(?<![\w-])(?P<secret>[sr]k[-_](?:live|test|proj|ant)[-_][\w-]{3,}|sk-[A-Za-z0-9]{16,}|hf_[A-Za-z0-9]{20,}"
        r"|gh[pousr]_[A-Za-z0-9]{16,}|github_pat_\w{16,}|glpat-[\w-]{16,}|xox[abprs]-[\w-]{8,}"
        r"|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*)",
    ),
]
# Each value is only looked ahead at, so that a pair inside another pair's value is found too.
_NAME = r"(?<![\w-])(?P<name>[\w-]{1,64})"
_NOT_A_WORD = r"""(?![A-Za-z][a-z]*+[.,]?(?![\w=-]))[^\s"'`]{1,512}+"""
_PAIRS = [
    rf"""{_NAME}["']? ?[=:] ?(?P<quote>["'])(?=(?P<secret>[^"'\n]{{1,4096}}+)(?P=quote))""",
    rf"""{_NAME}=(?=(?P<secret>[^\s"'&;,()\[\]]{{1,512}}+)(?:[\s"'&;]|$))""",
    r"""(?<![\w-])(?P<name>--[\w-]{1,64}) (?=(?P<secret>[^\s"'-][^\s"']{0,4096}))""",
    rf"""\b(?P<name>Authorization|Cookie|X-[\w-]{{1,64}}): (?=(?P<secret>(?:Bearer |Basic |Token )?+{_NOT_A_WORD}))""",
]
_CLUES = frozenset(NAME_STEMS).union(*(form.clues for form in _FORMS))


def may_hold_credential(text: str) -> bool:
    """A quick test that spares most texts the search. It also tells whether a text has a name that is secret."""
    lowered = text.lower()
    return any(map(lowered.__contains__, _CLUES))


def is_placeholder(text: str) -> bool:
    """Whether a text only shows where a credential goes, as "<token>", "Bearer ..." and "YOUR_KEY" do."""
    return re.fullmatch(_PLACEHOLDER, text) is not None


def is_credential(text: str, secrecy: Secrecy) -> bool:
    """Whether a whole text is a credential, given what its name suggests."""
    if not text.strip() or secrecy is Secrecy.NONE:
        return False
    if secrecy is Secrecy.CERTAIN:
        return True
    if re.fullmatch(_SETTING, text):
        return False
    return secrecy is Secrecy.LIKELY or re.fullmatch(_RANDOM, text[:MAX_JUDGED_CHARACTERS]) is not None


def mask_text(text: str) -> str:
    """The text with a mask in place of each credential that stands within it."""
    if not may_hold_credential(text):
        return text
    pieces = []
    position = 0
    for start, end in sorted([*_credentials_by_form(text), *_credentials_by_name(text)]):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def _credentials_by_form(text: str) -> Iterator[_Span]:
    lowered = text.lower()
    for form in _FORMS:
        if not any(map(lowered.__contains__, form.clues)):
            continue
        for match in re.finditer(form.pattern, text):
            if not is_placeholder(match["secret"]):
                yield _Span(*match.span("secret"))


def _credentials_by_name(text: str) -> Iterator[_Span]:
    """Find the values that follow a secret name. Such a pair stands on one line, so most lines are passed over."""
    line_start = 0
    for line in text.split("\n"):
        if has_name_stem(line):
            for match in _secret_pairs_in(line):
                yield _Span(line_start + match.start("secret"), line_start + match.end("secret"))
        line_start += len(line) + 1


def _secret_pairs_in(line: str) -> Iterator[re.Match[str]]:
    for pair in _PAIRS:
        for match in re.finditer(pair, line):
            if is_credential(match["secret"], secrecy_of(match["name"])) and not is_placeholder(match["secret"]):
                yield match
