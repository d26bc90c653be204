"""`[tool.schemagen]` in `pyproject.toml`, and the flags that override it."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, get_args

from schemagen._util.text import did_you_mean, shown_path
from schemagen.docstrings.conventions import NO_CONVENTIONS, SectionConventions, read_section_conventions
from schemagen.lint import Thresholds, all_rules
from schemagen.model import Severity, UsageError
from schemagen.project import config_values as parse
from schemagen.project.config_values import SetConfig
from schemagen.project.storage import read_text

DEFAULT_BASELINE = "schemagen-baseline.json"
DEFAULT_CACHE_FOLDER = ".schemagen_cache"
# On the command line these add to the config's, as ruff's do.
_ADDING_KEYS = ("exclude", "ignore")


@dataclass(frozen=True)
class Config:
    """A project's settings. Each field with a parser is a key, and `docs/commands.md` says what it means."""

    root: Path
    """The folder of the config file, to which its paths and patterns are relative."""
    paths: Annotated[tuple[str, ...], parse.texts] = ()
    exclude: Annotated[tuple[str, ...], parse.texts] = ()
    sets: Annotated[Mapping[str, SetConfig], parse.sets] = field(default_factory=dict)
    decorators: Annotated[tuple[str, ...], parse.texts] = ()
    base_classes: Annotated[tuple[str, ...], parse.methods] = ()
    injected_types: Annotated[tuple[str, ...], parse.texts] = ()
    importing: Annotated[bool | None, parse.flag] = None
    require: Annotated[tuple[str, ...] | None, parse.parts] = None
    omit: Annotated[tuple[str, ...], parse.texts] = ()
    sections: Annotated[SectionConventions, read_section_conventions] = NO_CONVENTIONS
    providers: Annotated[tuple[str, ...], parse.providers] = ()

    select: Annotated[tuple[str, ...] | None, parse.rules] = None
    ignore: Annotated[tuple[str, ...], parse.rules] = ()
    per_file_ignores: Annotated[Mapping[str, tuple[str, ...]], parse.rules_by_pattern] = field(default_factory=dict)
    severity: Annotated[Mapping[str, Severity], parse.severities] = field(default_factory=dict)
    strict: Annotated[bool, parse.flag] = False
    output_format: Annotated[str, parse.output_format] = "text"
    baseline: Annotated[Path | None, parse.path] = None
    cache: Annotated[bool, parse.flag] = True
    cache_dir: Annotated[Path | None, parse.path] = None
    server_timeout: Annotated[float | None, parse.seconds] = None
    thresholds: Thresholds = field(default_factory=Thresholds)

    out: Annotated[Path | None, parse.path] = None
    examples: Annotated[bool, parse.flag] = True
    result_note: Annotated[bool, parse.flag] = False
    tokenizer: Annotated[str | None, parse.text] = None

    model: Annotated[str | None, parse.text] = None
    base_url: Annotated[str | None, parse.text] = None
    cases: Annotated[Path | None, parse.path] = None
    system: Annotated[Path | None, parse.path] = None
    replies: Annotated[Path | None, parse.path] = None
    jobs: Annotated[int, parse.count] = 4
    repeat: Annotated[int, parse.count] = 1
    min_accuracy: Annotated[float | None, parse.share] = None
    reasoning_effort: Annotated[str | None, parse.text] = None

    coerce: Annotated[bool | None, parse.flag] = None
    timeout: Annotated[float | None, parse.seconds] = None
    max_result_size: Annotated[int | None, parse.count] = None

    @property
    def baseline_file(self) -> Path:
        return self.baseline or self.root / DEFAULT_BASELINE

    @property
    def cache_folder(self) -> Path:
        return self.cache_dir or self.root / DEFAULT_CACHE_FOLDER

    @property
    def active_rules(self) -> list[str]:
        """The names of the rules that `select` and `ignore` leave on."""
        selected = [name for name in all_rules() if self.select is None or name in self.select]
        return [name for name in selected if name not in self.ignore]


def any_sends_outputs(providers: Sequence[str]) -> bool:
    """Whether any of these providers is sent the schemas of results."""
    if not providers:
        return False
    from schemagen.providers import get_provider

    return any(get_provider(name).envelope.sends_output_schema for name in providers)


