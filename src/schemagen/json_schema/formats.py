"""The string formats that are checked. Each takes the spellings that pydantic reads, but no bare number."""

import re
from collections.abc import Callable
from typing import NamedTuple

_DATE = r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)"
_ZONE = r"(?:Z|[-+−](?:[01]\d|2[0-3]):?[0-5]\d)?"
_TIME = rf"(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?{_ZONE}"
_MIDNIGHT = rf"00:00(?::00(?:[.,]0+)?)?{_ZONE}"
_AMOUNT = r"\d++(?:[.,]\d*+)?"
_ISO_DURATION = rf"P(?=T?\d)(?:{_AMOUNT}[YMWD])*+(?:T(?:{_AMOUNT}[HMS])*+)?"
_CLOCK_DURATION = r"(?=\d)(?:\d++ ?d(?:ays?)?,? ?)?(?:\d++:[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?)?"
_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"


class Format(NamedTuple):
    example: str
    allows: Callable[[str], bool]


def _spelt_as(pattern: str) -> Callable[[str], bool]:
    def allows(text: str) -> bool:
        match = re.fullmatch(pattern, text, re.ASCII | re.IGNORECASE)
        return match is not None and ("day" not in match.groupdict() or _is_in_calendar(match))

    return allows


def _is_in_calendar(match: re.Match[str]) -> bool:
    import datetime

    try:
        datetime.date(int(match["year"]), int(match["month"]), int(match["day"]))
    except ValueError:
        return False
    return True


FORMATS = {
    "date": Format("2024-01-31", _spelt_as(rf"{_DATE}(?:[T_ ]{_MIDNIGHT})?")),
    "date-time": Format("2024-01-31T09:30:00Z", _spelt_as(rf"{_DATE}(?:[T_ ]{_TIME})?")),
    "time": Format("09:30:00", _spelt_as(_TIME)),
    "duration": Format("PT1H30M", _spelt_as(rf"[-+]?(?:{_ISO_DURATION}|{_CLOCK_DURATION})")),
    "uuid": Format(
        "123e4567-e89b-12d3-a456-426614174000", _spelt_as(rf"(?:urn:uuid:)?{_UUID}|\{{{_UUID}\}}|[\da-f]{{32}}")
    ),
}
