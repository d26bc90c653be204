"""What only a tool's registration and its body can tell, for the rules."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import is_dataclass
from itertools import islice
from typing import Any, NamedTuple

from schemagen._util.text import identifiers, merge_texts, to_json
from schemagen.annotations.class_docs import READS_DOCSTRINGS, documented_attributes
from schemagen.annotations.fields import texts_within
from schemagen.annotations.forms import is_field_info, is_typed_dict
from schemagen.annotations.members import members_of
from schemagen.annotations.names import Unknown
from schemagen.credentials.text import mask_text
from schemagen.frameworks import Framework
from schemagen.frameworks._delivery import SENDS_NOTHING
from schemagen.frameworks._unnamed import BY_HAND, CUSTOM, UNKNOWN_SERVER
from schemagen.frameworks.own import FRAMEWORK as SCHEMAGEN
from schemagen.lint.claims.bounds import unenforced_range
from schemagen.lint.claims.value_lists import unenforced_values
from schemagen.lint.parameter import ToolParameter
from schemagen.model import Origin, ToolSpec
from schemagen.readers.declaration import DeclaredParameter, Reading
from schemagen.readers.injection import has_own_marker, is_hidden_by_framework
from schemagen.readers.live_source import has_formatted_docstring
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Assignment, Class, Definition, External, Function, Scope, has_decorator
from schemagen.source.tools.handling import handling_of, refused_defaults
from schemagen.source.tools.options import Settings
from schemagen.source.tools.registrations import ADAPTED, Registration
from schemagen.source.tools.text_places import text_places
from schemagen.syntax import FunctionNode, dotted_name, last_name, parameter_nodes, string_statement, uncalled

_READS_ANY_NAME = frozenset({"locals", "vars", "eval", "exec", "currentframe", "_getframe"})
_ESCAPE = r"\\(?:[abfnrtv]|[0-3][0-7]{0,2}|.)"
_OPEN_PATH = r"(?:\b[A-Za-z]:|%|(?<![\w.])[.~]\.?|\\\\[\w.-]+)(?:\\+[\w .-]*)*$"
MAX_TYPE_PARTS = 500


def origin_of_registration(
    reading: Reading,
    registration: Registration,
    settings: Settings,
    parameters: Sequence[DeclaredParameter],
    resolver: Resolver,
) -> Origin:
    """A spec's origin, with all that its registration tells. `parameters` are those of its function's signature."""
    spec = reading.brief_spec
    origin = origin_with_body(spec, registration, resolver)._replace(
        groups=registration.holders | {_group_of(registration)},
        is_conditional=registration.is_conditional,
        unread_hints=settings.unread_hints,
        text_places=text_places(spec, registration, settings, resolver),
    )
    framework = registration.framework
    if framework in (SCHEMAGEN, BY_HAND) or ADAPTED in registration.options:
        return origin

    origin = origin._replace(
        framework=framework.name,
        serves_mcp=framework.serves_mcp,
        adapter=framework.adapter,
        takes_other_keywords=settings.takes_other_keywords,
        may_cut_docstrings=settings.delivery is not None or framework in (UNKNOWN_SERVER, CUSTOM),
    )
    if settings.delivery and spec.options.description is None:
        dropped = settings.delivery.dropped_lines(spec.docstring.lines)
        origin = origin._replace(dropped_lines=frozenset(dropped), cuts_docstrings=True)
    if framework is CUSTOM:  # It may well pass the function to a `Toolset`.
        return origin
    parses_docstring = settings.delivery not in (None, SENDS_NOTHING)
    reads_entries = framework is UNKNOWN_SERVER or (framework.reads_entries and parses_docstring)
    exposed = tuple(parameter.name for parameter in parameters if _is_exposed(parameter, settings))
    origin = origin._replace(unsent_options=settings.unsent_options, reads_entries=reads_entries)
    shown = reading.fields if settings.schema else [each for each in parameters if not (each.injected or each.bound)]
    return _with_unsent_texts(origin._replace(exposed_injected=exposed), shown, spec, framework)


def origin_with_body(spec: ToolSpec, registration: Registration, resolver: Resolver) -> Origin:
    """A spec's origin, with what the source of its function tells."""
    parameters = [ToolParameter(spec, parameter) for parameter in spec.parameters]
    limited = [each.name for each in parameters if unenforced_range(each) or unenforced_values(each) is not None]
    handling = {name: handling_of(name, registration, resolver, tool_name=spec.name) for name in limited}
    origin = spec.origin._replace(handling=handling)
    function = registration.function
    if function:
        kinds = frozenset(kind for value in function.body.returned for kind in _kinds_of(value))
        result = _result_classes(function, resolver)
        is_ours_to_run = registration.framework is SCHEMAGEN
        origin = origin._replace(
            returned_kinds=kinds,
            result_names=result.names,
            result_has_samples=result.has_samples,
            returns_pydantic_1=origin.returns_pydantic_1 or (result.has_pydantic_1 and is_ours_to_run),
            unused_names=_unused_names(spec, function, resolver),
            refused_defaults=refused_defaults(spec, function, resolver),
        )
    if isinstance(registration.node, FunctionNode):
        origin = origin._replace(
            has_formatted_docstring=has_formatted_docstring(registration.node),
            stray_escapes=dict(_stray_escapes(registration.node, registration.scope.module.lines)),
        )
    return origin


