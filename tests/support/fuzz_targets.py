"""Turn bytes into input for each of our parsers, and check what must hold for any input."""

import contextlib
import itertools
import json
import re
import sys
import tempfile
import warnings
from datetime import date
from pathlib import Path

from schemagen import DefinitionError, Toolset
from support import IMPORTS, Project, fuzz_changes, lenient

_LAYOUT = [
    "@",
    "@ @",
    " ",
    "\n",
    "\n",
    "\n\n",
    "\n    ",
    "\n        ",
    "\n\t",
    "\r\n",
    ":",
    ": ",
    "：",
    ".",
    ", ",
    "- ",
]
DOCSTRING_PIECES = [
    *_LAYOUT * 3,
    *"Args Parameters Returns Examples Example Note 参数 Приклад number note get_order int optional".split(),
    *"** ## ` ``` ~~~ ----- ===== ( ) [ ] * > >>> 1. :param :type :returns: \\ \u2028 \u00a0 \ufeff \x00 \x1b".split(
        " "
    ),
    *("Use for", "Do not use", "Use this when ", "Keyword Args", "Ví dụ", "get_order(1)", '"@" -> get_order(2)', "..."),
]
EXAMPLE_PIECES = [
    *_LAYOUT,
    *["get_order(", ")", ", ", "1", '"@"'] * 4,
    *'number= note= extra= day= db= ( [ ] { } \' " """ # -> → ... ``` - * ** = \\ None true 1e999 -0.0 0x1F'.split(),
    *('{"number": 1', '"note": "@"', '"extra": ', ">>> ", "await ", "print(", "Output:", "b'@'", "f'{@}'", "1j", "NaN"),
    *('"2024-02-30"', "date(", "lambda: ", "'\\ud800'", "9" * 5000, "x.", "Traceback", "❌", '{"name": "get_order", '),
]


def _text(data, pieces):
    """Each `@` becomes a word that occurs once."""
    numbers = itertools.count()
    return re.sub("@", lambda _: f" w{next(numbers)}x ", "".join(pieces[byte % len(pieces)] for byte in data))


def _check_text(text):
    def get_order(number: int, note: str = "", extra: dict | list | None = None, day: date | None = None): ...

    get_order.__doc__ = text
    with contextlib.suppress(DefinitionError):
        Toolset([get_order])
    for provider in ("anthropic", "openai-strict"):
        sent = json.dumps(lenient(get_order).definitions(provider), allow_nan=False)
        lost = set(re.findall(r"w\d+x", text)) - set(re.findall(r"w\d+x", sent))
        assert not lost, (provider, lost, text)


def check_docstring(data):
    _check_text(_text(data, DOCSTRING_PIECES))


def check_example(data):
    _check_text("Fetch one.\n\nExamples:\n    " + _text(data, EXAMPLE_PIECES)[:50_000])


def check_fix(data):
    """`--fix` only inserts, and a second run changes nothing."""
    text = _text(data, [piece for piece in DOCSTRING_PIECES if piece not in ("\x00", "\\")]).replace("\n", "\n    ")
    before = f'from schemagen import tool\n@tool\ndef get_order(number: int, note: str):\n    """{text} """\n'
    with _scratch_project() as project:
        project.write("tools.py", before.encode())
        project.run("check", "--fix")
        once = project.read("tools.py")
        project.run("check", "--fix")
        assert project.read("tools.py") == once, (text, once)
    characters = iter(once)
    assert all(character in characters for character in before), text


@contextlib.contextmanager
def _scratch_project():
    path = list(sys.path)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield Project(Path(folder).resolve())
    sys.path[:] = path


