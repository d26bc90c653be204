"""Descend through a file to the statements on its promising lines. Walking a whole tree costs more than parsing it."""

import ast
from collections.abc import Collection, Sequence

from schemagen.source.discovery.calls import CallReader
from schemagen.source.discovery.classes import ToolkitReader, ancestry_of
from schemagen.source.discovery.hints import promising_lines
from schemagen.source.discovery.listings import may_be_derived_set
from schemagen.source.discovery.notes import Notes
from schemagen.source.discovery.values import Candidate, ValueFinder, scope_with_unknown
from schemagen.source.modules import SourceModule
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.cursors import touches
from schemagen.source.scoping.scopes import Class, Scope, module_scope
from schemagen.source.summary import Derivation
from schemagen.source.tools.registrations import ScopedExpr
from schemagen.syntax import FunctionNode, blocks_of, dotted_name, statements_in

MAX_TURNS = 2_000
"""How many turns of loops are followed one by one in a file."""
_LEAVES = (ast.Name, ast.Constant, ast.JoinedStr)


def discover(
    resolver: Resolver,
    module: SourceModule,
    decorators: Collection[str],
    variables: Collection[str],
    base_classes: Collection[str],
) -> Notes:
    """Search a file. The user says that its `variables` each hold a tool's function, or a list of them."""
    finder = ValueFinder(resolver)
    notes = Notes(finder, module, base_classes)
    lines = promising_lines(module, decorators, base_classes)
    if lines or variables:
        _Search(finder, notes, lines, decorators).search_module(module, variables)
    return notes


class _Search:
    def __init__(self, finder: ValueFinder, notes: Notes, lines: list[int], decorators: Collection[str]) -> None:
        self._finder = finder
        self._notes = notes
        self._lines = lines
        self._calls = CallReader(finder, notes, decorators)
        self._turns_left = MAX_TURNS

    def search_module(self, module: SourceModule, variables: Collection[str]) -> None:
        scope = module_scope(module)
        self._search_block(module.tree.body, scope, is_conditional=False)
        last_line = len(module.lines)
        for name in variables:
            node = ast.Name(name, ast.Load(), lineno=last_line, end_lineno=last_line, col_offset=len(module.lines[-1]))
            self._calls.listings.read_variable(Candidate(node, scope), name)
            self._calls.derived_sets.read_variable(Candidate(node, scope), name)
        if self._notes.may_rename_any_set:
            summary = self._notes.summary
            summary.derivations += [Derivation(found.expression) for found in summary.registrations if found.is_listing]
            summary.derivations += [Derivation(found.expression) for found in summary.collections]

    def _search_block(self, block: Sequence[ast.stmt], scope: Scope, *, is_conditional: bool) -> None:
        for statement in block:
            if touches(statement, self._lines):
                self._search_statement(statement, scope, is_conditional=is_conditional)
            is_conditional = is_conditional or _may_leave_block(statement)

    def _search_statement(self, statement: ast.stmt, scope: Scope, *, is_conditional: bool) -> None:
        if isinstance(statement, FunctionNode):
            self._search_function(statement, scope, is_conditional=is_conditional)
            return
        if isinstance(statement, ast.ClassDef):
            self._search_class(statement, scope, is_conditional=is_conditional)
            return
        match statement:
            case ast.Assign(targets=[ast.Attribute() as target], value=ast.Name() as value):
                self._calls.read_assignment(target, Candidate(value, scope))
        for node in _child_expressions(statement):
            self._search_expression(Candidate(node, scope, is_conditional), statement)
        if isinstance(statement, ast.For) and self._search_turns(statement, scope, is_conditional=is_conditional):
            return
        for block in blocks_of(statement):
            self._search_block(block, scope, is_conditional=is_conditional or not _always_runs(block, statement))

    def _search_function(self, function: FunctionNode, scope: Scope, *, is_conditional: bool) -> None:
        for decorator in function.decorator_list:
            if touches(decorator, self._lines):
                self._calls.read_decorator(Candidate(decorator, scope, is_conditional), function)
        if function.name not in self._calls.registrars.custom_names:
            self._search_block(function.body, scope.child(function), is_conditional=is_conditional)

    def _search_class(self, node: ast.ClassDef, scope: Scope, *, is_conditional: bool) -> None:
        cls = Class(node, scope)
        ancestry = ancestry_of(self._finder.resolver, cls)
        is_known = ancestry.is_toolkit or not ancestry.classes
        if ancestry.is_toolkit:
            ToolkitReader(self._finder, self._notes, ancestry).read()
        elif ancestry.classes:
            is_known = self._calls.classes.read(ancestry, is_conditional=is_conditional)
        noted_before = self._notes.count
        if node.name not in self._calls.registrars.custom_names:
            self._search_block(node.body, scope.child(node), is_conditional=is_conditional)
        if is_known:
            return
        self._calls.lookalikes.read_class(cls, has_noted_parts=self._notes.count > noted_before)
        if self._notes.count == noted_before:
            for decorator in node.decorator_list:
                self._calls.read_class_decorator(Candidate(decorator, scope, is_conditional), cls)

    def _search_turns(self, loop: ast.For, scope: Scope, *, is_conditional: bool) -> bool:
        """Search a loop's body once for each item, so that its variables are known. False if that cannot be done."""
        is_promising = any(touches(inner, self._lines) for inner in loop.body)
        if not is_promising or loop.orelse or not _keeps_its_variables(loop, scope):
            return False
        turns = self._turns(loop.target, Candidate(loop.iter, scope, is_conditional))
        for turn in turns or ():
            self._search_block(loop.body, turn.scope, is_conditional=turn.is_conditional)
        return turns is not None

    def _turns(self, target: ast.expr, iterable: Candidate) -> list[Candidate] | None:
        turns = self._finder.turns(target, iterable)
        if not turns or len(turns) > self._turns_left:
            return None
        self._turns_left -= len(turns)
        return turns

    def _search_expression(self, start: Candidate, statement: ast.stmt) -> None:
        pending = [start]
        while pending:
            found = pending.pop()
            if touches(found.node, self._lines):
                pending += reversed(self._read_expression(found, statement))

    def _read_expression(self, found: Candidate, statement: ast.stmt) -> list[Candidate]:
        """Note what an expression says, and give those of its parts that need a look too."""
        node = found.node
        if may_be_derived_set(node):
            self._calls.derived_sets.read(found)
        match node:
            case ast.Call() if self._calls.read_call(found, statement):
                return []
            case ast.Dict():
                return self._read_dict(found, node, statement)
            case ast.ListComp(generators=[loop], elt=element) | ast.GeneratorExp(generators=[loop], elt=element):
                return self._turns_of_comprehension(found, loop, element)
            case ast.IfExp() | ast.BoolOp():
                found = found.as_conditional()
        return [found._replace(node=child) for child in _child_expressions(node)]

    def _read_dict(self, found: Candidate, node: ast.Dict, statement: ast.stmt) -> list[Candidate]:
        literals = self._calls.literals
        if literals.read(found, statement.lineno):
            return []
        parts = []
        for key, value in zip(node.keys, node.values, strict=True):
            part = found._replace(node=value)
            is_named_by_key = key and isinstance(value, ast.Dict) and not literals.is_definition(part.written)
            if key and is_named_by_key and literals.read(part, statement.lineno, key=ScopedExpr(key, found.scope)):
                continue
            if not isinstance(value, _LEAVES):
                parts.append(part)
        return parts

    def _turns_of_comprehension(self, found: Candidate, loop: ast.comprehension, element: ast.expr) -> list[Candidate]:
        iterable = found._replace(node=loop.iter)
        if not touches(element, self._lines):
            return [iterable]
        found = found.as_conditional() if loop.ifs else found
        turns = self._turns(loop.target, found._replace(node=loop.iter))
        if turns is None:
            return [iterable, found._replace(node=element, scope=scope_with_unknown(loop.target, found.scope))]
        return [iterable, *(Candidate(element, turn.scope, turn.is_conditional, turn.variables) for turn in turns)]


