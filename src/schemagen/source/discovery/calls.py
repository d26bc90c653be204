"""What one call or one decorator says about tools."""

import ast
from collections.abc import Collection
from dataclasses import replace

from schemagen.frameworks import Option, all_frameworks
from schemagen.frameworks._unnamed import CUSTOM
from schemagen.frameworks.own import FRAMEWORK as SCHEMAGEN
from schemagen.source.discovery.classes import ToolClasses
from schemagen.source.discovery.known_names import class_name, read_mount, server_of, servers_passed
from schemagen.source.discovery.listings import DerivedSets, Listings
from schemagen.source.discovery.literals import Literals
from schemagen.source.discovery.lookalikes import Lookalikes, is_tool_maker
from schemagen.source.discovery.notes import Notes
from schemagen.source.discovery.project_decorators import ProjectDecorators
from schemagen.source.discovery.registrars import FoundRegistrar, RegistrarFinder
from schemagen.source.discovery.values import Candidate, ValueFinder, functions_at, functions_in
from schemagen.source.scoping.scopes import Class, Definition, Function
from schemagen.source.summary import Handover, Removal
from schemagen.source.tools.registrations import ADAPTED, SPREAD, Registration, ScopedExpr, location_of, written_entries
from schemagen.source.values.evaluation import shown
from schemagen.syntax import FunctionNode, dotted_name, uncalled

_MOUNT_METHODS = frozenset(method for framework in all_frameworks() for method in framework.mount_methods)
_REMOVE_METHODS = frozenset(method for framework in all_frameworks() for method in framework.remove_methods)


