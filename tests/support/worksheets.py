"""Fill in worksheets and apply them."""

import json
import re

_NUMBERED = {r"\n": r"\u000a", r"\r": r"\u000d", r"\t": r"\u0009"}


def toml_of(value):
    """A control character is spelt by its number, since `apply` takes a short escape for a lost backslash."""
    text = json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
    return re.sub(r"\\.", lambda escape: _NUMBERED.get(escape[0], escape[0]), text)


def table(name="get_order", file="tools.py", args=None, **parts):
    values = {"name": name, "file": file, **parts}
    lines = ["[[tool]]", *(f"{key.replace('_', '-')} = {toml_of(value)}" for key, value in values.items())]
    if args:
        lines += ["[tool.args]", *(f"{key} = {toml_of(value)}" for key, value in args.items())]
    return "\n".join(lines) + "\n"


def apply(project, *tables):
    project.write("w.toml", "".join(tables).encode())
    return project.run("apply", "w.toml", "--no-cache")


def marked(text):
    """A file before and after, from lines that open with "+" if they are added and "~" if they are taken out."""
    lines = text.splitlines(keepends=True)
    before = "".join(line.removeprefix("~") for line in lines if line[0] != "+")
    return before, "".join(line.removeprefix("+") for line in lines if line[0] != "~")
