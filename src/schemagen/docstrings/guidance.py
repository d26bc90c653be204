"""Find the summary and the guidance, under a heading or as the opening of a sentence."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from schemagen.docstrings.conventions import SectionConventions, team_section_name
from schemagen.docstrings.headings import Markup
from schemagen.docstrings.roles import GUIDANCE, REFERENCE, REMARK
from schemagen.docstrings.tags import without_tags
from schemagen.docstrings.vocabulary import is_placeholder, match_opening, redirection_targets
from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, SUMMARY, USE_FOR, Section

MAX_LOOK_AHEAD = 80

_SENTENCE_END = r"(?<=[.!?;:])\s+|(?<=[。！？；：])|\n(?= *+[^\sa-zа-яіїєґà-ỹ`])|\s[-–—]\s"
_DECORATION = r"^(?:\d+[.)]|[^\w`])+"


class OwnNames(NamedTuple):
    """The names that a sentence may use without pointing to another tool."""

    tool: Collection[str]
    parameters: Collection[str]


class FoundParts(NamedTuple):
    lines: dict[str, tuple[int, ...]]
    """The lines at which each part begins."""
    placeholders: dict[str, Section]
    """The sections that only hold a place for a part."""

    def add(self, part: str, line: int) -> None:
        self.lines[part] = (*self.lines.get(part, ()), line)

    def add_section(self, part: str, section: Section, lines: Sequence[str]) -> None:
        if _is_title(section) or not is_placeholder(body_of(section, lines)):
            self.add(part, _first_text_line(lines, section))
        else:
            self.placeholders.setdefault(part, section)


class _Sentence(NamedTuple):
    line: int
    text: str
    """On one line, without its markup."""
    following: str
    """A little of what comes after it."""


def body_of(section: Section, lines: Sequence[str]) -> str:
    """A section's text without its heading."""
    body = "\n".join([section.inline, *lines[section.body : section.end]])
    return without_tags(body.rstrip()) if section.markup == Markup.TAG else body


def find_parts(
    lines: Sequence[str],
    sections: Sequence[Section],
    *,
    omitted: Collection[Section],
    hidden_lines: Collection[int],
    own_names: OwnNames,
    conventions: SectionConventions,
) -> FoundParts:
    """Find the summary, the guidance and the team's own sections.

    Hidden lines, in fences and entries, satisfy nothing. An omitted section counts only as one of the team's, which
    may be meant for people alone.
    """
    parts = FoundParts({}, {})
    for position, section in enumerate(sections):
        for part in _standard_parts(section, is_first=position == 0):
            parts.add_section(part, section, lines)
    if conventions.headings:
        for section in sorted([*sections, *omitted], key=lambda each: each.start):
            team_part = conventions.part_of(section.title)
            if team_part and team_section_name(team_part):
                parts.add_section(team_part, section, lines)

    missing = [role for role in GUIDANCE if role not in parts.lines]
    if not missing:
        return parts
    for section in sections:
        for sentence in _sentences_of(section, lines, hidden_lines):
            text = _with_it_for_own_name(sentence.text, own_names.tool)
            for role in missing:
                redirects = role == DO_NOT_USE and _redirects(sentence.text, own_names)
                if redirects or _opens_guidance(role, text, sentence.following, conventions):
                    parts.add(role, sentence.line)
    return parts


def _standard_parts(section: Section, *, is_first: bool) -> Iterator[str]:
    if section.role in (SUMMARY, *GUIDANCE):
        yield section.role
    # Those who write in tags open with <usecase>, and say there what the tool does.
    is_opening_use_case = section.markup == Markup.TAG and section.role == USE_FOR
    if is_first and (section.role is None or is_opening_use_case):
        yield SUMMARY


def _is_title(section: Section) -> bool:
    """Whether a heading is the author's own words, and so says something even without a body."""
    return section.role is None and section.markup in (Markup.MARKDOWN, Markup.BOLD, Markup.UNDERLINE)


def _first_text_line(lines: Sequence[str], section: Section) -> int:
    index = section.start
    while not lines[index]:
        index += 1
    return index


def _sentences_of(section: Section, lines: Sequence[str], hidden_lines: Collection[int]) -> Iterator[_Sentence]:
    """The sentences of a section that could be guidance."""
    line = _first_prose_line(section, lines)
    if line == section.end:
        return
    text = "\n".join(_prose_at(index, lines, hidden_lines) for index in range(line, section.end))
    breaks = [match.span() for match in re.finditer(_SENTENCE_END, text)]
    start = 0
    for end, next_start in [*breaks, (len(text), len(text))]:
        written = text[start:end]
        if written.strip():
            blank_lines = written[: len(written) - len(written.lstrip())].count("\n")
            yield _Sentence(line + blank_lines, _on_one_line(written), text[next_start : next_start + MAX_LOOK_AHEAD])
        line += text.count("\n", start, next_start)
        start = next_start


def _prose_at(index: int, lines: Sequence[str], hidden_lines: Collection[int]) -> str:
    return "" if index in hidden_lines else without_tags(lines[index])


def _on_one_line(written: str) -> str:
    sentence = unicodedata.normalize("NFC", " ".join(written.replace("**", "").split()))
    return sentence if sentence[:1].isalpha() else re.sub(_DECORATION, "", sentence)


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


def _opens_guidance(role: str, sentence: str, following: str, conventions: SectionConventions) -> bool:
    said = _after_opening(role, sentence, conventions)
    if said is None:
        return False
    return not is_placeholder(said + following.partition("\n\n")[0] if sentence.endswith((":", "：")) else said)


def says_when_not_to_use(sentence: str, own_names: OwnNames) -> bool:
    """Whether a sentence, on one line, forbids a use of the tool or sends the model to another."""
    opening = match_opening(DO_NOT_USE, _with_it_for_own_name(sentence, own_names.tool))
    return opening is not None or _redirects(sentence, own_names)


def _redirects(sentence: str, own_names: OwnNames) -> bool:
    own = (*own_names.tool, *own_names.parameters, "this")
    return any(target not in own for target in redirection_targets(sentence))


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
