"""`[tool.schemagen]` in `pyproject.toml`, and the flags that override it."""

import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

from schemagen.lint import all_rules
from schemagen.lint.rule import Thresholds
from schemagen.model import REQUIRABLE
from schemagen.paths import shown_path
from schemagen.project.errors import UsageError
from schemagen.project.storage import read_text
from schemagen.providers import provider_names
from schemagen.text import did_you_mean

DEFAULT_BASELINE = "schemagen-baseline.json"
OUTPUT_FORMATS = ("text", "json", "github", "sarif")


class SetConfig(NamedTuple):
    paths: tuple[str, ...]
    exclude: tuple[str, ...] = ()
    prefix: str = ""


@dataclass(frozen=True)
class Config:
    root: Path
    """The folder of the config file, to which its paths and patterns are relative."""
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    sets: Mapping[str, SetConfig] = field(default_factory=dict)
    decorators: tuple[str, ...] = ()
    injected_types: tuple[str, ...] = ()
    importing: bool | None = None
    require: tuple[str, ...] | None = None
    omit: tuple[str, ...] = ()
    providers: tuple[str, ...] = ()
    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    per_file_ignores: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    strict: bool = False
    output_format: str = "text"
    baseline: Path | None = None
    out: Path | None = None
    examples: bool = True
    result_note: bool = False
    tokenizer: str | None = None
    model: str | None = None
    base_url: str | None = None
    cases: Path | None = None
    jobs: int = 4
    repeat: int = 1
    min_accuracy: float | None = None
    reasoning_effort: str | None = None
    coerce: bool | None = None
    timeout: float | None = None
    max_result_size: int | None = None
    thresholds: Thresholds = field(default_factory=Thresholds)

    @property
    def baseline_file(self) -> Path:
        return self.baseline or self.root / DEFAULT_BASELINE


def _typed(kind: Any, what: str, allows: Callable[[Any], bool] = lambda _: True) -> Callable[[Any], Any]:
    def parse(value: Any) -> Any:
        if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool) or not allows(value):
            raise ValueError(f"expected {what}, got {value!r:.60}")
        return value

    return parse


_flag = _typed(bool, "true or false")
_text = _typed(str, "text in quotes", lambda value: "\0" not in value)
_table = _typed(dict, "a table")
_count = _typed(int, "a whole number above 0", lambda value: value > 0)
_share = _typed(int | float, "a number from 0 to 1", lambda value: 0 <= value <= 1)


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(map(_text, value if isinstance(value, list | tuple) else [value]))


def _names(value: Any, what: str, known: Collection[str], groups: Mapping[str, Iterable[str]]) -> tuple[str, ...]:
    """Names from a closed set, in any letter case, as a list or with commas between them."""
    names: list[str] = []
    for written in (name.strip() for text in _texts(value) for name in text.split(",") if name.strip()):
        name = written.lower().replace("_", "-")
        if name not in known and name not in groups:
            listed = (
                "Run `schemagen rule` for the list"
                if what == "rule"
                else f"Choose from: {', '.join([*known, *groups])}"
            )
            raise ValueError(f'unknown {what} "{written}".{did_you_mean(name, known)} {listed}')
        names += groups.get(name, [name])
    return tuple(dict.fromkeys(names))


def _rules(value: Any) -> tuple[str, ...]:
    return _names(value, "rule", all_rules(), {"all": all_rules()})


def _sets(value: Any) -> dict[str, SetConfig]:
    sets = {}
    for name, table in _table(value).items():
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise ValueError(f'the set name "{name}" is also a folder\'s, so use letters, digits, "_", "-" and "."')
        if unknown := [key for key in _table(table) if key not in SetConfig._fields]:
            raise ValueError(f'unknown key "{unknown[0]}" in the set "{name}". Choose from: paths, exclude, prefix')
        if "paths" not in table:
            raise ValueError(f'the set "{name}" needs paths')
        sets[name] = SetConfig(_texts(table["paths"]), _texts(table.get("exclude", [])), _text(table.get("prefix", "")))
    return sets


_PARSERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("paths", "exclude", "decorators", "injected-types", "omit"), _texts),
    **dict.fromkeys(("import", "strict", "examples", "result-note", "coerce"), _flag),
    **dict.fromkeys(("select", "ignore"), _rules),
    **dict.fromkeys(("baseline", "out", "cases", "tokenizer", "model", "base-url", "reasoning-effort"), _text),
    **dict.fromkeys(("jobs", "repeat", "token-budget", "max-description-length"), _count),
    **dict.fromkeys(("max-required", "max-optional", "max-tools", "max-result-size"), _count),
    **dict.fromkeys(("min-accuracy", "similarity"), _share),
    "timeout": _typed(int | float, "a number of seconds above 0", lambda value: value > 0),
    "sets": _sets,
    "require": lambda value: _names(value, "part", REQUIRABLE, {"none": (), "all": REQUIRABLE}),
    "providers": lambda value: _names(value, "provider", provider_names(), {"all": provider_names()}),
    "per-file-ignores": lambda value: {pattern: _rules(rules) for pattern, rules in _table(value).items()},
    "output-format": _typed(str, f"one of {', '.join(OUTPUT_FORMATS)}", OUTPUT_FORMATS.__contains__),
}
KEYS = tuple(_PARSERS)
_PATH_KEYS = ("baseline", "out", "cases")
_THRESHOLDS = tuple(threshold.name for threshold in fields(Thresholds))


def load_config(flags: Mapping[str, Any], file: Path | None = None, near: Iterable[Path] = ()) -> Config:
    """`flags` are by config key. Without `file`, the config is sought from the current folder up, then from `near`."""
    file, table = (file.absolute(), _table_in(file) or {}) if file else _find(near)
    root = file.parent if file else Path.cwd()
    values: dict[str, Any] = {}
    faults = []
    for source, given in ((file, table), (None, flags)):
        for written, value in given.items():
            key = written.lower().replace("_", "-")
            key = "providers" if key == "provider" else key  # As its flag is spelt.
            try:
                if key not in _PARSERS:
                    raise ValueError(f"unknown key.{did_you_mean(key, KEYS)} The keys are: {', '.join(sorted(KEYS))}")
                parsed = _PARSERS[key](value)
            except ValueError as error:
                faults.append(f"{_place_of(written, source)}: {error}.")
                continue
            name = "importing" if key == "import" else key.replace("-", "_")
            if key in _PATH_KEYS:
                parsed = (root if source else Path.cwd()) / parsed
            # On the command line these add to the config's, as ruff's do.
            values[name] = (*values.get(name, ()), *parsed) if key in ("exclude", "ignore") else parsed
    if faults:
        raise UsageError(*faults)
    thresholds = Thresholds(**{name: values.pop(name) for name in _THRESHOLDS if name in values})
    return Config(root, thresholds=thresholds, **values)


def _place_of(key: str, file: Path | None) -> str:
    if file is None:
        return f"--{key}"
    text = read_text(file)
    start = max(text.find("[tool.schemagen"), 0)
    match = re.compile(rf"""^[ \t]*(?:\[tool\.schemagen\.)?["']?{re.escape(key)}\b""", re.MULTILINE).search(text, start)
    line = text.count("\n", 0, match.start() if match else start) + 1
    return f"{shown_path(file)}:{line}: [tool.schemagen] {key}"


def _find(near: Iterable[Path]) -> tuple[Path | None, dict[str, Any]]:
    for start in (Path.cwd(), *near):
        for folder in (start, *start.parents):
            file = folder / "pyproject.toml"
            if file.is_file() and (table := _table_in(file)) is not None:
                return file, table
            if (folder / ".git").exists():
                break
    return None, {}


def _table_in(file: Path) -> dict[str, Any] | None:
    try:
        tools = tomllib.loads(read_text(file)).get("tool", {})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{shown_path(file)}: not valid TOML: {error}. Correct the file.") from None
    table = (
        next((tools[name] for name in tools if name.lower() == "schemagen"), None) if isinstance(tools, dict) else None
    )
    if table is not None and not isinstance(table, dict):
        raise UsageError(f"{shown_path(file)}: tool.schemagen must be a table, written [tool.schemagen].")
    return table