# A capital between angle brackets is a hole, filled from the list of that name. First choices lead to no further hole.
_GRAMMAR = {
    "N": ["A", "B", "C"],
    "F": ["x", "y", "title"],
    "T": [
        *"int str float bool None Any date list dict bytes <N> <N> <N> <N> '<N>' list[<T>] set[<T>]".split(),
        *"Optional[<T>] Iterable[<T>]".split(),
        *"<T>|<T> dict[<T>,<T>] tuple[<T>,<T>] tuple[<T>,...] Literal[<V>] Literal[<V>,<V>] <N>[<T>]".split(),
        *"Annotated[<T>,<M>] Annotated[<T>,<M>,<M>] NotRequired[<T>] Injected[<T>] Callable other.<N> <V>".split(),
    ],
    "V": [
        *"1 0 2.5 'a' 'b' '' None True [] {} <N> <N> <N>.<F> <N>() <N>(<F>=<V>) [<V>,<V>] (<V>,)".split(),
        *"{<V>:<V>} {<V>,<V>} <M> [*<V>]".split(),
        *"<V>+<V> <V>*<V> -<V> <V>%<V> <V>[<V>] f'{<N>}' str(<V>) len(<V>) ','.join(<V>) sorted(<V>)".split(),
        *("10**10**10", "'x'*10**10", "(<V> if <V> else <V>)", "[i for i in <V>]", "<N>.<F>.value", "enum.auto()"),
        *("date(2024, 1, 1)", "field(default_factory=list)", "float('inf')"),
    ],
    "M": [
        *"'Text.' Field(<V>) Field(ge=<V>) Field(description=<V>) Field(max_length=<V>) Field(alias=<V>)".split(),
        *"Field(default_factory=list) Field(examples=[<V>]) Field(pattern=<V>) Doc(<V>) Ge(1) <N>".split(),
    ],
    "B": [
        "pass",
        "<F>: <T>",
        "<F>: <T> = <V>",
        "<F> = <V>",
        "'Text.'",
        "<B>\n    <B>",
        "<B>\n    <B>",
        "def m(self): ...",
    ],
    "S": [
        *("pass", "<N> = <T>", "<N> = <V>", "<N>: <T> = <V>", "<S>\n<S>", "<S>\n<S>", "<S>\n<S>"),
        *(f"class <N>({base}):\n    <B>" for base in ("BaseModel", "TypedDict", "NamedTuple", "enum.Enum", "<N>", "")),
        *("@dataclass\nclass <N>:\n    <B>", "@dataclass\nclass <N>(<N>):\n    <B>", "<N> = NewType('<N>', <T>)"),
        *("from other import <N>", "from other import *", "if <V>:\n    <N> = <V>", "<N>.append(<V>)", "<N> += <V>"),
        *(
            "<N> = TypeAliasType('<N>', <T>)",
            "<N> = TypeVar('<N>')",
            "def <N>(): ...",
            "del <N>",
            "<N>, <N> = <V>, <V>",
        ),
    ],
    "K": [
        *(f"class A({base}):\n    x: <L>\n    <B>" for base in ("BaseModel", "TypedDict", "NamedTuple")),
        *(
            "@dataclass\nclass A:\n    x: <L>\n    <B>",
            "class A(enum.Enum):\n    x = <V>\n    <B>",
            "A = <T>",
            "A = <V>",
        ),
    ],
    "L": ["int", "str = 'a'", "'list[A]'", "<T>", "<T> = <V>"],
    "R": ["None", "None", "A", "<T>"],
    "P": [
        "a: A",
        "a: list[A] | None = None",
        "a: A = <V>",
        "a: int = A",
        "a: <T>",
        "a: <T> = <V>",
        "a: <T>, b: <T> = <V>",
        "**a: Unpack[<T>]",
    ],
    "D": [*["tool"] * 12, "tool(name=<V>)", "tool(description=<V>)", "tool(read_only=<V>)"],
}


def _expand(template, choices):
    def filled(hole):
        options = _GRAMMAR[hole[1]]
        return _expand(options[next(choices, 0) % len(options)], choices)

    return re.sub("<([A-Z])>", filled, template)


def check_source(data):
    """Reading never crashes, and where it succeeds it gives what importing gives."""
    choices = iter(data[:80])  # Once they run out, every hole gets its first choice.
    function = _expand("@<D>\ndef take_value(<P>) -> <R>: ...\n", choices)
    tools, other = (_expand(template, choices) for template in ("<K>\n<S>\n", "<S>\n"))
    shown = f"# other.py\n{other}# tools.py\n{tools}{function}"
    with _scratch_project() as project:
        project.write("other.py", IMPORTS + other)
        project.write("tools.py", f"{IMPORTS}import other\n{tools}{function}")
        assert project.run("check", "--provider=openai-strict").status in (0, 1, 2), shown
        read = project.run("export", "--no-import", "--provider=mcp", "--require=none")
        if read.status == 0 and "10**10" not in shown:
            imported = project.run("export", "--provider=mcp", "--require=none")
            assert imported.out == read.out or "importing it raised" in imported.err, f"{shown}\n{read}\n{imported}"


def check_changes(data):
    """Whatever a program rebinds or changes, reading its source gives what importing gives, or refuses.

    Returns whether both gave an answer, so that a run can tell that it compared something.
    """
    files = fuzz_changes.program(data)
    with _scratch_project() as project:
        for name, text in files.items():
            project.write(name, text)
        read = project.run("export", "--no-import", "--provider=mcp", "--require=none")
        if read.status != 0:
            return False
        imported = project.run("export", "--provider=mcp", "--require=none")
    if "importing it raised" in imported.err:
        return False
    shown = "".join(f"# {name}\n{text}" for name, text in files.items())
    assert imported.out == read.out, f"{shown}\n{read}\n{imported}"
    return True


TARGETS = {
    "docstring": check_docstring,
    "example": check_example,
    "fix": check_fix,
    "source": check_source,
    "changes": check_changes,
}
