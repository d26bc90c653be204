"""Turn text into projects and modules, and run the command on them."""

import contextlib
import importlib.util
import io
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from schemagen import Toolset
from schemagen.cli import main

REPOSITORY = Path(__file__).parents[2]
EXAMPLE = REPOSITORY / "examples" / "coding_assistant.py"

PROVIDERS = (
    "openai openai-strict openai-responses openai-responses-strict anthropic anthropic-strict gemini gemini-openapi "
    "bedrock bedrock-strict mcp mistral cohere ollama huggingface"
).split()

IMPORTS = """\
import datetime, decimal, enum, functools, os, pathlib, uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Any, Generic, Literal, NamedTuple, NewType, NotRequired, Optional, Required
from typing import TypedDict, TypeVar, Union, Unpack
from annotated_types import Ge, MaxLen
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, RootModel, SecretStr, field_validator
from typing_extensions import Doc, TypeAliasType
from schemagen import Injected, ToolError, Toolset, tool
"""

GET_ORDER = '''\
from schemagen import tool


@tool
def get_order(number: int):
    """Fetch one order, with its items.

    Use for:
        - Questions about an order whose number is known.

    Do not use:
        - To search by customer.

    Args:
        number: As printed on the receipt.

    Examples:
        "Where is order 1042?" -> get_order(1042)
    """
'''

_UNUSED_BY_SAMPLES = """
anthropic.*.beta.* anthropic.*.organization.* anthropic.lib.* anthropic._cloud_clients.*
openai.*.admin.* openai.*.audio.* openai.*.beta.* openai.*.fine_tuning.* openai.*.live.* openai.*.realtime.*
openai.*.webhooks.* google.auth.* google.genai._gaos.* aiohttp.* anyio.* click.* cryptography.* httpcore.* httpcore2.*
mcp.* numpy.* opentelemetry.* PIL.* requests.* rich.* websockets.*
""".split()

_scratch = tempfile.TemporaryDirectory()
_numbers = itertools.count()


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


class Project:
    def __init__(self, root):
        self.root = root
        self._modules_before = set(sys.modules)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def files(self):
        paths = sorted(path for path in self.root.rglob("*") if path.is_file() and ".schemagen_cache" not in path.parts)
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}

    def run(self, *arguments):
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stderr(err):
            status = main([str(argument) for argument in arguments], out)
        self.forget_modules()
        return Outcome(status, out.getvalue(), err.getvalue())

    def spawn(self, *arguments, **environment):
        return python("-m", "schemagen", *arguments, **environment)

    def findings(self, *arguments):
        """What `check` reports, as (rule, tool) pairs."""
        return [(item["rule"], item["tool"]) for item in self.run("check", "--output-format=json", *arguments).json()]

    def names(self, *arguments):
        return [item["name"] for item in self.run("list", "--output-format=json", *arguments).json()]

    def forget_modules(self):
        for name in sys.modules.keys() - self._modules_before:
            attributes = getattr(sys.modules[name], "__dict__", {})
            if str(self.root) in f"{attributes.get('__file__')}{getattr(attributes.get('__path__'), '_path', '')}":
                del sys.modules[name]


def python(*arguments, **environment):
    done = subprocess.run(
        [sys.executable, "-B", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        timeout=300,
    )
    return Outcome(done.returncode, done.stdout, done.stderr)


def mypy(project, target):
    """Strict mypy's report. Of the thousands of modules that the SDKs import, it skips those that no sample uses."""
    project.write(
        "mypy.ini",
        f"""
        [mypy]
        [mypy-schemagen.*]
        follow_imports = silent
        [mypy-{",".join(_UNUSED_BY_SAMPLES)}]
        follow_imports = skip
        follow_imports_for_stubs = True
        """,
    )
    return python("-m", "mypy", "--strict", f"--cache-dir={os.devnull}", target).out


def import_path(path):
    spec = importlib.util.spec_from_file_location(f"{path.stem}_{next(_numbers)}", path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load(source, imports=IMPORTS):
    """A real module with this text, after the usual imports."""
    path = Path(_scratch.name) / f"sample_{next(_numbers)}.py"
    path.write_text(imports + dedent(source), encoding="utf-8")
    return import_path(path)


def lenient(*callables):
    return Toolset(callables, require=())


def toolset_of(source):
    return Toolset.collect(load(source), require=())


def definition_of(function, provider="anthropic", **options):
    return lenient(function).definitions(provider, **options)[0]


def closed(properties, *required, **keywords):
    """The schema of an object that takes no other keys."""
    needed = {"required": list(required)} if required else {}
    return {"type": "object", "properties": properties, **needed, "additionalProperties": False, **keywords}


def schema_in(definitions):
    """The first tool's schema, from any provider's envelope."""
    body = definitions[0]
    body = body.get("function") or body.get("toolSpec") or body.get("functionDeclarations", [body])[0]
    keys = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema")
    schema = next((body[key] for key in keys if key in body), {"type": "object", "properties": {}})
    return schema["json"] if "toolSpec" in definitions[0] else schema


def code_blocks(page, language="python"):
    return re.findall(rf"^```{language}\n(.*?)^```", (REPOSITORY / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)
