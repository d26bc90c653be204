"""Programs that rebind and change what their tool's definition uses, across three files.

Whatever a program does, reading its source must give what importing it gives, or refuse.
"""

import re

BASE = """\
import copy, enum, functools, importlib, operator, sys, types
from dataclasses import dataclass, field
from typing import Annotated, Literal
from pydantic import BaseModel, ConfigDict, Field
import base

FLAG = bool(sys.argv)
LIMIT = 5
KINDS = ['a', 'b']
TABLE = {'k': ['t'], 'n': 1}
PAIR = (['p'], 2)
TEXT = Field(description='Old.')

class Conf:
    SIZE = 3
    TAGS = ['c']

class Color(enum.Enum):
    RED = 'red'

class Shape(BaseModel):
    '''Old.'''
    side_length: int = 1
    <FIELD>

def fill(items, *more):
    items.append('f')

def same(value=None):
    return value

def put(owner, name, value):
    setattr(owner, name, value)

def describe(function):
    function.__doc__ = 'New.'
    return function

<STATEMENTS>
"""
_NAMES = "FLAG, LIMIT, KINDS, TABLE, PAIR, TEXT, Conf, Color, Shape, fill, same, put, describe"
_HEADER = """\
import copy, enum, functools, importlib, operator, sys, types
from typing import Annotated, Literal
import base
<IMPORT>
"""
OTHER = _HEADER + "<STATEMENTS>\n"
TOOLS = (
    _HEADER
    + """\
import other
from schemagen import Toolset, tool
<STATEMENTS>
<TOOL>
<AFTER>
"""
)