def _group_of(registration: Registration) -> str:
    """A name for the tools that are surely defined together with this one."""
    file = str(registration.scope.module.path)
    if registration.statement_line:
        return f"{file}:{registration.statement_line}"
    if registration.is_in_branch or isinstance(registration.node, ast.ClassDef):
        return f"{file}:{registration.node.lineno}"
    if registration.scope.parent:  # The tools of one class, or of one factory.
        return f"{file}:{'.'.join(registration.scope.names)}"
    return file


def _is_exposed(parameter: DeclaredParameter, settings: Settings) -> bool:
    """Whether only `Injected` hides a parameter, of which a framework knows nothing."""
    if settings.schema or parameter.name in settings.hidden or not has_own_marker(parameter.annotation):
        return False
    return parameter.injected and not is_hidden_by_framework(parameter.annotation, parameter.default, extra_types=())


def _kinds_of(node: ast.expr) -> list[str]:
    """Whether a returned literal is "text" or a "structure"."""
    match node:
        case ast.Constant(value=str()) | ast.JoinedStr() | ast.BinOp(left=ast.Constant(value=str())):
            return ["text"]
        case ast.Dict() | ast.List() | ast.DictComp() | ast.ListComp() | ast.Call(func=ast.Name(id="dict" | "list")):
            return ["structure"]
        case ast.IfExp(body=body, orelse=orelse):
            return _kinds_of(body) + _kinds_of(orelse)
    return []


def _unused_names(spec: ToolSpec, function: Function, resolver: Resolver) -> frozenset[str]:
    """The model's parameters that a function never reads, and that none of its decorators may read for it."""
    node = function.node
    unread = {parameter.name for parameter in spec.parameters} & {each.arg for each in parameter_nodes(node)}
    pending: list[Any] = [node.body]
    for part in pending:  # `ast.walk` takes three times as long.
        if not unread:
            return frozenset()
        if type(part) is list:
            pending += part
        elif type(part) is ast.Name:
            if type(part.ctx) is not ast.Store:
                unread -= unread if part.id in _READS_ANY_NAME else {part.id}
        elif type(part) is ast.Attribute and part.attr in _READS_ANY_NAME:
            return frozenset()
        elif type(part) is not ast.Constant and isinstance(part, ast.AST):
            if type(part) is ast.AugAssign:
                unread.discard(last_name(part.target))
            pending += map(vars(part).get, part._fields)
    if not unread or all(map(_is_stub, node.body)) or has_decorator(node, "abstractmethod"):
        return frozenset()
    for decorator in node.decorator_list:
        symbol = resolver.identify(uncalled(decorator), function.scope)
        written = ast.unparse(symbol.node) if unread and isinstance(symbol, Definition) else ""
        arguments = [each for each in ast.walk(decorator) if isinstance(each, ast.Constant)]
        unread -= {*re.findall(r"\w+", written), *(each.value for each in arguments)}
    return frozenset(unread)


def _is_stub(statement: ast.stmt) -> bool:
    """Whether a statement only holds a place: it raises, or has nothing but literals."""
    parts = (ast.Name, ast.Call)
    return isinstance(statement, ast.Raise) or not any(isinstance(part, parts) for part in ast.walk(statement))


def _stray_escapes(node: FunctionNode, lines: Sequence[str]) -> Iterator[tuple[str, int]]:
    """The word and the line of each backslash in a docstring that Python made a control character, surely unmeant.

    One that stands alone is a marker, as FastAPI's form feed is. A line break or a tab is meant, except in a path.
    """
    opening = node.body[0]
    is_raw = lines[opening.lineno - 1].encode()[opening.col_offset :].startswith((b"r", b"R"))
    if is_raw or string_statement(opening) is None:
        return
    for number, line in enumerate(lines[opening.lineno - 1 : opening.end_lineno], opening.lineno):
        for escape in re.finditer(_ESCAPE, line) if "\\" in line else ():
            before, after = line[: escape.start()], line[escape.end() :]
            is_marker = not after.strip("\"' \r\n") or not (before.strip("\"' ") or after[:1].strip())
            is_odd = escape[0][1] in "abfv0123" and not (is_marker and escape[0][1] in "bf")
            if is_odd or (escape[0][1] in "nrt" and after[:1].isalnum() and re.search(_OPEN_PATH, before[-200:])):
                yield re.split(r"""[\s"'`]""", before)[-1] + escape[0] + re.split(r"""[\s"'`]""", after)[0], number
                break


