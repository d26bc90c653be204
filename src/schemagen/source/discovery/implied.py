"""The names and descriptions that a framework's tool gets from elsewhere than its registration or its docstring."""

import ast

from schemagen.frameworks import Option
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Class
from schemagen.source.tools.registrations import Registration, ScopedExpr
from schemagen.syntax import FunctionNode


def with_implied_options(resolver: Resolver, registration: Registration) -> dict[str, ScopedExpr]:
    """A registration's options, with its schema's docstring and what is assigned to the tool's object later."""
    options, function, framework = dict(registration.options), registration.node, registration.framework
    if not isinstance(function, FunctionNode):
        return options
    if framework.sends_schema_docstring and Option.SCHEMA in options and not ast.get_docstring(function):
        match resolver.identify(*options[Option.SCHEMA]):
            case Class(node=ast.ClassDef(body=[ast.Expr(ast.Constant(str()) as docstring), *_]), scope=scope):
                options.setdefault(Option.DESCRIPTION, ScopedExpr(docstring, scope))
    if registration.decorators is None or framework.methods:  # Its name still stands for the function.
        return options
    for (_, above), scope in registration.scope.uses_of(function.name):
        match above and above.node:
            case ast.Attribute(attr="name" | "description" as option, ctx=ast.Store()) as target:
                if option in framework.harmless_fields.split():  # The object has such a field.
                    options[option] = ScopedExpr(target, scope)
    return options