# A word between angle brackets is a hole, filled from the list of that name. First choices lead to no further hole.
_GRAMMAR = {
    "IMPORT": [f"from base import {_NAMES}"] * 3 + ["from base import *"],
    "FIELD": [
        *["pass"] * 20,
        "tags: list = KINDS",
        "size: int = LIMIT",
        "size: int = Conf.SIZE",
        "if FLAG:\n    extra: int = 2",
        "side_length = 2",
        "class Config:\n    @staticmethod\n    def alias_generator(name):\n        return name.upper()",
        "class Config:\n    alias_generator = str.upper",
        "model_config = ConfigDict(alias_generator=lambda name: name.upper())",
        "model_config = ConfigDict()\nmodel_config['alias_generator'] = str.upper",
    ],
    "STATEMENTS": ["pass", "pass", "pass", "<PLACED>", "<PLACED>", "<PLACED>\n<PLACED>"],
    "PLACED": [
        *["pass", "<CHANGE>", "<CHANGE>", "<CHANGE>", "<CHANGE>", "<CHANGE>"],
        "if FLAG:\n    <PLACED>",
        "if not FLAG:\n    <CHANGE>\nelse:\n    <CHANGE>",
        "try:\n    import missing\nexcept ImportError:\n    <CHANGE>",
        "for _ in range(2):\n    <CHANGE>",
        "def setup():\n    <PLACED>\nsetup()",
        "def setup():\n    global LIMIT, KINDS\n    <CHANGE>\nsetup()",
        "class Setup:\n    <CHANGE>",
        "class Setup:\n    def __init__(self):\n        <CHANGE>\nSetup()",
        "def register(function):\n    <CHANGE>\n    return function\n@register\ndef handler(): ...",
        "def register(name):\n    def add(function):\n        <CHANGE>\n    return add\n"
        "@register('x')\ndef handler(): ...",
    ],
    "CHANGE": ["pass", "<REBIND>", "<REBIND>", "<MUTATE>", "<MUTATE>", "<MUTATE>", "<MUTATE>", "<SET>", "<SET>"],
    "REBIND": [
        *("LIMIT = 6", "LIMIT += 1", "(LIMIT := 7)", "LIMIT, _ = 8, 0", "for LIMIT in [9]: pass", "KINDS = ['r']"),
        *("from sys import maxsize as LIMIT", "from base import FLAG as LIMIT", "from base import LIMIT"),
        *("globals()['LIMIT'] = 10", "globals().update(LIMIT=11)", "exec('LIMIT = 12', globals())"),
        *("match 13:\n    case LIMIT: pass", "class Color(enum.Enum):\n    RED = 'new'", "Shape = int", "int = str"),
        *("<MODULE>.LIMIT = 14", "<MODULE>.LIMIT += 1", "<MODULE>.KINDS = ['m']", "<MODULE>.Shape = str"),
        *("setattr(<MODULE>, 'LIMIT', 15)", "put(<MODULE>, 'LIMIT', 16)", "vars(<MODULE>)['LIMIT'] = 17"),
        *("<MODULE>.__dict__.update(LIMIT=18)", "module = <MODULE>\nmodule.LIMIT = 19", "<MODULE>.LIMIT, _ = 20, 0"),
    ],
    "MODULE": [
        *("base", "base", "base", "sys.modules['base']", "sys.modules[__name__]", "importlib.import_module('base')"),
        "same(base)",
    ],
    "MUTATE": [
        *("len(<LIST>)", "<LIST>.append('x')", "<LIST>.append('x')", "<LIST>[0] = 'y'", "<LIST>[:] = ['z']"),
        *("del <LIST>[0]", "fill(<LIST>)", "fill(items=<LIST>)", "fill(*[<LIST>])", "fill(**{'items': <LIST>})"),
        *("alias = <LIST>\nalias.append('x')", "alias = <LIST>\nalias += ['x']", "alias = twin = <LIST>\nfill(twin)"),
        *("add = <LIST>.append\nadd('x')", "list.append(<LIST>, 'x')", "operator.setitem(<LIST>, 0, 'x')"),
        *("for alias in [<LIST>]:\n    alias.append('x')", "[alias.append('x') for alias in (<LIST>, [])]"),
        *("first, second = 1, <LIST>\nsecond.append('x')", "(lambda items: items.append('x'))(<LIST>)"),
        *("functools.partial(fill, <LIST>)()", "list(map(fill, [<LIST>]))", "for each in [fill]:\n    each(<LIST>)"),
        "box = []\nbox.append(<LIST>)\nbox[0].append('x')",
        "box = {}\nbox['a'] = <LIST>\nfill(box['a'])",
        "box = types.SimpleNamespace()\nbox.items = <LIST>\nbox.items.append('x')",
        "def grow(items=<LIST>):\n    items.append('x')\ngrow()",
        "def give():\n    return <LIST>\ngive().append('x')",
        "def give():\n    yield <LIST>\nfor alias in give():\n    alias.append('x')",
        "class Box:\n    def __init__(self, items):\n        self.items = items\n"
        "    def grow(self):\n        self.items.append('x')\nBox(<LIST>).grow()",
        "class Filler:\n    def grow(self, items):\n        items.append('x')\nFiller().grow(<LIST>)",
        "match <LIST>:\n    case alias:\n        alias.append('x')",
        "match [<LIST>]:\n    case [alias]:\n        alias.append('x')",
        "getattr(<LIST>, 'append')('x')",
        "from base import (  # (the lists)\n    KINDS as names,\n)\n<USE>",
        "import base as settings\nnames = settings.KINDS\n<USE>",
        "names: list = <LIST>\n<USE>",
        "if (names := <LIST>):\n    <USE>",
        "names = (\n    # The list.\n    <LIST>\n)\n<USE>",
        "names, *others = <LIST>, 1\n<USE>",
        "for index, names in enumerate([<LIST>]):\n    <USE>",
        "names = {Color.RED: <LIST>}[Color.RED]\n<USE>",
        "names = {FLAG: <LIST>}[FLAG]\n<USE>",
        "def give(): return <LIST>\nnames = give()\n<USE>",
        "class Box:\n    @property\n    def names(self):\n        return <LIST>\nnames = Box().names\n<USE>",
        "def keep(box, items):\n    box.append(items)\nbox = []\nkeep(box, <LIST>)\nnames = box[0]\n<USE>",
        "def outer(names):\n    def inner():\n        <USE>\n    inner()\nouter(<LIST>)",
        "def first(*lists):\n    return lists[0]\nnames = first(<LIST>)\n<USE>",
        "def wrap(function):\n    return lambda *given: function(*given)\nwrap(fill)(<LIST>)",
        "SHARED = <LIST>",
        "SHARED = {'a': <LIST>}['a']",
        "getattr(base, 'SHARED', []).append('x')",
        "getattr(sys.modules.get('other'), 'SHARED', []).append('x')",
        *("<DICT>['n'] = 2", "<DICT>.update(n=3)", "<DICT>.pop('n', 0)", "alias = <DICT>\nalias |= {'n': 4}"),
        "for key, item in <DICT>.items():\n    if key == 'k':\n        item.append('x')",
    ],
    "USE": ["len(names)", "names.append('x')", "fill(names)", "names[:] = 'x'", "(names\n    .append('x'))"],
    "LIST": [
        *("KINDS", "KINDS", "KINDS", "base.KINDS", "<DICT>['k']", "<DICT>.get('k')", "PAIR[0]", "Conf.TAGS"),
        *("same(<LIST>)", "same(value=<LIST>)", "(<LIST> if FLAG else [])", "(None or <LIST>)", "[<LIST>][0]"),
        *("{'a': <LIST>}['a']", "dict(a=<LIST>)['a']", "{}.get('a', <LIST>)", "next(iter(<DICT>.values()))"),
        *("list(<LIST>)", "<LIST>[:]", "copy.deepcopy(<LIST>)", "(<LIST> + [])", "[*PAIR][0]", "(lambda: <LIST>)()"),
        *("getattr(<MODULE>, 'KINDS')", "globals()['KINDS']", "Conf().TAGS", "<MODULE>.KINDS"),
    ],
    "DICT": ["TABLE", "TABLE", "base.TABLE", "dict(<DICT>)", "{**<DICT>}", "<DICT>.copy()", "same(<DICT>)"],
    "SET": [
        *("Conf.SIZE = 4", "Conf.SIZE += 1", "setattr(Conf, 'SIZE', 5)", "put(Conf, 'SIZE', 6)", "base.Conf.SIZE = 7"),
        *("owner = Conf\nowner.SIZE = 8", "for owner in (Conf,):\n    owner.SIZE = 9", "Conf.OTHER = 1"),
        "class Child(Conf): ...\nChild.TAGS.append('x')",
        "class Child(Conf):\n    @classmethod\n    def grow(cls):\n        cls.TAGS.append('x')\nChild.grow()",
        "Shape.model_fields['side_length'].default = 2\nShape.model_rebuild(force=True)",
        "Shape.model_config['alias_generator'] = str.upper\nShape.model_rebuild(force=True)",
        *("Shape.__doc__ = 'New.'", "describe(Shape)", "TEXT.description = 'New.'", "put(TEXT, 'description', 'New.')"),
    ],
    "PARAMETER": [
        *("a: int = LIMIT", "a: int = base.LIMIT", "a: int = other.LIMIT", "a: Literal[tuple(KINDS)]"),
        *("a: list = KINDS", "a: list = base.KINDS", "a: list = other.KINDS", "a: str = ', '.join(KINDS)"),
        *("a: dict = TABLE", "a: int = TABLE['n']", "a: Literal[*TABLE['k']]", "a: list = PAIR[0]"),
        *("a: int = Conf.SIZE", "a: list = Conf.TAGS", "a: Color", "a: str = Color.RED.value", "a: Shape"),
        *("a: base.Shape", "a: Annotated[int, TEXT]", "a: 'int' = len(KINDS)"),
    ],
    "DEF": ["def take_value(<PARAMETER>):\n    'Old.'"],
    "TOOL": [
        *["@tool\n<DEF>"] * 12,
        "<DEF>\ntools = Toolset([take_value], require=())",
        "<DEF>\n<ALTER>\ntools = Toolset([take_value], require=())",
        "@tool\n<DEF>\n<ALTER>",
        "<DECORATOR>\n@tool\n@decorate\n<DEF>",
        "<DECORATOR>\n@decorate\n<DEF>\ntools = Toolset([take_value], require=())",
        "if FLAG:\n    <DEF>\nelse:\n    <DEF>\ntools = Toolset([take_value], require=())",
        "if not FLAG:\n    @tool\n    <DEF>",
    ],
    "ALTER": [
        *("pass", "take_value.__doc__ = 'New.'", "take_value.__doc__ += ' More.'", "describe(take_value)"),
        *("for each in [take_value]:\n    each.__doc__ = 'New.'", "put(take_value, '__doc__', 'New.')"),
        *("take_value.__annotations__['a'] = bool", "take_value.__defaults__ = (0,)", "take_value.other = 1"),
        *("take_value.__name__ = 'take_other'", "take_value = functools.partial(take_value, a=1)"),
        "def take_value(b: bool): ...",
    ],
    "DECORATOR": [
        *("decorate = same", "decorate = describe", "def decorate(function):\n    return describe(function)"),
        "def decorate(function):\n    <WRAPPER>\n    return inner",
        "def decorate(function):\n    <WRAPPER>\n    return same(inner)",
        "def wrap(function):\n    <WRAPPER>\n    return inner\ndef decorate(function):\n    return wrap(function)",
        "def decorate(function):\n    if FLAG:\n        <WRAPPER>\n    else:\n        <WRAPPER>\n    return inner",
        "def decorate(function):\n    return functools.partial(function, a=1)",
        "def make():\n    def decorate(function):\n        <WRAPPER>\n        return inner\n    return decorate\n"
        "decorate = make()",
    ],
    "WRAPPER": [
        "@functools.wraps(function)\ndef inner(*args, **kwargs): ...",
        "@functools.wraps(function)\ndef inner(*args, **kwargs): ...\ninner.__doc__ = 'New.'",
        "def inner(*args, **kwargs): ...\nfunctools.update_wrapper(inner, function)",
        "def inner(b: bool): ...",
        "def inner(b: bool): ...\ninner.__doc__ = function.__doc__",
    ],
    "AFTER": ["pass", "pass", "pass", "<PLACED>"],
}
_HOLE = re.compile(r"<([A-Z]+)>")


def expand(template, choices):
    """Fill each hole by the next choice. The lines of a filling are indented like the hole's own."""

    def filled(hole):
        options = _GRAMMAR[hole[1]]
        line = template[: hole.start()].rpartition("\n")[2]
        indent = " " * (len(line) - len(line.lstrip()))
        return expand(options[next(choices, 0) % len(options)], choices).replace("\n", "\n" + indent)

    return _HOLE.sub(filled, template)


def program(data):
    """The text of each file. Once the bytes run out, every hole gets its first choice."""
    choices = iter(data)
    return {"tools.py": expand(TOOLS, choices), "base.py": expand(BASE, choices), "other.py": expand(OTHER, choices)}
