"""Tools that are written as classes, and toolkits that offer some of their methods."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from schemagen._util.text import name_words
from schemagen.frameworks import Framework, Option, Toolkit
from schemagen.frameworks._unnamed import BY_HAND, CUSTOM
from schemagen.source.discovery.attributes import NewInstance, base_constructor_call
from schemagen.source.discovery.known_names import class_name, known_name
from schemagen.source.discovery.literals import Literals
from schemagen.source.discovery.notes import Notes
from schemagen.source.discovery.values import Candidate, ValueFinder, functions_in
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Argument, Class, External, Function, Scope, Symbol, has_decorator
from schemagen.source.tools.registrations import Registration, ScopedExpr, constant_at, location_of, written_entries
from schemagen.source.values.evaluation import shown
from schemagen.syntax import FunctionNode, dotted_name, last_name

_TOOL_WORDS = {"tool", "tools", "toolkit", "spec"}


class Ancestry(NamedTuple):
    """A class, and what it derives from."""

    classes: list[Class]
    """The class itself and those of its bases that are not a framework's, in the order of search."""
    framework: Framework | None = None
    """The framework whose tool class or toolkit it derives from."""
    is_toolkit: bool = False


def ancestry_of(resolver: Resolver, cls: Class) -> Ancestry:
    """Follow a class's bases. An installed package is looked into only for a base that is named like a tool."""
    lineage = resolver.lineage(cls)
    ancestry = _ancestry_in(lineage)
    if ancestry.framework is None and any(_is_foreign_tool_class(base) for base in lineage):
        return _ancestry_in(resolver.lineage(cls, into_installed=True))
    return ancestry


class ToolClasses:
    """Recognises tool classes for one file's search."""

    def __init__(self, finder: ValueFinder, literals: Literals, notes: Notes) -> None:
        self._finder = finder
        self._resolver = finder.resolver
        self._literals = literals
        self._notes = notes

    def read(self, ancestry: Ancestry, *, is_conditional: bool) -> bool:
        """Note a class if it is a tool. False if it is of no kind that we know."""
        cls = ancestry.classes[0]
        if self._read_by_config(cls, is_conditional=is_conditional):
            return True
        if registration := self.registration_of(ancestry):
            self._notes.add_bases(ancestry.classes[1:])
            registration = replace(registration, is_conditional=is_conditional or registration.is_conditional)
            self._notes.add(registration, location_of(cls.node, cls.scope))
        elif ancestry.framework:
            self._note_if_filled_at_run_time(ancestry, ancestry.framework)
        return bool(registration or ancestry.framework) or _is_abstract(cls)

    def registration_of(self, ancestry: Ancestry) -> Registration | None:
        """The tool that a class is. None for one that is no tool, or only a base for tools."""
        if ancestry.is_toolkit or not ancestry.classes:
            return None
        cls = ancestry.classes[0]
        framework = ancestry.framework or BY_HAND
        instance = NewInstance(self._resolver, ancestry.classes)
        attributes = _attribute_names(framework)
        options = _options_of(instance, framework, attributes)
        run_methods = framework.tool_class.run_methods if framework.tool_class else ()
        run_method = next(filter(None, map(instance.method, run_methods)), None)
        if ancestry.framework is None and not self._is_written_by_hand(options):
            return None
        if run_method is None and not (Option.NAME in options and Option.SCHEMA in options):
            return None
        has_name = Option.NAME in options and self._finder.text_of(options[Option.NAME]) is not None
        is_unfinished = _is_abstract(cls) or (framework.tool_class is not None and run_method is None)
        return Registration(
            cls.node,
            cls.scope,
            framework,
            options,
            run_method=run_method,
            may_be_base=is_unfinished or not has_name,
            is_conditional=any(map(instance.may_differ, attributes)),
        )

    def model_as_tool(self, written: ScopedExpr, framework: Framework) -> Registration | None:
        """The tool that a pydantic model is, if this framework takes a model for a function."""
        symbol = self._resolver.identify(*written) if framework.lists_models else None
        if not isinstance(symbol, Class) or ancestry_of(self._resolver, symbol).framework:
            return None
        bases = [base.dotted for base in self._resolver.lineage(symbol) if isinstance(base, External)]
        if not any(base.startswith("pydantic.") for base in bases):
            return None
        options: dict[str, ScopedExpr] = {
            Option.NAME: constant_at(symbol.node.name, written),
            Option.DESCRIPTION: constant_at(ast.get_docstring(symbol.node) or "", written),
            Option.SCHEMA: written,
        }
        return Registration(symbol.node, symbol.scope, options=options)

    def _is_written_by_hand(self, options: dict[str, ScopedExpr]) -> bool:
        if not all(option in options for option in (Option.NAME, Option.DESCRIPTION, Option.SCHEMA)):
            return False
        has_name = bool(self._finder.text_of(options[Option.NAME]))
        return has_name and self._literals.is_written_schema(options[Option.SCHEMA])

    def _note_if_filled_at_run_time(self, ancestry: Ancestry, framework: Framework) -> None:
        """Report a subclass of a class such as LangChain's `Tool`, whose instances are each given a function."""
        cls = ancestry.classes[0]
        bases = filter(None, map(known_name, self._resolver.lineage(cls)))
        if _is_abstract(cls) or not any(base.ending_among(framework.functions) for base in bases):
            return
        self._notes.add_bases(ancestry.classes[1:])
        reason = f"the class {cls.node.name} is a tool, but what it defines is only given when an instance is made"
        self._notes.add_unread(ScopedExpr(cls.node.bases[0], cls.scope), "computed-instance", reason, cls)

    def _read_by_config(self, cls: Class, *, is_conditional: bool) -> bool:
        """Note the method of a class whose base the config names. False if it has no such base."""
        lineage = self._resolver.lineage(cls)
        for base, method_name in self._notes.base_classes:
            names = list(map(class_name, lineage))
            if base not in names:
                continue
            own = [each for each in lineage[: names.index(base)] if isinstance(each, Class)]
            instance = NewInstance(self._resolver, own)
            method = instance.method(method_name)
            if method and not _is_abstract(cls) and not cls.node.name.startswith("_"):
                options = _options_of(instance, CUSTOM, _attribute_names(BY_HAND) | {"args_schema": Option.SCHEMA})
                name = "_".join(name_words(cls.node.name)).removesuffix("_tool")
                options.setdefault(Option.NAME, constant_at(name, ScopedExpr(cls.node.bases[0], cls.scope)))
                registration = Registration(method.node, method.scope, CUSTOM, options, is_conditional=is_conditional)
                self._notes.add(registration, location_of(cls.node, cls.scope))
            return True
        return False


