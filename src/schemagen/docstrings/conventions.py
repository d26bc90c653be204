"""A team's own sections, and its own headings for the standard ones."""

from collections.abc import Mapping
from typing import NamedTuple

from schemagen._util.text import did_you_mean
from schemagen.docstrings.vocabulary import undecorated_title
from schemagen.model import REQUIRABLE

_TEAM_PART_PREFIX = "section:"
_KEYS = ("required", "headings")


class SectionConventions(NamedTuple):
    """What `[tool.schemagen.sections]` says. `read_section_conventions` makes one.

    A part is one of the standard five, such as `use-for`, or a team's own, such as `section:Permissions`.
    """

    headings: tuple[tuple[str, str], ...] = ()
    """Each of the team's headings in normal form, with the part that it opens."""
    required_parts: frozenset[str] = frozenset()
    """The team's own sections that every tool must have."""

    def part_of(self, title: str) -> str | None:
        """The part that a heading opens, if the heading is one of the team's."""
        if not self.headings:
            return None
        parts = dict(self.headings)
        return next((parts[spelling] for spelling in spellings_of(title) if spelling in parts), None)

    def merged_with(self, other: "SectionConventions") -> "SectionConventions":
        """Both sets of conventions. Where they give a heading to different parts, `other` wins."""
        headings = dict(self.headings) | dict(other.headings)
        return SectionConventions(tuple(sorted(headings.items())), self.required_parts | other.required_parts)


NO_CONVENTIONS = SectionConventions()


def team_section_name(part: str) -> str | None:
    """The name of a team's own section, as the team wrote it; None for a standard part."""
    return part.removeprefix(_TEAM_PART_PREFIX) if part.startswith(_TEAM_PART_PREFIX) else None


def spellings_of(title: str) -> tuple[str, ...]:
    """The names by which a setting may mean this heading: "Returns" also means `Return:` and Sphinx's `:rtype:`."""
    words = undecorated_title(title)
    return (words, "returns") if words == "rtype" else (words, words + "s")


def read_section_conventions(table: object) -> SectionConventions:
    """Check a table such as `{"Permissions": {"required": True}, "use-for": {"headings": ["Reach for this when"]}}`.

    Raises:
        ValueError: The table is malformed. The message names the key and the remedy.
    """
    if not isinstance(table, Mapping):
        raise ValueError("sections must be a table, such as Permissions = {required = true}")
    parts: dict[str, str] = {}
    required_parts = set()
    for name, settings in table.items():
        _check_section(name, settings)
        standard = undecorated_title(name).replace("_", "-").replace(" ", "-")
        part = standard if standard in REQUIRABLE else _TEAM_PART_PREFIX + name.strip(" :")
        titles = list(settings.get("headings", ()))
        if part not in REQUIRABLE:
            titles.append(name)
        elif "required" in settings:
            raise ValueError(f'sections.{name} cannot set "required": list the standard sections under "require"')
        for title in titles:
            if (owner := parts.setdefault(undecorated_title(title), part)) != part:
                first, second = (team_section_name(each) or each for each in (owner, part))
                raise ValueError(f'sections gives the heading "{title}" to both {first} and {second}; keep one')
        if settings.get("required"):
            required_parts.add(part)
    return SectionConventions(tuple(sorted(parts.items())), frozenset(required_parts))


def _check_section(name: object, settings: object) -> None:
    if not _is_heading(name):
        raise ValueError(f"sections has the name {name!r}, which cannot be a heading; use words on one line")
    if not isinstance(settings, Mapping):
        raise ValueError(f'sections.{name} must be a table, such as {{required = true}} or {{headings = ["..."]}}')
    for key in settings:
        if key not in _KEYS:
            suggestion = did_you_mean(str(key), _KEYS)
            raise ValueError(f'sections.{name} has no key "{key}"; it takes "required" and "headings".{suggestion}')
    if not isinstance(settings.get("required", False), bool):
        raise ValueError(f"sections.{name}.required must be true or false")
    headings = settings.get("headings", ())
    if not isinstance(headings, list | tuple) or not all(map(_is_heading, headings)):
        raise ValueError(f'sections.{name}.headings must be a list of headings, such as ["Reach for this when"]')


def _is_heading(text: object) -> bool:
    if not isinstance(text, str) or not text.isprintable():
        return False
    words = undecorated_title(text)
    return bool(words) and ":" not in words
