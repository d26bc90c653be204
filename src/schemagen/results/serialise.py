"""What a tool returned, as JSON data."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Set, ValuesView
from functools import partial
from pathlib import PurePath
from typing import Any, NamedTuple

from pydantic_core import PydanticSerializationError, SchemaSerializer, core_schema, from_json, to_json

from schemagen._util import text
from schemagen.results.media import Media, encodable, without_media

_ANY_VALUE = SchemaSerializer(core_schema.any_schema())


class UnsendableResultError(ValueError):
    """A tool returned something that has no JSON form. The cause says what."""


class AsClass:
    """An object that is written by pydantic as one of a given class, without some fields.

    The serialisers of a plain dataclass that holds it take it for the object, so all its public names are the object's.
    """

    __slots__ = ("_adapter", "_cls", "_excluded", "_kept", "_value")  # With a `__dict__`, it would pass for a model.

    def __init__(self, cls: Any, value: Any, excluded: set[str], *, kept: Any, adapter: Any) -> None:
        self._adapter = adapter  # For a plain dataclass, which has no serialiser of its own.
        self._kept = kept  # Computed fields read this one, whose members have not been replaced.
        self._cls = cls
        self._value = value
        self._excluded = excluded

    def __getattr__(self, name: str) -> Any:
        return object.__getattribute__(self, name) if name.startswith("_") else getattr(self._kept, name)

    def _written(self, **options: Any) -> Any:
        if self._adapter:
            return self._adapter.dump_python(self._value, exclude=self._excluded, **options)
        write = partial(self._cls.__pydantic_serializer__.to_python, **options)
        decorators = self._cls.__pydantic_decorators__
        computed = set() if decorators.model_serializers else decorators.computed_fields.keys() - self._excluded
        fields = write(self._value, exclude=self._excluded | computed or None)
        return fields | write(self._kept, include=computed) if computed else fields


class Serialised(NamedTuple):
    """A value as it is sent."""

    data: Any
    """JSON data. Bytes are text if all are UTF-8, else Base64. NaN and infinity are null."""
    media: list[Media]
    size: int
    """The characters of the most compact JSON text, and of the media's Base64."""

    @property
    def media_size(self) -> int:
        return sum(map(encoded_size, self.media))

    def fits(self, limit: float) -> bool:
        """Whether it is within a limit as it is sent, with a space after each comma and colon."""
        if self.size > limit:
            return False
        return 2 * self.size <= limit or len(text.to_json(self.data)) + self.media_size <= limit


def encoded_size(media: Media) -> int:
    return 4 * math.ceil(len(media.data) / 3)


def serialise(value: Any) -> Serialised:
    """Convert a value to JSON data, and find its media at any depth. Raises `UnsendableResultError`."""
    writer = _Writer()
    try:
        written = writer.write(rest := without_media(value))
        if rest is not value:
            writer.write(value)  # This finds all the media, in their order.
        # Not all that can be written can be read, such as very deep nesting.
        data = from_json(written, allow_inf_nan=False)
    except Exception as error:  # A class's own serialiser may raise anything.
        raise UnsendableResultError(str(error)) from error
    return Serialised(data, writer.media, len(written.decode()) + sum(map(encoded_size, writer.media)))


def labelled(value: Any) -> dict[str, Any] | None:
    """The values of a named tuple or a database row, under their labels. None for anything else."""
    if hasattr(type(value), "_fields") and isinstance(value, Sequence):  # Also SQLAlchemy's rows.
        labels = value._fields  # type: ignore[attr-defined]
    elif hasattr(type(value), "keys") and isinstance(value, Sequence):  # As in sqlite3, psycopg2 and asyncpg.
        labels = value.keys()  # type: ignore[attr-defined]
    else:
        return None
    names = _distinct_names(labels)
    return dict(zip(names, value, strict=True)) if len(names) == len(value) else None