class _ResultClasses(NamedTuple):
    """What the project's classes in a return type have, at any depth."""

    names: frozenset[str]
    """Their fields and enum values."""
    has_samples: bool
    has_pydantic_1: bool


def _result_classes(function: Function, resolver: Resolver) -> _ResultClasses:
    names: set[str] = set()
    has_samples = has_pydantic_1 = False
    seen: set[Assignment | Class] = set()
    pending: list[tuple[ast.AST, Scope]] = [(function.node.returns, function.scope)] if function.node.returns else []
    while pending:
        node, scope = pending.pop()
        symbol = resolver.identify(node, scope) if isinstance(node, ast.Name | ast.Attribute) else None
        if isinstance(node, ast.keyword | ast.Dict):  # Its text may be a credential, which must not be stored.
            has_samples |= _gives_samples(node)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):  # A `Literal`'s value, or a type.
            names.add(mask_text(node.value))
            pending += [
                (ast.copy_location(ast.Name(name, ast.Load()), node), scope) for name in identifiers(node.value)
            ]
        elif isinstance(symbol, External):
            has_pydantic_1 |= symbol.dotted.startswith("pydantic.v1.") and symbol.dotted.endswith("Model")
        elif isinstance(symbol, Assignment) and symbol not in seen:
            seen.add(symbol)
            pending.append((symbol.value, symbol.scope))
        elif isinstance(symbol, Class) and symbol not in seen:
            seen.add(symbol)
            fields = [each for each in symbol.node.body if isinstance(each, ast.AnnAssign)]
            members = [each.value for each in symbol.node.body if isinstance(each, ast.Assign)]
            options = [each for field in fields if isinstance(field.value, ast.Call) for each in field.value.keywords]
            names.update(dotted_name(field.target) for field in fields)
            parts = [*symbol.node.bases, *members, *options, *(field.annotation for field in fields)]
            pending += [(part, symbol.scope) for part in parts]
        else:
            pending += [(part, scope) for part in ast.iter_child_nodes(node)]
    return _ResultClasses(frozenset(names), has_samples, has_pydantic_1)


def _gives_samples(node: ast.keyword | ast.Dict) -> bool:
    return isinstance(node, ast.Dict) or node.arg in ("example", "examples", "json_schema_extra", "metadata")


def _with_unsent_texts(origin: Origin, parameters: Sequence[Any], spec: ToolSpec, framework: Framework) -> Origin:
    """The origin, with the text in each parameter's type that we put into its schema, and the framework does not."""
    by_name: dict[str, frozenset[str]] = {}
    texts_of = {each.name: dict(_unsent(each.annotation, framework)) for each in parameters}
    for parameter in [each for each in parameters if texts_of[each.name]]:
        name, texts = parameter.name, texts_of[parameter.name]
        holders = (parameter.default, *getattr(parameter.annotation, "__metadata__", ()))
        said = [each.description for each in holders if is_field_info(each) and each.description]
        said += [entry.text for entry in spec.docstring.entries if entry.name == name]
        alone = [text for text in texts if not any(merge_texts([text, other]) in (text, other) for other in said)]
        schema = to_json(spec.input_schema) if alone else ""  # A text that it lacks was masked, and must not be stored.
        if shown := frozenset(text for text in alone if to_json(text)[1:-1] in schema):
            by_name[name] = shown
    documented = tuple(name for name, texts in texts_of.items() if any(texts.values()))
    return origin._replace(unsent_class_docs=documented, unsent_texts=by_name)


def _unsent(annotation: Any, framework: Framework) -> Iterator[tuple[str, bool]]:
    """Each text, and whether it is the docstring of a member or a field that has no other."""
    read = () if framework.drops_annotated_text else getattr(annotation, "__metadata__", ())
    for value, field, _, is_metadata in islice(members_of(annotation), MAX_TYPE_PARTS):
        if is_metadata and (field or not (isinstance(value, str) and value in read)):
            yield from ((text, False) for text in texts_within(None, [value]))
        elif isinstance(value, type) and not isinstance(value, Unknown):
            yield from _unsent_docstrings(value, framework)


def _unsent_docstrings(cls: type, framework: Framework) -> Iterator[tuple[str, bool]]:
    if framework.reads_field_docstrings and (is_dataclass(cls) or is_typed_dict(cls)):
        return
    config, fields = getattr(cls, "model_config", {}), getattr(cls, "model_fields", {})
    is_read = config.get("use_attribute_docstrings") or config.get(READS_DOCSTRINGS)
    for name, text in documented_attributes(cls):
        sent = getattr(fields.get(name), "description", None) or (text if is_read else None)
        if text != sent:
            yield text, sent is None
