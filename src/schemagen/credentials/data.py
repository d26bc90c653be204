"""Find the credentials in JSON data, at any depth."""

from collections.abc import Collection, Mapping
from typing import Any

from schemagen.credentials.names import Secrecy, secrecy_of
from schemagen.credentials.text import MASK, is_credential, is_placeholder, mask_text

Aliases = Mapping[str, Collection[str]]
"""For a key, all the names of the parameter or field that it stands for."""

# In `auth={"type": "basic", "user": "ann"}`, these describe the credential and are not part of it.
_DESCRIBING_KEYS = frozenset("type kind method scheme mode provider name id user username email region host".split())


class Masker:
    """Replaces the credentials in data with masks. `found` collects what it replaced."""

    def __init__(self, aliases: Aliases, *, keeps_placeholders: bool) -> None:
        self.found: list[str] = []
        self._aliases = aliases
        self._keeps_placeholders = keeps_placeholders

    def mask(self, value: Any, secrecy: Secrecy = Secrecy.NONE) -> Any:
        """A masked copy of a value. `secrecy` is that of the name that it goes by."""
        if isinstance(value, str):
            return self._mask_string(value, secrecy)
        if isinstance(value, dict):
            return self._mask_object(value, secrecy)
        if isinstance(value, list):
            return self._mask_array(value, secrecy)
        if type(value) in (int, float) and secrecy is Secrecy.CERTAIN:
            self.found.append(str(value))
            return 0
        return value

    def _mask_string(self, text: str, secrecy: Secrecy) -> str:
        if self._keeps_placeholders and is_placeholder(text):
            return text
        masked = mask_text(text)
        if is_credential(text, secrecy):
            masked = MASK
        if masked != text:
            self.found.append(text)
        return masked

    def _mask_object(self, members: dict[str, Any], secrecy: Secrecy) -> dict[str, Any]:
        masked = {}
        for key, value in members.items():
            own = secrecy_of_key(key, self._aliases)
            label = members.get("name", members.get("key"))
            if key == "value" and isinstance(label, str):  # As in {"name": "API_KEY", "value": "..."}.
                own = max(own, secrecy_of(label))
            if key not in _DESCRIBING_KEYS:
                own = max(own, min(secrecy, Secrecy.LIKELY))
            masked[self._mask_string(key, Secrecy.NONE)] = self.mask(value, own)
        return masked

    def _mask_array(self, items: list[Any], secrecy: Secrecy) -> list[Any]:
        if _is_named_value(items) and _is_header_name(items[0]):
            return self._mask_named_value(items, secrecy)
        masked = []
        previous = None
        for item in items:
            if _is_flag(previous) and not _is_flag(item):  # As in ["--password", "..."].
                masked.append(self.mask(item, max(secrecy, secrecy_of(str(previous)))))
            elif _is_named_value(item):  # As in [["Authorization", "..."]].
                masked.append(self._mask_named_value(item, secrecy))
            else:
                masked.append(self.mask(item, secrecy))
            previous = item
        return masked

    def _mask_named_value(self, pair: list[Any], secrecy: Secrecy) -> list[Any]:
        name, value = pair
        return [self.mask(name, secrecy), self.mask(value, max(secrecy, secrecy_of(name)))]


def _is_header_name(name: str) -> bool:
    """Whether a name shows a lone pair to be a header, and not two column names such as ["password", "email"]."""
    return name.lower().startswith(("authorization", "x-"))


def _is_flag(item: Any) -> bool:
    return isinstance(item, str) and item.startswith("--")


def _is_named_value(item: Any) -> bool:
    return isinstance(item, list) and len(item) == 2 and isinstance(item[0], str)


def secrecy_of_key(key: str, aliases: Aliases) -> Secrecy:
    """The secrecy of the most telling among a key's names."""
    if key not in aliases:
        return secrecy_of(key)
    return max(map(secrecy_of, [key, *aliases[key]]))


def holds_credential(value: Any, secrecy: Secrecy, aliases: Aliases, *, keeps_placeholders: bool = False) -> bool:
    """Whether JSON data, under a name of this secrecy, is a credential or has one inside."""
    masker = Masker(aliases, keeps_placeholders=keeps_placeholders)
    masker.mask(value, secrecy)
    return bool(masker.found)