class _Writer:
    """Writes compact JSON text in UTF-8, and notes the media that it meets."""

    def write(self, value: Any) -> bytes:
        self._mode = "json"
        self.media: list[Media] = []
        try:
            return to_json(value, inf_nan_mode="null", fallback=self._plain)
        except (PydanticSerializationError, UnicodeError):
            # A model encodes its own bytes as UTF-8 whatever it is asked, so it is taken apart first.
            self._mode, self.media = "python", []
            parts = _with_mended_leaves(_ANY_VALUE.to_python(value, by_alias=True, fallback=self._plain))
        try:
            return to_json(parts, inf_nan_mode="null")
        except PydanticSerializationError:
            return to_json(parts, inf_nan_mode="null", bytes_mode="base64")

    def _plain(self, value: Any) -> Any:
        if isinstance(value, Media):
            self.media.append(value)
            return {"media_type": value.media_type, "name": value.name}
        if isinstance(value, AsClass):
            return value._written(mode=self._mode, by_alias=True, warnings=False, fallback=self._plain)
        return _plain(value)


def _with_mended_leaves(value: Any) -> Any:
    if isinstance(value, dict):
        return {_mended_leaf(key): _with_mended_leaves(member) for key, member in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_with_mended_leaves(item) for item in value]
    return _mended_leaf(value)


def _mended_leaf(value: Any) -> Any:
    if type(value).__name__ == "NaTType":  # pandas' missing time, which pydantic takes for a datetime.
        return None
    if isinstance(value, PurePath):
        return encodable(str(value))
    return encodable(value) if isinstance(value, str) else value


def _plain(value: Any) -> Any:
    """Convert what pydantic does not know."""
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence | Set | ValuesView):
        return labelled(value) or list(value)
    if convert := converter_for(type(value)):
        return convert(value)
    raise _no_json_form(value)


def converter_for(kind: type) -> Callable[[Any], Any] | None:
    """What makes plain data of another package's table or array. They are known by name, so that none is imported."""
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    return next((convert for package, convert in _CONVERTERS.items() if package in packages), None)


def _no_json_form(value: Any) -> ValueError:
    return ValueError(f"a {type(value).__name__} object has no JSON form")


def _from_numpy(value: Any) -> Any:
    if type(value).__name__.endswith("DType"):
        return str(value)
    if not hasattr(value, "tolist"):
        raise _no_json_form(value)
    if names := value.dtype.names:
        return list(value) if value.ndim else {name: value[name] for name in names}
    kind = value.dtype.kind
    if value.dtype.name.endswith(("[ns]", "[ps]", "[fs]", "[as]")):
        value = value.astype(_NUMPY_TYPES[kind])
    if kind == "f" and value.dtype.itemsize > 8:
        value = value.astype("float64")
    return value.tolist()


def _from_pandas(value: Any) -> Any:
    if type(value).__name__ == "NAType":
        return None
    if type(value).__name__.endswith(("Period", "Interval", "Dtype")):
        return str(value)
    if not hasattr(value, "isna"):
        raise _no_json_form(value)
    has_labels = _has_labels(value)
    if has_labels and hasattr(value, "columns"):
        value = value.reset_index(allow_duplicates=True)
    if hasattr(value, "where"):
        value = value.astype(object).where(value.notna(), None)
    if hasattr(value, "columns"):
        names = _distinct_names(value.columns)
        return [dict(zip(names, row, strict=True)) for row in value.itertuples(index=False, name=None)]
    if not has_labels:
        return value.tolist()
    return value.to_dict() if value.index.is_unique and value.index.nlevels == 1 else _from_pandas(value.to_frame())


def _has_labels(table: Any) -> bool:
    """Whether the index of a pandas frame or series says more than the order of its rows does."""
    index = getattr(table, "index", None)
    if index is None or not hasattr(index, "names"):
        return False
    # What `value_counts` counted may happen to be 0, 1, 2.
    is_counts = not hasattr(table, "columns") and table.name in ("count", "proportion")
    return is_counts or any(name is not None for name in index.names) or list(index) != list(range(len(index)))


def _distinct_names(columns: Iterable[Any]) -> list[str]:
    names: dict[str, None] = {}
    for position, column in enumerate(columns):
        names[f"{column}.{position}" if str(column) in names else str(column)] = None
    return list(names)


def _from_table(value: Any) -> Any:
    """Convert a table, column or scalar of Polars or PyArrow."""
    for method in ("to_dicts", "to_pylist", "to_list", "as_py"):
        if hasattr(value, method):
            return getattr(value, method)()
    raise _no_json_form(value)


# At a finer unit than Python's own, NumPy gives a time as a bare number.
_NUMPY_TYPES = {"M": "datetime64[us]", "m": "timedelta64[us]"}
_CONVERTERS = {"pandas": _from_pandas, "numpy": _from_numpy, "polars": _from_table, "pyarrow": _from_table}
