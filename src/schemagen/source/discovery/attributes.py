"""The attributes that a new instance of a class has, from the class's body, its properties and its `__init__`."""

import ast

from schemagen.source.discovery.values import scope_with
from schemagen.source.effects.callees import Callee, Slot, receivers
from schemagen.source.names.choosing import doubt_of
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Assignment, Class, Definition, Function, Scope, Symbol, has_decorator
from schemagen.source.tools.registrations import ScopedExpr, written_entries
from schemagen.syntax import dotted_name, last_name, parameter_defaults


class NewInstance:
    """An instance as it is when made with as few arguments as can be.

    Attributes:
        passed_up: What the project's `__init__` methods give by position to the first base that is not among `classes`.
    """

    def __init__(self, resolver: Resolver, classes: list[Class]) -> None:
        """`classes` are the class and those of its bases that the project defines, in the order of search."""
        self._resolver = resolver
        self._classes = classes
        self._assigned: dict[str, ScopedExpr] = {}
        self._perhaps_assigned: dict[str, ScopedExpr] = {}
        self._keywords: dict[str, ScopedExpr] = {}
        self.passed_up: list[ScopedExpr] = []
        for cls in classes:
            constructor = self._own(cls, "__init__")
            if isinstance(constructor, Function):
                self._run(Callee(constructor.node, constructor.scope, is_bound=True))

    def attribute(self, name: str) -> ScopedExpr | None:
        """The expression that gives an attribute its value, if there is one."""
        if given := self._assigned.get(name) or self._keywords.get(name):
            return given
        for cls in self._classes:
            if value := _value_of(self._own(cls, name)):
                return value
        return self._perhaps_assigned.get(name)

    def may_differ(self, name: str) -> bool:
        """Whether something gives the attribute another value under some condition."""
        return name in self._perhaps_assigned or doubt_of(self._resolver.member(self._classes[0], name)) is not None

    def uses_on_self(self, name: str) -> list[ScopedExpr]:
        """Each `self.name` that a method reads or changes, for following what is added to a list."""
        uses = []
        for cls in self._classes:
            for (node, _), scope in cls.body.mentions(name):
                if isinstance(node, ast.Attribute) and dotted_name(node.value) == "self":
                    uses.append(ScopedExpr(node, scope))
        return uses

    def method(self, name: str) -> Function | None:
        """The method of that name, unless it is abstract."""
        for cls in self._classes:
            found = self._own(cls, name)
            if isinstance(found, Function):
                return None if has_decorator(found.node, "abstractmethod") else found
        return None

    def _own(self, cls: Class, name: str) -> Symbol | None:
        return self._resolver.member(cls, name) if name in cls.body.bindings else None

    def _run(self, constructor: Callee) -> None:
        """Note what an `__init__` assigns and what it passes up, given the arguments that have come up to it."""
        defaults = parameter_defaults(constructor.node.args)
        values = {parameter.arg: ScopedExpr(default, constructor.scope) for parameter, default in defaults.items()}
        passed_on = {}
        for position, value in enumerate(self.passed_up):
            values |= {found.name: value for found in receivers(constructor, Slot(position)) if not found.is_variadic}
        for name, value in self._keywords.items():
            if any(found.is_variadic for found in receivers(constructor, Slot(keyword=name))):
                passed_on[name] = value
            else:
                values[name] = value
        body = constructor.body
        scope = scope_with({name: values[name] for name in values if len(body.bindings.get(name, ())) == 1}, body)
        self.passed_up, self._keywords = [], passed_on
        for statement in body.statements:
            if call := base_constructor_call(statement):
                self.passed_up = [ScopedExpr(node, scope) for node in call.args if dotted_name(node) != "self"]
                self._keywords = passed_on | written_entries(ScopedExpr(call, scope))
            elif statement in constructor.node.body and (default := _keyword_default(statement, constructor)):
                name, node = default
                passed_on.setdefault(name, ScopedExpr(node, scope))
            else:
                self._note_assignment(statement, scope, is_certain=statement in constructor.node.body)

    def _note_assignment(self, statement: ast.stmt, scope: Scope, *, is_certain: bool) -> None:
        match statement:
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value):
                owner, _, name = dotted_name(target).partition(".")
                if owner == "self" and is_certain:
                    self._assigned.setdefault(name, ScopedExpr(value, scope))
                elif owner == "self":
                    self._perhaps_assigned.setdefault(name, ScopedExpr(value, scope))


def base_constructor_call(statement: ast.stmt) -> ast.Call | None:
    """The call in a statement such as `super().__init__(...)`."""
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="__init__")) as call):
            return call
    return None


def _keyword_default(statement: ast.stmt, function: Callee) -> tuple[str, ast.expr] | None:
    """The keyword and the value in a statement such as `kwargs.setdefault("args_schema", Query)`."""
    keywords = function.node.args.kwarg
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), "setdefault"), [ast.Constant(str(name)), value])):
            if keywords and owner == keywords.arg:
                return name, value
    return None


def _value_of(member: Symbol | None) -> ScopedExpr | None:
    """What a class attribute is set to, its field's default, or what a property returns."""
    if isinstance(member, Assignment):
        return _field_default(ScopedExpr(member.value, member.scope))
    if not isinstance(member, Definition):
        return None
    if isinstance(member, Class):
        name = ast.Name(member.node.name, ast.Load())
        return ScopedExpr(ast.copy_location(name, member.node), member.scope)
    returned = member.body.returned
    return ScopedExpr(returned[0], member.body) if len(returned) == 1 and member.node.decorator_list else None


def _field_default(value: ScopedExpr) -> ScopedExpr | None:
    call = value.node
    if not isinstance(call, ast.Call) or last_name(call.func).lower() != "field":
        return value
    keywords = written_entries(value)
    if call.args and not (isinstance(call.args[0], ast.Constant) and call.args[0].value is Ellipsis):
        return ScopedExpr(call.args[0], value.scope)
    if "default_factory" not in keywords:
        return keywords.get("default")
    factory = keywords["default_factory"].node
    return ScopedExpr(factory.body, value.scope) if isinstance(factory, ast.Lambda) else value
