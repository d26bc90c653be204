"""The script that holds the public API to the released one."""

import enum
import functools

import pytest
from release_guard import breaking_changes

import schemagen
from schemagen import Toolset


def test_the_released_api_is_intact():
    assert breaking_changes() == []


def test_a_removed_name(monkeypatch):
    monkeypatch.setattr(schemagen, "__all__", [name for name in schemagen.__all__ if name != "evaluate"])
    assert breaking_changes() == ["schemagen.evaluate: Public object was removed"]


def test_a_removed_method(monkeypatch):
    monkeypatch.delattr(Toolset, "respond")
    assert breaking_changes() == ["schemagen.Toolset.respond: Public object was removed"]


@pytest.mark.parametrize(
    ("method", "change"),
    [
        (lambda self, provider, *, examples=True: None, "(result_note): Parameter was removed"),
        (
            lambda self, provider, *, examples=False, result_note=False: None,
            "(examples): Parameter default was changed",
        ),
        (lambda self, provider, *, examples, result_note=False: None, "(examples): Parameter is now required"),
    ],
)
def test_a_changed_parameter(monkeypatch, method, change):
    monkeypatch.setattr(Toolset, "definitions", method)
    assert f"schemagen.Toolset.definitions{change}" in breaking_changes()


def test_a_moved_function_with_equal_defaults_and_a_new_option_is_no_break(monkeypatch):
    part = enum.StrEnum("Part", {name: name for name in ("summary", "use-for", "do-not-use", "args", "examples")})

    def collect(
        *modules_or_instances: int,
        require=tuple(part),
        omit=(),
        sections=None,
        severity=None,
        errors=None,
        reraise=None,
        timeout=None,
        max_result_size=None,
        overflow=None,
        coerce=None,
        deep=False,
    ): ...

    monkeypatch.setattr(Toolset, "collect", collect)
    assert breaking_changes() == []


@pytest.mark.parametrize("descriptor", [property, functools.cached_property])
def test_an_attribute_may_become_a_property(monkeypatch, descriptor):
    monkeypatch.setattr(schemagen.ToolError, "code", descriptor(lambda self: "CODE"), raising=False)
    assert breaking_changes() == []
