"""Fail when the public API no longer serves a program that was written for the last release.

The installed `schemagen` is described as a stub, which griffe compares with the release's stub, `released_api.pyi`.
A stub has only what a caller can depend on: the names in `__all__`, their public members, their parameters and the
values of their defaults. So a name may move to another module, and an annotation or a default may be respelt.

After a release, store its API with `python .ci/release_guard.py --write`.
"""

import argparse
import inspect
import json
import sys
from collections.abc import Callable
from pathlib import Path
from textwrap import indent

import griffe

import schemagen

RELEASED_API = Path(__file__).with_name("released_api.pyi")
_NEVER_MADE_BY_USERS = ("Call", "Finding", "Tool")


def breaking_changes() -> list[str]:
    """One line for each way in which today's API breaks the released one."""
    released = _parse(RELEASED_API.read_text("utf-8"))
    current = _parse(_current_stub())
    return [_describe(breakage) for breakage in griffe.find_breaking_changes(released, current)]


def _parse(source: str) -> griffe.Module:
    module = griffe.visit("schemagen", RELEASED_API, source)
    module.modules_collection.set_member("schemagen", module)
    return module


def _describe(breakage: griffe.Breakage) -> str:
    place = breakage.obj.path
    for value in (breakage.old_value, breakage.new_value):
        if isinstance(value, griffe.Parameter):
            place = f"{breakage.obj.path}({value.name})"
    return f"{place}: {breakage.kind.value}"


def _current_stub() -> str:
    return "".join(_stub(name, getattr(schemagen, name)) for name in sorted(schemagen.__all__))


def _stub(name: str, value: object) -> str:
    if inspect.isclass(value):
        return _class_stub(name, value)
    if callable(value):
        return _function_stub(name, value)
    return f"{name}: object\n"


def _class_stub(name: str, cls: type) -> str:
    own_classes = [base for base in cls.__mro__ if base.__module__.partition(".")[0] == "schemagen"]
    foreign_bases = [base.__name__ for base in cls.__mro__ if base not in own_classes]
    members = {member for base in own_classes for member in _member_names(base)}
    members -= {key for key, field in getattr(cls, "__dataclass_fields__", {}).items() if not field.repr}
    if name in _NEVER_MADE_BY_USERS:
        members.discard("__init__")
    public = sorted(member for member in members if member == "__init__" or not member.startswith("_"))
    body = "".join(_stub(member, getattr(cls, member, None)) for member in public)
    return f"class {name}({', '.join(foreign_bases)}):\n" + indent(body or "...\n", "    ")


def _member_names(cls: type) -> set[str]:
    """The class's members, with the attributes that only its source shows, such as those that `__init__` sets."""
    module = _parse(inspect.getsource(sys.modules[cls.__module__]))
    declared = module[cls.__qualname__]
    if not declared.is_class:  # Type checkers are shown something else, as for `Injected`.
        return set(vars(cls))
    return {*vars(cls), *declared.attributes}


def _function_stub(name: str, function: Callable[..., object]) -> str:
    parameters = [_plain(parameter) for parameter in inspect.signature(function).parameters.values()]
    return f"def {name}{inspect.Signature(parameters)}: ...\n"


def _plain(parameter: inspect.Parameter) -> inspect.Parameter:
    """The parameter without its annotation. Its default goes through JSON, so that equal values are spelt alike."""
    bare = parameter.replace(annotation=parameter.empty)
    if parameter.default is parameter.empty:
        return bare
    return bare.replace(default=json.loads(json.dumps(parameter.default, default=repr)))


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare the public API with the last release's.")
    parser.add_argument("--write", action="store_true", help="store today's API as the released one")
    if parser.parse_args().write:
        RELEASED_API.write_text(_current_stub(), "utf-8")
        return 0
    changes = breaking_changes()
    if changes:
        print(*changes, sep="\n")
        return 1
    print("The released API is intact.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
