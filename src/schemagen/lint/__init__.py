"""Judge tools: the rules, the one engine that runs them, ignore comments and fixes.

The rules' patterns stay text until `re` first needs them, since a cached check loads the rules and runs none.
"""

from schemagen.lint.engine import blocking_rules, parse_severities, rule_named, run_rules
from schemagen.lint.rule import Rule, RuleContext, Thresholds
from schemagen.lint.rules import all_rules
