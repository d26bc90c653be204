"""`schemagen skill`"""

import argparse
from importlib.resources import files
from typing import TextIO


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Save it where your agent looks for skills, such as .claude/skills/schemagen/SKILL.md."


def run(options: argparse.Namespace, out: TextIO) -> int:
    out.write(files("schemagen.drafting").joinpath("SKILL.md").read_text("utf-8"))
    return 0