class CallReader:
    """Hands each call and decorator to the module that knows its style."""

    def __init__(self, finder: ValueFinder, notes: Notes, decorators: Collection[str]) -> None:
        self._finder = finder
        self._resolver = finder.resolver
        self._notes = notes
        self.registrars = RegistrarFinder(finder.resolver, decorators)
        self.literals = Literals(finder, notes)
        self.classes = ToolClasses(finder, self.literals, notes)
        self.listings = Listings(finder, self.registrars, self.classes, notes)
        self.derived_sets = DerivedSets(finder.resolver, self.listings, notes)
        self.lookalikes = Lookalikes(finder, notes)
        self._project_decorators = ProjectDecorators(finder, self.registrars)

    def read_decorator(self, found: Candidate, function: FunctionNode) -> None:
        """Note the tool that a decorator makes of a function."""
        below = tuple(function.decorator_list[function.decorator_list.index(found.node) + 1 :])
        registration = Registration(function, found.scope, decorators=below, is_conditional=found.is_conditional)
        if registrar := self.registrars.find(found.node, found.scope):
            options = self.registrars.options_of(registrar, is_decorator=True)
            if registrar.framework is SCHEMAGEN:  # Our marker counts only if all the decorators keep it.
                registration = replace(registration, decorators=None)
            self._add(registration, registrar, options, found)
        elif forwarding := self._project_decorators.forwarding(found.node, found.scope):
            self._notes.summary.building_blocks.append(forwarding.decorator)
            registration = replace(registration, is_conditional=found.is_conditional or forwarding.is_conditional)
            self._add(registration, forwarding.registrar, forwarding.options, found)
        elif not (isinstance(found.node, ast.Call) and self.literals.read(found, function.lineno)):
            self._read_lookalike(found, function, registration)

    def read_class_decorator(self, found: Candidate, cls: Class) -> None:
        """Note the tool that a decorator makes of a model."""
        registrar = self.registrars.find(found.node, found.scope)
        written = ScopedExpr(ast.copy_location(ast.Name(cls.node.name, ast.Load()), cls.node.body[-1]), found.scope)
        model = registrar and self.classes.model_as_tool(written, registrar.framework)
        if registrar and model:
            self._add(model, registrar, self.registrars.options_of(registrar, is_decorator=True), found)
        else:
            self.lookalikes.read_decorator(found, cls)

    def read_call(self, found: Candidate, statement: ast.stmt) -> bool:
        """Note what a call says. True if it is a whole definition, so that its arguments need no look."""
        call = found.node
        assert isinstance(call, ast.Call)
        if isinstance(call.func, ast.Attribute) and call.func.attr in _MOUNT_METHODS:
            if mount := read_mount(self._resolver, call, call.func.value, found.scope):
                self._notes.summary.mounts.append(mount)
                self.lookalikes.read_call(found)
            return False
        if isinstance(call.func, ast.Attribute) and call.func.attr in _REMOVE_METHODS:
            self._read_removal(found, call, call.func.value)
            return False
        if registrar := self.registrars.find(call.func, found.scope):
            return self._read_registration(found, registrar.called(call, found.scope), statement)
        if listing := self.listings.find(found):
            assigned = statement.targets if isinstance(statement, ast.Assign) else []
            targets = [statement.target] if isinstance(statement, ast.AnnAssign) else assigned
            holders = frozenset(filter(None, map(dotted_name, targets)))
            server = server_of(self._resolver, targets[0], found.scope) if targets else None
            self.listings.read(listing, holders, server)
            if listing.framework is SCHEMAGEN:
                self.derived_sets.read(found)
            return False
        if isinstance(call.func, ast.Call) and len(call.args) == 1 and self._read_decoration(found, call):
            return False
        is_constructor = isinstance(call.func, ast.Attribute) and call.func.attr == "__init__"
        if not is_constructor and self.literals.read(found, statement.lineno):
            return True
        self.lookalikes.read_call(found)
        for handover in servers_passed(self._resolver, call, found.scope):
            self._notes.summary.handovers.append(handover._replace(is_conditional=found.is_conditional))
        return False

    def read_assignment(self, target: ast.Attribute, value: Candidate) -> None:
        """Note a statement such as `mcp.tool = audited_tool`. The wrapper's tools are read where they are decorated."""
        registrar = self.registrars.find(target, value.scope)
        if registrar is None or registrar.server is None:
            return
        called = ast.copy_location(ast.Call(value.node, args=[], keywords=[]), value.node)
        for decorator in (called, value.node):
            if forwarding := self._project_decorators.forwarding(decorator, value.scope):
                self._notes.summary.building_blocks.append(forwarding.decorator)
                self._notes.summary.patched_servers.append(registrar.server)
                return

    def _read_removal(self, found: Candidate, call: ast.Call, owner: ast.expr) -> None:
        """Note a call such as `mcp.remove_tool("get_order")`, or `mcp.local_provider.remove_tool(...)`."""
        if isinstance(owner, ast.Attribute) and owner.attr == "local_provider":
            owner = owner.value
        server = server_of(self._resolver, owner, found.scope)
        given = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg == "name")]
        names = self._finder.texts(found.at(given[0])) if given else []
        # A function that did not make the server may never be called.
        within = tuple(filter(None, found.scope.names))
        is_sure = server is not None and within in ((), server.within) and not found.is_conditional
        for name in names:
            self._notes.summary.removals.append(Removal(server, name, location_of(call, found.scope), is_sure))

    def _read_decoration(self, found: Candidate, call: ast.Call) -> bool:
        """Note a call such as `audited(server, "get_order")(function)`, if that decorator of the project registers."""
        forwarding = self._project_decorators.forwarding(call.func, found.scope)
        if forwarding is None:
            return False
        self._notes.summary.building_blocks.append(forwarding.decorator)
        found = found.as_conditional() if forwarding.is_conditional else found
        for target in functions_at(self._finder, found.at(call.args[0])):
            if isinstance(target, Registration):
                self._add(target, forwarding.registrar, forwarding.options, found)
            else:
                self._notes.give_up(target, forwarding.registrar)
        return True

    def _read_registration(self, found: Candidate, registrar: FoundRegistrar, statement: ast.stmt) -> bool:
        options = self.registrars.options_of(registrar, is_decorator=False)
        function = options.pop(Option.FUNCTION, None)
        if function is None:
            return self._read_definition(found, registrar, options, statement)
        dead_ends = []
        for member in self._finder.members(found.at(function.node, function.scope)):
            if self._hands_over(member, registrar):
                continue
            model = self.classes.model_as_tool(member.written, registrar.framework)
            for target in [model] if model else functions_in(self._finder, member):
                if isinstance(target, Registration):
                    self._add(target, registrar, options, found)
                else:
                    dead_ends.append(target)
        if dead_ends and self._is_described_by(options):
            # Without a schema, the parameters are those of the function, and are reported as unread.
            self.literals.read_call(found, registrar.framework, {Option.SCHEMA: function, **options}, statement.lineno)
        elif dead_ends and (registrar.is_certain or len(registrar.calls) > 1):
            self._notes.give_up(dead_ends[0], registrar)
        return False

    def _read_definition(
        self, found: Candidate, registrar: FoundRegistrar, options: dict[str, ScopedExpr], statement: ast.stmt
    ) -> bool:
        """Note a call without a function, unless it only makes a decorator."""
        assert isinstance(found.node, ast.Call)
        is_class = class_name(self._resolver.identify(found.node.func, found.scope))[:1].isupper()
        takes_schema = Option.SCHEMA in registrar.framework.keywords.values()
        if not is_class or not takes_schema or options.keys().isdisjoint((Option.NAME, SPREAD)):
            return False
        self.literals.read_call(found, registrar.framework, options, statement.lineno)
        return True

    def _is_described_by(self, options: dict[str, ScopedExpr]) -> bool:
        """Whether a registration says enough to check a tool whose function is not known."""
        if Option.NAME not in options or options.keys().isdisjoint((Option.DESCRIPTION, Option.SCHEMA)):
            return False
        return bool(self._finder.text_of(options[Option.NAME]))

    def _hands_over(self, member: Candidate, registrar: FoundRegistrar) -> bool:
        """Whether what is registered is made by another call that is noted. Its tools then join this server."""
        if not isinstance(member.node, ast.Call):
            return False
        listing = self.listings.find(member)
        is_adapted = listing is not None and ADAPTED in listing.options
        if not is_adapted and not self.registrars.find(member.node.func, member.scope):
            return False
        if registrar.server:
            place = location_of(member.node, member.scope)
            self._notes.summary.handovers.append(Handover(place, registrar.server, member.is_conditional))
        return True

    def _add(
        self, function: Registration, registrar: FoundRegistrar, options: dict[str, ScopedExpr], place: Candidate
    ) -> None:
        if Option.DEFINITION in options:
            self._read_whole_definition(options[Option.DEFINITION], place)
            return
        registration = replace(
            function,
            framework=registrar.framework,
            options={**function.options, **options},
            server=registrar.server,
            server_parameter=registrar.server_parameter,
            takes_context=registrar.registrar.takes_context,
        )
        self._notes.add(registration, location_of(place.node, place.scope))

    def _read_whole_definition(self, written: ScopedExpr, place: Candidate) -> None:
        """Note a dict that a decorator is given. One in a variable is noted where it is written."""
        if self.literals.read(place.at(written.node, written.scope), place.node.lineno):
            return
        if not self.literals.is_definition(written):
            reason = f"the definition `{shown(written.node)}` is only known at run time"
            self._notes.add_unread(written, "computed-definition", reason)

    def _read_lookalike(self, found: Candidate, function: FunctionNode, registration: Registration) -> None:
        """Note a function under an unknown decorator.

        A project's own `*_tool` most likely keeps it in a registry, so it is a conditional tool.
        """
        decorator = uncalled(found.node)
        is_own = is_tool_maker(decorator) and isinstance(self._resolver.identify(decorator, found.scope), Definition)
        if not is_own or not (ast.get_docstring(function) or "description" in written_entries(found.written)):
            self.lookalikes.read_decorator(found, Function(function, found.scope))
            return
        registrar = FoundRegistrar(CUSTOM, calls=(found.written,) if isinstance(found.node, ast.Call) else ())
        options = self.registrars.options_of(registrar, is_decorator=True)
        self._add(replace(registration, is_conditional=True, is_presumed=True), registrar, options, found)