class _OfferedMethod(NamedTuple):
    """A method that a toolkit offers, and the name that it gives it."""

    method: Candidate
    name: ScopedExpr | None = None


class ToolkitReader:
    """Notes the tools of one toolkit class, those that its bases offer included."""

    def __init__(self, finder: ValueFinder, notes: Notes, ancestry: Ancestry) -> None:
        assert ancestry.framework
        assert ancestry.framework.toolkit
        self._finder = finder
        self._notes = notes
        self._framework = ancestry.framework
        self._toolkit: Toolkit = ancestry.framework.toolkit
        self._classes = ancestry.classes
        self._class = ancestry.classes[0]

    def read(self) -> None:
        by_name: dict[str, list[Registration]] = {}
        for registration in self._registrations():
            assert isinstance(registration.node, FunctionNode)
            written = registration.options.get(Option.NAME)
            name = self._finder.text_of(written) if written else None
            by_name.setdefault(name or registration.node.name, []).append(registration)
        for twins in by_name.values():
            # An async method under the name of a sync one is the same tool.
            chosen = next((twin for twin in twins if isinstance(twin.node, ast.FunctionDef)), twins[0])
            self._notes.add(chosen, location_of(self._class.node, self._class.scope))

    def _registrations(self) -> Iterator[Registration]:
        for entry in self._entries():
            options: dict[str, ScopedExpr] = {Option.NAME: entry.name} if entry.name else {}
            for found in functions_in(self._finder, entry.method):
                if isinstance(found, Registration):
                    yield replace(self._overridden(found), framework=self._framework, options=options, is_listing=True)
                else:
                    self._note_unread(found)
        if self._toolkit.names_attribute:
            yield from self._named_methods(self._toolkit.names_attribute)

    def _entries(self) -> Iterator[_OfferedMethod]:
        for cls in self._classes:
            for method in cls.body.statements:
                if isinstance(method, FunctionNode):
                    yield from self._entries_in(method, cls.body.child(method))

    def _entries_in(self, method: FunctionNode, body: Scope) -> Iterator[_OfferedMethod]:
        for statement in body.statements:
            call = getattr(statement, "value", None)
            if not isinstance(call, ast.Call):
                continue
            start = Candidate(call, body, is_conditional=statement not in method.body)
            keywords = written_entries(start.written)
            if base_constructor_call(statement):
                for keyword in self._toolkit.list_keywords:
                    if keyword in keywords:
                        yield from self._listed(start.at(keywords[keyword].node))
            elif dotted_name(call.func) == f"self.{self._toolkit.register_method}":
                given = [*(ScopedExpr(node, body) for node in call.args), *keywords.values()]
                for function in given[:1]:
                    name = next(iter(given[1:]), None)
                    yield from (_OfferedMethod(value, name) for value in self._finder.values(start.at(function.node)))

    def _listed(self, listing: Candidate) -> Iterator[_OfferedMethod]:
        for member in self._finder.members(listing):
            match member.node:
                case ast.Tuple(elts=[method, name]):
                    for value in self._finder.values(member.at(method)):
                        yield _OfferedMethod(value, ScopedExpr(name, member.scope))
                case _:
                    yield _OfferedMethod(member)

    def _named_methods(self, attribute: str) -> Iterator[Registration]:
        instance = NewInstance(self._finder.resolver, self._classes)
        listing = instance.attribute(attribute)
        if listing is None:
            return
        members = list(self._finder.members(Candidate(listing.node, listing.scope, instance.may_differ(attribute))))
        for use in instance.uses_on_self(attribute):
            members += self._finder.members(Candidate(use.node, use.scope, is_conditional=True))
        for member in members:
            if isinstance(member.node, ast.Tuple) and member.node.elts:  # The names of a sync and an async method.
                member = member.at(member.node.elts[0])
            method = instance.method(self._finder.text_of(member.written) or "")
            if method is None:
                self._note_unread(member)
                continue
            registration = Registration(method.node, method.scope, self._framework, is_listing=True)
            yield replace(registration, is_conditional=member.is_conditional)

    def _overridden(self, registration: Registration) -> Registration:
        """The method that this toolkit has under the name of one that a base lists."""
        assert isinstance(registration.node, FunctionNode)
        if not any(registration.scope is cls.body for cls in self._classes[1:]):
            return registration
        own = self._finder.resolver.member(self._class, registration.node.name)
        return replace(registration, node=own.node, scope=own.scope) if isinstance(own, Function) else registration

    def _note_unread(self, entry: Candidate) -> None:
        is_passed_in = isinstance(self._finder.resolver.identify(entry.node, entry.scope), Argument)
        if is_passed_in or entry.scope.module.path != self._class.scope.module.path:
            return  # It is noted where it is written.
        reason = f"a toolkit offers `{shown(entry.node)}`, which is only known at run time"
        self._notes.add_unread(entry.blamed or entry.written, "computed-member", reason, entry.node)