_PARSERS: dict[str, parse.Parser] = {
    **{each.name: get_args(each.type)[1] for each in fields(Config) if hasattr(each.type, "__metadata__")},
    **dict.fromkeys(Thresholds._fields, parse.count),
    "similarity": parse.share,
}
_FIELD_OF_KEY = {"import" if name == "importing" else name.replace("_", "-"): name for name in _PARSERS}
KEYS = tuple(_FIELD_OF_KEY)


def load_config(
    overrides: Mapping[str, Any], file: Path | None = None, targets: Sequence[str] = (), *, label: str = "--{}"
) -> Config:
    """Read a project's config, and lay some settings over it. Raises `UsageError` with every fault.

    Args:
        overrides: Values by config key, as from flags.
        file: The file to read. Without one, it is sought from the current folder up, then from the first target up.
        targets: The command's targets.
        label: How a message names one of the overrides.
    """
    file, table = (file.absolute(), _table_in(file) or {}) if file else _find(targets)
    values, faults = _parse_keys(table, file.parent, place_of=lambda key: _place_in(file, key))
    given, more_faults = _parse_keys(overrides, Path.cwd(), place_of=label.format)
    if faults or more_faults:
        raise UsageError(*faults, *more_faults)
    for name in _ADDING_KEYS:
        given[name] = (*values.get(name, ()), *given.get(name, ()))
    values |= given
    thresholds = Thresholds(**{name: values.pop(name) for name in Thresholds._fields if name in values})
    return Config(file.parent, thresholds=thresholds, **values)


def _parse_keys(
    table: Mapping[str, Any], folder: Path, *, place_of: Callable[[str], str]
) -> tuple[dict[str, Any], list[str]]:
    """The values by their fields' names, and the faults. Paths are taken from `folder`."""
    values = {}
    faults = []
    for written, value in table.items():
        key = written.lower().replace("_", "-")
        if key == "provider":  # As its flag is spelt.
            key = "providers"
        try:
            if key not in KEYS:
                raise ValueError(f"unknown key.{did_you_mean(key, KEYS)} The keys are: {', '.join(sorted(KEYS))}")
            name = _FIELD_OF_KEY[key]
            parser = _PARSERS[name]
            values[name] = folder / parser(value) if parser is parse.path else parser(value)
        except ValueError as error:
            faults.append(f"{place_of(written)}: {str(error).removesuffix('.')}.")
    return values, faults


def _place_in(file: Path, key: str) -> str:
    """The file and line of a key. tomllib keeps no places, so it is looked for."""
    text = read_text(file)
    start = max(text.find("[tool.schemagen"), 0)
    key_line = re.compile(rf"""^[ \t]*(?:\[tool\.schemagen\.)?["']?{re.escape(key)}\b""", re.MULTILINE)
    if match := key_line.search(text, start):
        start = match.start()
    line = text.count("\n", 0, start) + 1
    return f"{shown_path(file)}:{line}: [tool.schemagen] {key}"


def _find(targets: Sequence[str]) -> tuple[Path, dict[str, Any]]:
    """The nearest file that has our table, else an empty table in the current folder."""
    near = [Path(os.path.realpath(target.partition(":")[0])) for target in targets[:1]]
    for start in (Path.cwd(), *near):
        for folder in (start, *start.parents):
            file = folder / "pyproject.toml"
            if file.is_file() and (table := _table_in(file)) is not None:
                return file, table
            if (folder / ".git").exists():
                break
    return Path.cwd() / "pyproject.toml", {}


def _table_in(file: Path) -> dict[str, Any] | None:
    try:
        tools = tomllib.loads(read_text(file)).get("tool", {})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{shown_path(file)}: not valid TOML: {error}. Correct the file.") from None
    if not isinstance(tools, dict):
        return None
    table = next((tools[name] for name in tools if name.lower() == "schemagen"), None)
    if table is not None and not isinstance(table, dict):
        raise UsageError(f"{shown_path(file)}: tool.schemagen must be a table, written [tool.schemagen].")
    return table
