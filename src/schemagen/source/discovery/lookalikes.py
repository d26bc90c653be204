"""What looks like a tool of a framework that we do not know. It is reported, so that none is passed over in silence."""

import ast
import re

from schemagen._util.text import name_words
from schemagen.source.discovery.known_names import class_name, framework_of, known_name
from schemagen.source.discovery.notes import Notes
from schemagen.source.discovery.values import Candidate, ValueFinder
from schemagen.source.layout import import_root
from schemagen.source.scoping.scopes import Argument, Class, Definition, External, Function, Symbol
from schemagen.source.tools.registrations import ScopedExpr, written_entries
from schemagen.source.values.evaluation import shown
from schemagen.syntax import FunctionNode, dotted_name, last_name, uncalled, unsubscripted

ACTION_WORDS = ("action", "activity", "ability", "capability", "function", "llm", "skill")
"""What other frameworks call a tool. Such a decorator counts if it is given a description."""
SERVER_MAKERS = ("from_openapi", "from_fastapi", "FastApiMCP")
TRANSFORMS = ("add_transform", "add_tool_transformation")
_WORDS_OF_HOOKS = frozenset(
    "after before call handle log on require requires trace traced track tracked validate with wrap".split()
)
"""A name such as `call_tool` or `log_tool` is about tools, and makes none."""
_TOOL_MAKER = re.compile(
    r"(?:.* )?tool(?: (?:base|def|definition|fn|func|function|handler|schema|spec))?"
    r"|.*\btool(?:s|kit|box)?\b.* (?:add|from function|register)"
)
_MAKES_BY_CALL = re.compile(r"_*(?:[A-Z]|add|as_|build|create|define|from_|\w*function_|make|new|register|to_|tool)")
"""Any other function, such as `secure_tool`, most likely wraps one."""
_TOOL_BASE = re.compile(r"(?:.* )?(?:toolkit|toolset|tool(?: (?:base|definition|handler|interface|spec))?)")
_SPEAKS_OF_MODELS = re.compile(r"basetool|schema|llm|mcp|agent|openai|anthropic", re.IGNORECASE)
_RUN_METHOD = re.compile(r"_*a?(?:apply|call|execute|forward|handle|invoke|run)(?:_async|_tool)?_*")
_MAKES_A_TOOL = re.compile(rf"name|{_RUN_METHOD.pattern}")
_MODEL_KEYWORDS = {"model", "llm", "messages", "instructions", "instruction", "system_prompt"}
_AGENT_NAME = re.compile(r"agent|assistant|react|llm|chat|mcp|server|tool", re.IGNORECASE)


