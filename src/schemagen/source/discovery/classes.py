"""Tools that are written as classes."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from schemagen._util.text import name_words
from schemagen.frameworks import Framework, Option
from schemagen.frameworks._unnamed import BY_HAND, CUSTOM
from schemagen.source.discovery.attributes import NewInstance
from schemagen.source.discovery.known_names import class_name, known_name
from schemagen.source.discovery.literals import Literals
from schemagen.source.discovery.notes import Notes
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Class, External, Function, Symbol, has_decorator
from schemagen.source.tools.records import constant_at
from schemagen.source.tools.registrations import Registration, ScopedExpr, location_of
from schemagen.syntax import FunctionNode, last_name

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

    def __init__(self, resolver: Resolver, literals: Literals, notes: Notes) -> None:
        self._resolver = resolver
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
        run_method = next(_run_methods(instance, framework), None)
        if ancestry.framework is None and not self._is_written_by_hand(options):
            return None
        if run_method is None and not (Option.NAME in options and Option.SCHEMA in options):
            return None
        has_name = Option.NAME in options and self._notes.text_of(options[Option.NAME]) is not None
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
        return bool(self._notes.text_of(options[Option.NAME])) and self._literals.is_written_schema(
            options[Option.SCHEMA]
        )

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
            instance = NewInstance(
                self._resolver, [own for own in lineage[: names.index(base)] if isinstance(own, Class)]
            )
            method = instance.method(method_name)
            if method and not _is_abstract(cls) and not cls.node.name.startswith("_"):
                options = _options_of(instance, CUSTOM, _attribute_names(BY_HAND) | {"args_schema": Option.SCHEMA})
                name = "_".join(name_words(cls.node.name)).removesuffix("_tool")
                options.setdefault(Option.NAME, constant_at(name, ScopedExpr(cls.node.bases[0], cls.scope)))
                registration = Registration(method.node, method.scope, CUSTOM, options, is_conditional=is_conditional)
                self._notes.add(registration, location_of(cls.node, cls.scope))
            return True
        return False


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
    if lineage[0] not in classes:  # It is the framework's own base.
        return Ancestry([])
    return found._replace(classes=classes)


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
        options.update(zip(framework.tool_class.positional, instance.base_arguments.positional, strict=False))
    for attribute, option in attributes.items():
        if value := instance.attribute(attribute):
            options.setdefault(option, value)
    return options


def _run_methods(instance: NewInstance, framework: Framework) -> Iterator[Function]:
    if framework.tool_class:
        yield from filter(None, map(instance.method, framework.tool_class.run_methods))


def _is_abstract(cls: Class) -> bool:
    if any(last_name(base) == "ABC" for base in cls.node.bases):
        return True
    return any(isinstance(item, FunctionNode) and has_decorator(item, "abstractmethod") for item in cls.node.body)
