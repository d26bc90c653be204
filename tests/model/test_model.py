"""Specs are values, and what works on them needs neither a reader nor pydantic."""

import json
import pickle

import pytest
from support import EXAMPLE, python

from schemagen.model import ToolSpec
from schemagen.model.data import from_data, to_data
from schemagen.project.config import load_config
from schemagen.project.project import Project

READERS = {
    "source": (str(EXAMPLE), False),
    "live": (str(EXAMPLE), True),
    "JSON": (str(EXAMPLE.parent / "exports" / "mcp.json"), False),
}


def specs_from(reader):
    target, importing = READERS[reader]
    config = load_config({"import": importing, "cache": False})
    return [tool.spec for tool in Project([target], config).load().tools]


@pytest.mark.parametrize("reader", READERS)
def test_a_spec_is_a_value(project, reader):
    specs, again = specs_from(reader), specs_from(reader)
    assert len(specs) == 5
    assert specs == again
    assert list(map(hash, specs)) == list(map(hash, again))
    assert [from_data(json.loads(json.dumps(to_data(spec, ToolSpec))), ToolSpec) for spec in specs] == specs
    assert pickle.loads(pickle.dumps(specs)) == specs


def test_providers_lint_and_diff_load_no_reader_and_no_pydantic():
    script = """
import sys, schemagen.providers, schemagen.lint, schemagen.diff
schemagen.lint.all_rules()
for name in schemagen.providers.provider_names():
    schemagen.providers.get_provider(name)
print([name for name in sys.modules if name.startswith(("schemagen.readers", "pydantic"))])
"""
    assert python("-c", script) == (0, "[]\n", "")
