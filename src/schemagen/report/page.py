"""Fill the templates, which escape all that they are given, to make a page that is fit to pass around."""

import base64
import hashlib
import re
from collections import Counter
from importlib.resources import files
from itertools import groupby
from pathlib import Path, PureWindowsPath

from jinja2 import Environment, PackageLoader, StrictUndefined

from schemagen._util.text import clip, count, printable, to_json
from schemagen.credentials.text import mask_text
from schemagen.lint import all_rules
from schemagen.lint.parameter import type_text
from schemagen.project.inventory import Inventory
from schemagen.project.preview import DEFAULT_PROVIDER
from schemagen.project.project import Project
from schemagen.project.storage import as_file_text
from schemagen.providers import Tokenizer
from schemagen.readers.declaration import HINTS
from schemagen.report.runs import EvalRun, Trace
from schemagen.report.tools import nearest_pairs, tool_rows

MAX_QUOTED_CHARACTERS = 1_000
_PATH_START = r"\bfile:/+|(?<![\w/\\.~<}*])(?:[A-Za-z]:[/\\]+|/(?!/)|\\\\(?=[\w.-]{2}))"
_LEADING_FOLDERS = rf"""(?:{_PATH_START})(?:[^\s/\\"'`<>]+[/\\]+)+"""


def page_of(
    project: Project, inventory: Inventory, tokenizer: Tokenizer, evaluation: EvalRun | None, trace: Trace | None
) -> str:
    config = project.config
    provider = next(iter(config.providers), DEFAULT_PROVIDER)
    findings, accepted = project.check(inventory)
    rows = list(tool_rows(inventory, findings, config, provider, tokenizer))
    anchors: dict[str, dict[str, str]] = {}
    for row in rows:
        anchors.setdefault(row.spec.name, {}).setdefault(row.set_name, row.anchor)
    sets = [list(members) for _, members in groupby(rows, key=lambda row: row.set_name)]
    sets.sort(key=lambda members: -sum(row.tokens for row in members))
    script, styles = (files("schemagen.report").joinpath(name).read_text("utf-8") for name in ("page.js", "page.css"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()

    environment = _environment(_root_of(inventory, config.root))
    environment.globals.update(rules=all_rules(), hints=HINTS, config=config, provider=provider, inventory=inventory)
    environment.globals.update(rows=rows, sets=sets, pairs=nearest_pairs(rows), anchors=anchors)
    environment.globals.update(findings=findings, accepted=accepted, tally=Counter(each.rule for each in findings))
    page = environment.get_template("page.html")
    return page.render(evaluation=evaluation, trace=trace, styles=styles, script=script, script_digest=digest)


def _root_of(inventory: Inventory, own: Path) -> Path:
    """The project's folder, or for targets elsewhere the nearest folder that holds them all."""
    paths = [path for path in inventory.files if path.is_absolute()]
    folders = [folder for folder in (own, *(paths or [own])[0].parents) if folder.name]
    return next((folder for folder in folders if all(path.is_relative_to(folder) for path in paths)), own)


def _environment(root: Path) -> Environment:
    folders = [str(folder) for folder in (root, Path.cwd(), Path.home()) if folder.name]
    environment = Environment(
        loader=PackageLoader("schemagen.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # What a macro gives is a subclass of str, and has been through this already.
        finalize=lambda value: _shown_text(value, folders) if type(value) is str else value,
    )
    environment.filters.update(counted=count, number="{:,}".format, json=to_json, indented_json=as_file_text)
    environment.filters.update(file=lambda file: _shown_file(str(file), root), foreign=_foreign, type_text=type_text)
    return environment


def _shown_text(text: str, folders: list[str]) -> str:
    """A text with its control characters spelt out, and without these folders, which a computed default may hold."""
    for folder in folders:
        if folder in text:
            text = re.sub(rf"(?<![\w.…]){re.escape(folder)}(?![\w-])", "…", text)
    return "\n".join(printable(line.expandtabs()) for line in re.split(r"\r?\n", text))


def _shown_file(file: str, root: Path) -> str:
    """A file's path within the project, else its name alone."""
    path = PureWindowsPath(file)  # It knows both kinds of slash, and a run may come from any system.
    if root.name and path.is_relative_to(root):
        return path.relative_to(root).as_posix()
    return f"…/{path.name}" if path.root else _foreign(file)


def _foreign(text: str) -> str:
    """A text from a log, a model or an exception, without its credentials and the folders of its absolute paths."""
    return clip(re.sub(_LEADING_FOLDERS, "…/", mask_text(text)), MAX_QUOTED_CHARACTERS)
