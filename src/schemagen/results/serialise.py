"""What a tool returned, as JSON data."""

import math
from collections.abc import Mapping, Sequence, Set, ValuesView
from pathlib import PurePath
from typing import Any

from pydantic_core import PydanticSerializationError, SchemaSerializer, core_schema, from_json, to_json

from schemagen.results.media import Media, encodable

_ANY_VALUE = SchemaSerializer(core_schema.any_schema())


def json_data(value: Any) -> Any:
    """Convert a value to JSON data. Bytes become text if all are UTF-8, else Base64. NaN and infinity become null.

    Raises:
        ValueError: The value has no JSON form.
    """
    if needs_no_conversion(value):
        return value
    return from_json(json_bytes(value), allow_inf_nan=False)


def needs_no_conversion(value: Any) -> bool:
    """Whether a value can go into JSON as it is."""
    kind = type(value)
    if kind is str:
        return bool(value.isascii())
    if kind is int:
        return bool(value.bit_length() < 64)
    if kind is float:
        return math.isfinite(value)
    return value is None or kind is bool


def json_bytes(value: Any) -> bytes:
    """Convert a value to compact JSON text in UTF-8. Raises `ValueError`."""
    try:
        return to_json(value, inf_nan_mode="null", fallback=_plain)
    except (PydanticSerializationError, UnicodeError):
        # A model encodes its own bytes as UTF-8 whatever it is asked, so it is taken apart first.
        parts = _with_mended_leaves(_ANY_VALUE.to_python(value, by_alias=True, fallback=_plain))
    try:
        return to_json(parts, inf_nan_mode="null")
    except PydanticSerializationError:
        return to_json(parts, inf_nan_mode="null", bytes_mode="base64")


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
    if isinstance(value, str):
        return encodable(value)
    return value


def _plain(value: Any) -> Any:
    """Convert what pydantic does not know. Other packages' types are known by name, so that none is imported."""
    if isinstance(value, Media):
        return {"media_type": value.media_type, "name": value.name}
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence | Set | ValuesView):
        return list(value)
    packages = {base.__module__.partition(".")[0] for base in type(value).__mro__}
    for package, convert in _CONVERTERS.items():
        if package in packages:
            return convert(value)
    raise _no_json_form(value)


def _no_json_form(value: Any) -> ValueError:
    return ValueError(f"a {type(value).__name__} object has no JSON form")


def _from_numpy(value: Any) -> Any:
    if type(value).__name__.endswith("DType"):
        return str(value)
    if not hasattr(value, "tolist"):
        raise _no_json_form(value)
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
    has_labels = _has_labels(getattr(value, "index", None))
    if has_labels and hasattr(value, "columns"):
        value = value.reset_index(allow_duplicates=True)
    if hasattr(value, "where"):
        value = value.astype(object).where(value.notna(), None)
    if hasattr(value, "columns"):
        names = _distinct_names(value.columns)
        return [dict(zip(names, row, strict=True)) for row in value.itertuples(index=False, name=None)]
    if has_labels and value.index.is_unique:
        return value.to_dict()
    if has_labels:
        return _from_pandas(value.to_frame())
    return value.tolist()


def _has_labels(index: Any) -> bool:
    """Whether a pandas index says more than the numbers of the rows, which filtering and sorting leave behind."""
    if not hasattr(index, "names"):
        return False
    return any(name is not None for name in index.names) or index.dtype.kind != "i"


def _distinct_names(columns: Any) -> list[str]:
    names: dict[str, None] = {}
    for position, column in enumerate(columns):
        name = str(column)
        if name in names:
            name = f"{name}.{position}"
        names[name] = None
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
