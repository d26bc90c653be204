"""Definitions that are written by hand: a dict in a provider's format, or the same parts as a call's keywords."""

import ast
from collections.abc import Mapping
from dataclasses import replace

from schemagen.frameworks import Framework, Option
from schemagen.frameworks._unnamed import BY_HAND
from schemagen.source.discovery.attributes import NewInstance
from schemagen.source.discovery.notes import Notes
from schemagen.source.discovery.values import Candidate, ValueFinder
from schemagen.source.scoping.scopes import Class, Definition, Instance
from schemagen.source.tools.registrations import SPREAD, Registration, ScopedExpr, location_of, written_entries
from schemagen.source.values.evaluation import shown
from schemagen.syntax import dotted_name

_ENVELOPE_KEYS = ("function", "toolSpec")
_SCHEMA_METHODS = ("model_json_schema", "schema", "json_schema")
_PARTS = (Option.NAME, Option.DESCRIPTION, Option.SCHEMA)


class Literals:
    """Recognises definitions that are written by hand, for one file's search."""

    def __init__(self, finder: ValueFinder, notes: Notes) -> None:
        self._finder = finder
        self._notes = notes

    def read(self, found: Candidate, statement_line: int, *, key: ScopedExpr | None = None) -> bool:
        """Note a dict or a call if it is a definition, and say whether it is. `key` is its key in another dict."""
        options = self._parts_of(found.written, key)
        if options is None:
            return False
        if key is None and (row := self._unnamed_row_behind(found, options)):
            return self.read(row, statement_line, key=options[Option.NAME])
        if isinstance(found.node, ast.Dict) and key is None:
            options[Option.DEFINITION] = found.written
        self._add(found, BY_HAND, options, statement_line)
        return True

    def read_call(
        self, found: Candidate, framework: Framework, options: Mapping[str, ScopedExpr], statement_line: int
    ) -> None:
        """Note a call of a framework's class that is given a definition and no function, such as MCP's `Tool(...)`."""
        if any(self._comes_from_definition(value) for value in options.values()):
            return  # That is noted where it is written.
        options = self._without_self(options)
        has_name = Option.NAME in options and self._finder.text_of(options[Option.NAME]) is not None
        if has_name or (Option.SCHEMA in options and self.is_written_schema(options[Option.SCHEMA])):
            self._add(found, framework, options, statement_line)
        elif Option.NAME in options or SPREAD in options:
            reason = f"`{shown(found.node)}` makes a tool whose name and schema are only known at run time"
            self._notes.add_unread(found.written, "computed-definition", reason)

    def is_written_schema(self, written: ScopedExpr) -> bool:
        """Whether an expression is an object's schema as a dict, or asks a class of the project for its schema."""
        for value in self._finder.values(Candidate(written.node, written.scope)):
            match value.node:
                case ast.Dict():
                    entries = written_entries(value.written)
                    if "json" in entries and self.is_written_schema(entries["json"]):
                        return True
                    if _text_at(entries, "type").lower() == "object":
                        return "properties" not in entries or self._is_dict(entries["properties"])
                    if "properties" in entries and "type" not in entries:
                        return "required" in entries and self._is_dict(entries["properties"])
                case ast.Call(func=ast.Attribute(value=model, attr=method)) if method in _SCHEMA_METHODS:
                    return isinstance(self._finder.resolver.identify(model, value.scope), Definition)
        return False

    def is_definition(self, written: ScopedExpr) -> bool:
        """Whether an expression stands for a definition that is noted where it is written."""
        values = self._finder.values(Candidate(written.node, written.scope))
        return any(self._parts_of(value.written, key=None) is not None for value in values)

    def _add(self, found: Candidate, framework: Framework, options: Mapping[str, ScopedExpr], line: int) -> None:
        registration = Registration(found.node, found.scope, framework, options, statement_line=line)
        registration = replace(registration, is_conditional=found.is_conditional, variables=found.variables)
        self._notes.add(registration, location_of(found.node, found.scope))

    def _parts_of(self, written: ScopedExpr, key: ScopedExpr | None) -> dict[str, ScopedExpr] | None:
        """The name, description and schema of a dict or a call that is a definition."""
        entries = written_entries(written)
        is_function = _text_at(entries, "type") == "function"
        for envelope in _ENVELOPE_KEYS:
            if envelope in entries and isinstance(entries[envelope].node, ast.Dict):
                entries = written_entries(entries[envelope])
        options = {BY_HAND.option_for(name): value for name, value in entries.items()}
        if key and Option.DESCRIPTION in options:
            options.setdefault(Option.NAME, key)
        if Option.NAME not in options or not (is_function or Option.SCHEMA in options):
            return None
        if "schema" in entries and Option.DESCRIPTION not in options:  # It is the format of a reply.
            return None
        options = self._without_self({name: options[name] for name in (*_PARTS, "annotations") if name in options})
        if Option.SCHEMA in options and self.is_written_schema(options[Option.SCHEMA]):
            return options if self._is_own_definition(options) else None
        # Without a schema to go by, it takes a description and a key that only a tool has.
        has_telling_key = is_function or any("schema" in name.lower() for name in entries if name in BY_HAND.keywords)
        is_tool = has_telling_key and Option.DESCRIPTION in options and self._finder.text_of(options[Option.NAME])
        return options if is_tool else None

    def _unnamed_row_behind(self, found: Candidate, options: Mapping[str, ScopedExpr]) -> Candidate | None:
        """The row of a table from which a definition takes its text and its schema, as in `row["description"]`."""
        parts = [options[name].node for name in (Option.DESCRIPTION, Option.SCHEMA) if name in options]
        match parts:
            case [ast.Subscript(ast.Name() as variable), ast.Subscript(ast.Name(id=other))] if variable.id == other:
                rows = list(self._finder.values(found.at(variable)))
            case _:
                return None
        if len(rows) != 1 or self.is_definition(rows[0].written):
            return None
        return rows[0] if self._parts_of(rows[0].written, key=options[Option.NAME]) else None

    def _is_own_definition(self, options: Mapping[str, ScopedExpr]) -> bool:
        """False in code that converts any tool, whose schema is only a default or an empty frame."""
        if self._finder.text_of(options[Option.NAME]):
            return True
        schema = options[Option.SCHEMA]
        properties = written_entries(schema).get("properties")
        return properties is not None and bool(written_entries(properties))

    def _is_dict(self, written: ScopedExpr) -> bool:
        values = self._finder.values(Candidate(written.node, written.scope))
        return any(isinstance(value.node, ast.Dict | ast.DictComp | ast.BinOp | ast.Call) for value in values)

    def _comes_from_definition(self, written: ScopedExpr) -> bool:
        """Whether an expression such as `each["name"]` is, or is a part of, a definition that is written elsewhere."""
        node = written.node
        while isinstance(node, ast.Subscript | ast.Attribute | ast.Call):
            node = node.func if isinstance(node, ast.Call) else node.value
        return isinstance(node, ast.Name) and self.is_definition(ScopedExpr(node, written.scope))

    def _without_self(self, options: Mapping[str, ScopedExpr]) -> dict[str, ScopedExpr]:
        """The options, with what a new instance has in place of each `self.attribute`."""
        resolver = self._finder.resolver
        replaced = dict(options)
        for name, (node, scope) in options.items():
            if not isinstance(node, ast.Attribute) or dotted_name(node.value) not in ("self", "cls"):
                continue
            owner = resolver.identify(node.value, scope)
            if isinstance(owner, Instance):
                classes = [cls for cls in resolver.lineage(owner.of) if isinstance(cls, Class)]
                instance = NewInstance(resolver, classes)
                if not instance.may_differ(node.attr):
                    replaced[name] = instance.attribute(node.attr) or options[name]
        return replaced


def _text_at(entries: Mapping[str, ScopedExpr], key: str) -> str:
    """The text that is written under a key, or else an empty one."""
    if key in entries and isinstance(node := entries[key].node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return ""
