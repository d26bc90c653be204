"""Find the summary and the guidance, under a heading or as the opening of a sentence."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from schemagen.docstrings.conventions import SectionConventions, team_section_name
from schemagen.docstrings.entries import lines_of
from schemagen.docstrings.headings import Markup
from schemagen.docstrings.roles import GUIDANCE, REFERENCE, REMARK
from schemagen.docstrings.tags import without_tags
from schemagen.docstrings.vocabulary import is_placeholder, match_opening, redirection_targets
from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, SUMMARY, USE_FOR, Docstring, Section

MAX_LOOK_AHEAD = 80

_STANDARD_PARTS = (SUMMARY, *GUIDANCE)
_SENTENCE_END = r"(?<=[.!?;:])\s+|(?<=[。！？；：])|\n(?= *+[^\sa-zа-яіїєґà-ỹ`])|\s[-–—]\s"
_DECORATION = r"^(?:\d+[.)]|[^\w`])+"


class OwnNames(NamedTuple):
    """The names that a sentence may use without pointing to another tool."""

    tool: Collection[str]
    parameters: Collection[str]


def body_of(section: Section, lines: Sequence[str]) -> str:
    """A section's text without its heading."""
    body = "\n".join([section.inline, *lines[section.body : section.end]])
    return without_tags(body.rstrip()) if section.markup == Markup.TAG else body


def headed_parts(
    lines: Sequence[str], sent: Sequence[Section], written: Sequence[Section], conventions: SectionConventions
) -> tuple[dict[str, tuple[int, ...]], dict[str, Section]]:
    """The lines at which the summary and each part with a heading begin, and the sections that only hold a place.

    A section that is written and not sent counts only as one of the team's, which may be meant for people alone.
    """
    found = [(section.role or "", section) for section in sent if section.role in _STANDARD_PARTS]
    # Those who write in tags open with <usecase>, and say there what the tool does.
    if sent and (sent[0].role is None or (sent[0].markup == Markup.TAG and sent[0].role == USE_FOR)):
        found.insert(0, (SUMMARY, sent[0]))
    for section in written if conventions.headings else ():
        if (part := conventions.part_of(section.title)) and team_section_name(part):
            found.append((part, section))

    starts: dict[str, tuple[int, ...]] = {}
    placeholders: dict[str, Section] = {}
    for part, section in found:
        # A heading in the author's own words says something even without a body.
        is_title = section.role is None and section.markup in (Markup.MARKDOWN, Markup.BOLD, Markup.UNDERLINE)
        if is_title or not is_placeholder(body_of(section, lines)):
            first = next(index for index in range(section.start, section.end) if lines[index])
            starts[part] = (*starts.get(part, ()), first)
        else:
            placeholders.setdefault(part, section)
    return starts, placeholders


def guidance_in_sentences(
    docstring: Docstring, fenced: frozenset[int], own_names: OwnNames, conventions: SectionConventions
) -> dict[str, tuple[int, ...]]:
    """The lines at which sentences give the guidance that has no heading."""
    roles = [role for role in GUIDANCE if role not in docstring.parts]
    if not roles:
        return {}
    prose = list(map(without_tags, docstring.lines))
    for index in fenced | lines_of(docstring.entries):  # These satisfy nothing.
        prose[index] = ""
    starts: dict[str, tuple[int, ...]] = {}
    for section in docstring.sections:
        first_line = _first_prose_line(section, docstring.lines)
        for line, sentence, following in _sentences_of("\n".join(prose[first_line : section.end]), first_line):
            text = _with_it_for_own_name(sentence, own_names.tool)
            for role in roles:
                said = _after_opening(role, text, conventions)
                is_opening = said is not None and not is_placeholder(said + following)
                if is_opening or (role == DO_NOT_USE and _redirects(sentence, own_names)):
                    starts[role] = (*starts.get(role, ()), line)
    return starts


def _sentences_of(text: str, line: int) -> Iterator[tuple[int, str, str]]:
    """Each sentence of a text that begins at `line`: its line, its words, and a little of what its colon opens."""
    breaks = [match.span() for match in re.finditer(_SENTENCE_END, text)]
    start = 0
    for end, next_start in [*breaks, (len(text), len(text))]:
        written = text[start:end]
        if written.strip():
            blank_lines = written[: len(written) - len(written.lstrip())].count("\n")
            sentence = unicodedata.normalize("NFC", " ".join(written.replace("**", "").split()))
            following = text[next_start : next_start + MAX_LOOK_AHEAD] if sentence.endswith((":", "：")) else ""
            undecorated = sentence if sentence[:1].isalpha() else re.sub(_DECORATION, "", sentence)
            yield line + blank_lines, undecorated, following.partition("\n\n")[0]
        line += text.count("\n", start, next_start)
        start = next_start


def _first_prose_line(section: Section, lines: Sequence[str]) -> int:
    """The line from which a section may hold guidance; its end if it cannot."""
    if section.role in (EXAMPLES, REFERENCE):
        return _closing_prose(section, lines)
    if section.role == ARGS and section.markup == Markup.FIELD:
        return section.end
    if section.role in (None, REMARK, SUMMARY) or section.inline:
        return section.start
    return section.body


def _closing_prose(section: Section, lines: Sequence[str]) -> int:
    """Where paragraphs of their own begin, in a section that only another heading could end."""
    if section.markup not in (Markup.MARKDOWN, Markup.UNDERLINE):
        return section.end
    for index in range(section.body + 2, section.end):
        if not lines[index - 1] and lines[index][:1].isupper():
            return index
    return section.end


def says_when_not_to_use(sentence: str, own_names: OwnNames) -> bool:
    """Whether a sentence, on one line, forbids a use of the tool or sends the model to another."""
    opening = match_opening(DO_NOT_USE, _with_it_for_own_name(sentence, own_names.tool))
    return opening is not None or _redirects(sentence, own_names)


def _redirects(sentence: str, own_names: OwnNames) -> bool:
    targets = redirection_targets(sentence)
    return bool(targets) and not targets <= {*own_names.tool, *own_names.parameters, "this"}


def _after_opening(role: str, sentence: str, conventions: SectionConventions) -> str | None:
    """The rest of a sentence that opens as guidance of this role."""
    if match := match_opening(role, sentence):
        return sentence[match.end() :]
    for heading, part in conventions.headings:
        # A heading of one word, such as "Scope", opens many a sentence by chance.
        if part == role and " " in heading and sentence.casefold().startswith(heading + " "):
            return sentence[len(heading) :]
    return None


def _with_it_for_own_name(sentence: str, tool_names: Collection[str]) -> str:
    """Turn "Use get_order to ..." into "Use it to ...", if that is this tool's name."""
    for name in tool_names:
        if name in sentence:
            mention = rf"(?<= )(?:the )?`*{re.escape(name)}(?:\(\))?`*(?: tool)?(?= )"
            sentence = re.sub(mention, "it", sentence, count=1)
    return sentence
