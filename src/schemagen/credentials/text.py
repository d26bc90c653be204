"""Mask the credentials in a text, known by the name that they go by, a vendor's prefix or their place in a URL."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from schemagen._util.text import to_json
from schemagen.credentials.names import is_credential, is_placeholder, secrecy_of
from schemagen.model import ToolSpec

MASK = "********"

_PRIVATE_KEY = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?P<secret>[^-]+)"
_FORMS = (
    r"://[^/\s:@]{0,256}:(?P<secret>(?!\d+[/?#])[^\s@\"']{1,256})@",
    r"\bBearer (?P<secret>(?=[\w.~+/=-]{0,256}\d)[\w.~+/=-]{8,}(?<!\.))",
    r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]{20,})",
    r"(?<![\w-])(?P<secret>(?:sk[-_]|rk_)(?:live|test|proj|ant)[-_][\w-]{6,}|sk-[A-Za-z0-9]{16,}|hf_[A-Za-z0-9]{20,}"
    r"|gh[pousr]_[A-Za-z0-9]{16,}|github_pat_\w{16,}|glpat-[\w-]{16,}|xox[abprs]-(?=\d)[\w-]{8,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*)",
)
_PREFIXES = frozenset("sk rk hf ghp gho ghu ghs ghr glpat xoxa xoxb xoxp xoxr xoxs hooks webhooks".split())
_LETTERS_ONLY = bytes(code if bytes([code]).isalpha() else ord(" ") for code in range(256))
# Each value is only looked ahead at, so that a pair inside another pair's value is found too.
_NAME = r"(?<![\w-])(?P<name>[\w-]{1,64}+)"
_GIVES = r"""(?:["']? ?[=:]|: [\w.\[\]| ]{1,60} =) ?(?:(?:Field|SecretStr)\((?:default=)?)*"""
_PAIRS = (
    rf"""{_NAME}{_GIVES}(?=b?(?P<quote>["'])(?P<secret>(?:Bearer |Basic |Token )?[^\s"']{{1,4096}}+)(?P=quote))""",
    rf"""{_NAME}=(?=(?P<secret>[^\s"'`&;,()\[\]]{{1,512}}?)\.?(?:[\s"'`&;]|$))""",
    r"""(?<![\w-])(?P<name>--[\w-]{1,64}) (?=(?P<secret>(?=\S{0,256}\d)[^\s"'`]{1,4096}))""",
    r"""\b(?P<name>Authorization|Cookie|X-[\w-]{1,64}): (?=(?P<secret>(?:Basic |Token )?[^\s"'`]{1,512}))""",
)
_LITERAL = r"""(?P<quote>["'])(?P<text>(?:\\.|(?!(?P=quote))[^\\\n])*+)(?P=quote)|\b\d{4,}\b"""


def mask_text(text: str, known: Iterable[str] = ()) -> str:
    """The text with a mask in place of each credential that shows itself, and of those `known`. Its lines stay."""
    credentials = {each.removeprefix("Bearer ") for each in (*known, *credentials_in_text(text)) if each.strip("* \n")}
    spellings = credentials | {to_json(credential)[1:-1] for credential in credentials}
    for spelling in sorted(spellings, key=lambda each: (-len(each), each)):
        # A password such as "admin" or "12" is ordinary text too, except where it stands as a value.
        before = r"""(?<=["'`=:]""" if re.fullmatch(r"[A-Za-z]{1,15}|.{1,3}", spelling) else r"(?<![^\W_]"
        written = re.escape(spelling)  # The pattern opens with it, which makes the search quick.
        text = re.sub(rf"{written}{before}{written})(?![^\W_])", MASK + "\n" * spelling.count("\n"), text)
    return text


def mask_source(source: str, tool: ToolSpec) -> str:
    """A piece of a tool's source, fit to show or to store.

    Source may give a credential with nothing beside it to tell, as in `login("ann", "x7")`. So where the tool's
    definition withholds one, every literal that the definition does not show is masked too.
    """
    if not tool.withheld:
        return mask_text(source)
    shown = "\n".join([*tool.docstring.lines, to_json(tool.input_schema)])
    literals = [match["text"] if match["quote"] else match[0] for match in re.finditer(_LITERAL, source)]
    return mask_text(source, [literal for literal in literals if len(literal) > 2 and literal not in shown])


def may_hold_credential(text: str) -> bool:
    """A quick test that spares most texts the search."""
    return "://" in text or MASK in text or bool(_clues_in(text))


def _clues_in(text: str) -> list[str]:
    return list(filter(_is_clue, set(text.encode("ascii", "replace").translate(_LETTERS_ONLY).decode().split())))


@lru_cache(maxsize=16384)
def _is_clue(word: str) -> bool:
    return word in _PREFIXES or word.startswith(("AKIA", "ASIA", "AIza", "eyJ")) or bool(secrecy_of(word))


def credentials_in_text(text: str) -> Iterator[str]:
    # The patterns are slow, so each sees only the lines that have a clue. A private key alone has several lines.
    clues = _clues_in(text)
    if "://" in text:
        clues.append("://")
    if not clues:
        return
    yield from (match["secret"] for match in re.finditer(_PRIVATE_KEY, text) if not is_placeholder(match["secret"]))
    text = "\n".join([line for line in text.split("\n") if any(map(line.__contains__, clues))])
    for form in _FORMS:
        yield from (match["secret"] for match in re.finditer(form, text) if not is_placeholder(match["secret"]))
    for pair in _PAIRS:
        for match in re.finditer(pair, text):
            if is_credential(match["secret"], secrecy_of(match["name"])):
                yield match["secret"]
