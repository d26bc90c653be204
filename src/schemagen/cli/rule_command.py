"""`schemagen rule`"""

import argparse
from typing import TextIO

from schemagen.lint import Rule, all_rules, rule_named

_INTRODUCTION = """\
# Rules

Errors stop `Toolset(...)` and `export`. Warnings belong to `check`, and fail it only with `--strict`. Each sample shows
one rule and leaves out its imports. `schemagen rule` lists the rules, and `schemagen rule NAME` prints one.
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the rule to explain")
    parser.add_argument("--output-format", choices=("text", "markdown"), default="text")


def run(options: argparse.Namespace, out: TextIO) -> int:
    rules = [rule_named(options.name)] if options.name else list(all_rules().values())
    if options.output_format == "markdown":
        out.write(_manual_page(rules))
    elif options.name:
        out.writelines(f"{rule.name} ({rule.severity})\n\n{rule.manual}\n" for rule in rules)
    else:
        width = max(len(rule.name) for rule in rules)
        out.writelines(f"{rule.name:{width}}  {rule.severity:7}  {rule.summary}\n" for rule in rules)
    return 0


def _manual_page(rules: list[Rule]) -> str:
    """The page `docs/rules.md`: links to the rules of each severity, and then each one's manual."""
    blocks = [_INTRODUCTION]
    for severity in dict.fromkeys(rule.severity for rule in rules):
        links = [f"[`{rule.name}`](#{rule.name})" for rule in rules if rule.severity == severity]
        blocks.append(f"**{severity.title()}s:** " + ",\n".join(links) + ".\n")
    return "\n".join([*blocks, *(f"## {rule.name}\n\n{rule.markdown}\n" for rule in rules)])
