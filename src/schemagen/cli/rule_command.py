"""`schemagen rule`"""

import argparse
from typing import TextIO

from schemagen._util.text import did_you_mean
from schemagen.lint import Rule, all_rules
from schemagen.lint.manuals import manual_page
from schemagen.project.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the rule to explain")
    parser.add_argument("--output-format", choices=("text", "markdown"), default="text")


def run(options: argparse.Namespace, out: TextIO) -> int:
    rules = list(all_rules().values())
    if options.name:
        rules = [_rule_named(options.name)]
    if options.output_format == "markdown":
        out.write(manual_page(rules))
    elif options.name:
        (rule,) = rules
        out.write(f"{rule.name} ({rule.severity})\n\n{rule.manual}\n")
    else:
        width = max(len(rule.name) for rule in rules)
        out.writelines(f"{rule.name:{width}}  {rule.severity:7}  {rule.summary}\n" for rule in rules)
    return 0


def _rule_named(written: str) -> Rule:
    name = written.lower().replace("_", "-")
    if name not in all_rules():
        suggestion = did_you_mean(name, all_rules())
        raise UsageError(f'there is no rule "{written}".{suggestion} Run `schemagen rule` for the list.')
    return all_rules()[name]