def _child_expressions(node: ast.AST) -> list[ast.expr]:
    """The expressions directly inside a node that may hold a call or a dict."""
    children = []
    for child in [node.value] if isinstance(node, ast.AnnAssign) else ast.iter_child_nodes(node):
        if isinstance(child, ast.keyword | ast.withitem | ast.comprehension):
            children += _child_expressions(child)
        elif isinstance(child, ast.expr) and not isinstance(child, _LEAVES):
            children.append(child)
    return children


def _always_runs(block: Sequence[ast.stmt], statement: ast.stmt) -> bool:
    """Whether a block of a compound statement runs whenever the program gets to that statement and works."""
    match statement:
        case ast.If(test=ast.Compare(left=left, ops=[ast.Eq()], comparators=[ast.Constant(value="__main__")])):
            return block is statement.body and dotted_name(left) == "__name__"
        case ast.Try(body=body, finalbody=final):
            # A `try` around an import is how a program asks whether a package is there.
            has_import = any(isinstance(inner, ast.Import | ast.ImportFrom) for inner in body)
            return block is final or (block is body and not has_import)
    return isinstance(statement, ast.With | ast.AsyncWith | ast.For)


def _may_leave_block(statement: ast.stmt) -> bool:
    """Whether a statement is a guard clause, so that those after it may not run."""
    return isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Return | ast.Continue | ast.Break)


def _keeps_its_variables(loop: ast.For, scope: Scope) -> bool:
    """Whether a loop's body defines nothing, and leaves the loop's variables alone."""
    inner = list(statements_in(loop.body))
    if any(isinstance(statement, FunctionNode | ast.ClassDef) for statement in inner):
        return False
    names = [node.id for node in ast.walk(loop.target) if isinstance(node, ast.Name)]
    return not any(binding.statement in inner for name in names for binding in scope.bindings.get(name, ()))