def _ancestry_in(lineage: Sequence[Symbol]) -> Ancestry:
    classes = []
    found = Ancestry([])
    for base in lineage:
        known = known_name(base)
        if known and known.framework.tool_class and known.ending_among(known.framework.tool_class.bases):
            found = Ancestry([], known.framework)
        elif known and known.framework.toolkit and known.ending_among(known.framework.toolkit.bases):
            found = Ancestry([], known.framework, is_toolkit=True)
        elif isinstance(base, Class):
            classes.append(base)
    is_frameworks_own = lineage[0] not in classes
    return Ancestry([]) if is_frameworks_own else found._replace(classes=classes)


def _is_foreign_tool_class(base: Symbol) -> bool:
    if not isinstance(base, External):
        return False
    return any(_TOOL_WORDS.intersection(name_words(part)) for part in base.dotted.split("."))


def _attribute_names(framework: Framework) -> dict[str, str]:
    """The option that each attribute of a framework's tool classes gives."""
    schemas = [keyword for keyword, option in framework.keywords.items() if option is Option.SCHEMA]
    return {"name": Option.NAME, "description": Option.DESCRIPTION, **dict.fromkeys(schemas, Option.SCHEMA)}


def _options_of(instance: NewInstance, framework: Framework, attributes: dict[str, str]) -> dict[str, ScopedExpr]:
    options: dict[str, ScopedExpr] = {}
    if framework.tool_class:
        options.update(zip(framework.tool_class.positional, instance.passed_up, strict=False))
    for attribute, option in attributes.items():
        if value := instance.attribute(attribute):
            options.setdefault(option, value)
    return options


def _is_abstract(cls: Class) -> bool:
    if any(last_name(base) == "ABC" for base in cls.node.bases):
        return True
    return any(isinstance(item, FunctionNode) and has_decorator(item, "abstractmethod") for item in cls.node.body)
