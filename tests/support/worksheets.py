"""Fill in worksheets and apply them."""

import json


def toml_of(value):
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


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
