"""How a tool's calls are run."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, get_args

ExceptionTypes = tuple[type[BaseException], ...]
Overflow = Literal["error", "truncate"]


class CallSettings(NamedTuple):
    """The keywords of `Toolset` that concern calls. None stands for one that was not given."""

    errors: Mapping[type[BaseException], str] | None = None
    reraise: Iterable[type[BaseException]] | None = None
    timeout: float | None = None
    max_result_size: int | None = None
    coerce: bool | None = None
    overflow: Overflow | None = None

    def overridden_by(self, other: "CallSettings") -> "CallSettings":
        """These settings, with those that the other gives in their place."""
        given = {name: value for name, value in other._asdict().items() if value is not None}
        return self._replace(**given)

    def checked(self) -> "CallSettings":
        """These settings, as made from a user's values. Raises `TypeError` or `ValueError`."""
        _require_positive(self.timeout, int | float, "timeout takes a number of seconds above 0")
        _require_positive(self.max_result_size, int, "max_result_size takes a whole number of characters above 0")
        if not isinstance(self.coerce, bool | None):
            raise TypeError(f"coerce takes True or False, not {self.coerce!r:.60}")
        if self.overflow not in (None, *get_args(Overflow)):
            raise ValueError(f'overflow takes "error" or "truncate", not {self.overflow!r:.60}')
        rule = 'errors takes exception classes with their codes, such as {KeyError: "NOT_FOUND"}'
        if not isinstance(self.errors, Mapping | None):
            raise TypeError(f"{rule}, not {self.errors!r:.60}")
        for kind, code in (self.errors or {}).items():
            if not _is_exception_class(kind) or not isinstance(getattr(code, "value", code), str):
                raise TypeError(f"{rule}, not {kind!r:.60}: {code!r:.60}")
        reraised: Any = tuple(self.reraise) if isinstance(self.reraise, Iterable) else (self.reraise,)
        if self.reraise is not None and not all(map(_is_exception_class, reraised)):
            raise TypeError(f"reraise takes exception classes, such as (PermissionError,), not {self.reraise!r:.60}")
        errors = None if self.errors is None else dict(self.errors)
        return self._replace(errors=errors, reraise=None if self.reraise is None else reraised)


def _require_positive(number: Any, kind: Any, rule: str) -> None:
    if isinstance(number, bool) or not isinstance(number, kind | None):
        raise TypeError(f"{rule}, not {number!r:.60}")
    if number is not None and not number > 0:
        raise ValueError(f"{rule}, not {number!r}")


def _is_exception_class(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseException)