class Lookalikes:
    """Reports them for one file's search."""

    def __init__(self, finder: ValueFinder, notes: Notes) -> None:
        self._finder = finder
        self._resolver = finder.resolver
        self._notes = notes

    def read_decorator(self, found: Candidate, decorated: Definition) -> None:
        """Report a function or class under a decorator that is named like one that makes tools."""
        decorator = uncalled(found.node)
        words = name_words(last_name(decorator))
        is_action = bool(words) and words[-1] in ACTION_WORDS and _gives_description(found.written)
        is_django = "django" in getattr(self._resolver.identify(decorator, found.scope), "dotted", "")
        if is_tool_maker(decorator) or (is_action and not is_django):
            name = dotted_name(decorator)
            reason = f"{decorated.node.name} looks like a tool, but the decorator {name} is not known"
            remedy = _advice_on_decorator(name) if isinstance(decorated, Function) else ""
            self._notes.add_unread(found.written, f"decorator:{name}", reason, decorated, remedy)

    def read_call(self, found: Candidate) -> None:
        """Report the functions that a call is given as tools, or the tools that it makes of something else."""
        call = found.node
        assert isinstance(call, ast.Call)
        keywords = written_entries(found.written)
        callee = unsubscripted(call.func)
        renames = last_name(callee) in TRANSFORMS or (last_name(callee) == "mount" and "tool_names" in keywords)
        owner = ScopedExpr(getattr(callee, "value", callee), found.scope)
        if last_name(callee) in SERVER_MAKERS or (renames and framework_of(self._resolver, owner)):
            reason = f"`{shown(call)}` makes tools that are only known at run time"
            self._notes.add_unread(found.written, "computed-definition", reason)
        lists = [keywords[name].node for name in ("tools", "functions") if name in keywords]
        if lists and (_AGENT_NAME.search(shown(callee)) or not _MODEL_KEYWORDS.isdisjoint(keywords)):
            self._read_given([member for node in lists for member in self._finder.members(found.at(node))], callee)
        maker = uncalled(callee)
        if not (is_tool_maker(maker) and _MAKES_BY_CALL.match(last_name(maker))):
            return
        arguments = [*call.args[:1], *(value.node for value in keywords.values())]
        values = [value for node in arguments for value in self._finder.values(found.at(node))]
        named = keywords.get("name") or keywords.get("tool_name")
        if last_name(maker) == "create_retriever_tool" and len(call.args) > 1:
            named = ScopedExpr(call.args[1], found.scope)
        if named and (name := self._finder.text_of(named)) and _gives_description(found.written):
            reason = f'"{name}" looks like a tool, but how `{shown(callee)}` makes a definition is not known'
            self._notes.add_unread(found.written, f"callee:{shown(callee)}", reason, named.node)
        elif last_name(maker) == "FunctionTool" and values and not any(map(self._is_function, values)):
            reason = f"`{shown(call)}` makes a tool whose function is only known at run time"
            self._notes.add_unread(found.written, "computed-definition", reason)
        else:
            self._read_given(values, maker, _advice_on_decorator(shown(maker)))

    def read_class(self, cls: Class, *, has_noted_parts: bool) -> None:
        """Report a class that derives from some other kind of tool, unless something in its body says more."""
        lineage = self._resolver.lineage(cls)
        if not all(map(class_name, lineage)):  # A base that cannot be followed is judged by how it is written.
            lineage = [*lineage, *(External(dotted_name(unsubscripted(base))) for base in cls.node.bases)]
        bases = [base for base in lineage[1:] if _is_tool_base(base)]
        if not bases:
            return
        root = bases[-1]
        own = [each for each in lineage[: lineage.index(root)] if isinstance(each, Class)]
        method = _run_method(own)
        if not self._is_for_models(root, cls, method):
            return
        self._notes.add_bases(each for each in own[1:] if not any(map(_MAKES_A_TOOL.fullmatch, each.body.bindings)))
        if has_noted_parts:
            return
        name = self._dotted(root)
        reason = f"the class {cls.node.name} looks like a tool, but how {name} makes a definition is not known"
        remedy = ""
        if method and not known_name(root):
            setting = f'base-classes = ["{name}.{method.name}"]'
            remedy = f"If the signature of {method.name} gives the parameters, add {setting} to [tool.schemagen]."
        written = [base for base in cls.node.bases if "tool" in name_words(last_name(unsubscripted(base)))]
        place = ScopedExpr((written or cls.node.bases)[0], cls.scope)
        self._notes.add_unread(place, f"base:{name}", reason, cls, remedy)

    def _read_given(self, values: list[Candidate], callee: ast.expr, remedy: str = "") -> None:
        name = shown(callee)
        for value in values:
            symbol = self._resolver.identify(value.node, value.scope)
            if isinstance(symbol, Function):
                reason = f"{symbol.node.name} is given to `{name}` as a tool, but how that reads it is not known"
                self._notes.add_unread(value.written, f"callee:{name}", reason, symbol, remedy)

    def _is_function(self, value: Candidate) -> bool:
        """Whether it is a function of the project, or one that a caller passes and so answers for."""
        return isinstance(self._resolver.identify(*value.written), Function | Argument)

    def _is_for_models(self, base: Symbol, cls: Class, method: FunctionNode | None) -> bool:
        """Whether a class is a model's tool, and not that of a drawing program or a workshop."""
        if known_name(base):  # A framework's other classes only hold or wrap tools, unless they run one.
            return method is not None and _RUN_METHOD.fullmatch(method.name) is not None
        if method and (ast.get_docstring(method) or isinstance(base, External)):
            return True
        lines = cls.scope.module.lines
        if isinstance(base, Class):
            lines = base.scope.module.lines[base.node.lineno - 1 : base.node.end_lineno]
        has_parts = any(isinstance(part, FunctionNode | ast.Subscript) for part in (*cls.node.body, *cls.node.bases))
        is_filled = bool(method or has_parts or "description" in cls.body.bindings)
        return is_filled and any(map(_SPEAKS_OF_MODELS.search, lines))

    def _dotted(self, base: Symbol) -> str:
        if not isinstance(base, Class):
            return base.dotted if isinstance(base, External) else ""
        path = base.scope.module.path
        parts = path.relative_to(import_root(path, self._resolver.index.kind)).with_suffix("").parts
        return ".".join([*(part for part in parts if part != "__init__"), base.node.name])


def is_tool_maker(callee: ast.expr) -> bool:
    """Whether a decorator, function or class is named like one that makes a tool."""
    words = name_words(last_name(callee))
    is_hook = not _WORDS_OF_HOOKS.isdisjoint(words)
    return not is_hook and _TOOL_MAKER.fullmatch(" ".join(name_words(dotted_name(callee)))) is not None


def _is_tool_base(base: Symbol) -> bool:
    words = name_words(class_name(base))
    is_in_doubt = isinstance(base, External) and base.doubt is not None
    return _TOOL_BASE.fullmatch(" ".join(words)) is not None or (is_in_doubt and "tool" in words)


def _advice_on_decorator(name: str) -> str:
    return f'If it makes a tool of a function\'s signature, add decorators = ["{name}"] to [tool.schemagen].'


def _gives_description(call: ScopedExpr) -> bool:
    """Whether a call is given a description: by that name, in a dict, or as a sentence."""
    arguments = [ScopedExpr(node, call.scope) for node in getattr(call.node, "args", ())]
    entries = written_entries(call)
    names = {*entries, *(name for value in (*arguments, *entries.values()) for name in written_entries(value))}
    has_sentence = any(isinstance(node, ast.Constant) and " " in str(node.value) for node, _ in arguments)
    return has_sentence or not names.isdisjoint(("description", "desc", "tool_description"))


def _run_method(classes: list[Class]) -> FunctionNode | None:
    """The method that most likely runs a tool: one with such a name, else the only public one."""
    methods = [item for cls in classes for item in cls.node.body if isinstance(item, FunctionNode)]
    public = [method for method in methods if not (method.name.startswith("_") or method.decorator_list)]
    named = [method for method in methods if _RUN_METHOD.fullmatch(method.name)]
    return next(iter(named or (public if len(public) == 1 else [])), None)
