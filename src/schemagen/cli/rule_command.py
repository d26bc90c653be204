"""`schemagen rule`"""

import argparse
from typing import TextIO

from schemagen.lint import all_rules
from schemagen.lint.manuals import manual_page
from schemagen.project.errors import UsageError
from schemagen.text import did_you_mean


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the rule to explain")
    parser.add_argument("--output-format", choices=("text", "markdown"), default="text")


def run(options: argparse.Namespace, out: TextIO) -> int:
    rules = all_rules()
    name = options.name and options.name.lower().replace("_", "-")
    if name and name not in rules:
        raise UsageError(
            f'there is no rule "{options.name}".{did_you_mean(name, rules)} Run `schemagen rule` for the list.'
        )
    if options.output_format == "markdown":
        out.write(manual_page([rules[name]] if name else list(rules.values())))
    elif name:
        print(f"{name} ({rules[name].severity})", "", rules[name].manual, sep="\n", file=out)
    else:
        width = max(map(len, rules))
        out.writelines(f"{rule.name:{width}}  {rule.severity:7}  {rule.summary}\n" for rule in rules.values())
    return 0
