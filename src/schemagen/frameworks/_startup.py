"""Read the guards that a program's source puts on its MCP server, where importing it would not show them."""

import ast
from collections.abc import Iterable, Iterator, Mapping

from schemagen.syntax import FunctionNode, dotted_name, last_name, parameter_nodes, uncalled

_GUARDING = ("add_middleware", "middleware", "add_transform", "add_extension", "enable", "disable")
_APP_MAKERS = ("http_app", "streamable_http_app", "sse_app")
_APP_RUNNERS = ("run", "serve", "Config", "TestClient", "ASGITransport")


def runs_on_import(tree: ast.Module, line: int) -> bool:
    """Whether a line is outside every function, class and test of `__name__`."""
    around = next((each for each in tree.body if each.lineno < line <= (each.end_lineno or 0)), None)
    is_main = isinstance(around, ast.If) and "__name__" in ast.unparse(around.test)
    return not (is_main or isinstance(around, FunctionNode | ast.ClassDef))


def guards_in_source(trees: Mapping[str, ast.Module], variables: Iterable[str]) -> list[str]:
    """What these files put around the servers in some variables, or around their ASGI apps. It goes by names alone."""
    handovers = list(_handovers([node for tree in trees.values() for node in ast.walk(tree)]))
    servers, apps = set(variables), set[str]()

    def is_app(node: ast.expr) -> bool:
        owner, _, name = dotted_name(uncalled(node)).rpartition(".")
        return name in apps or (name in _APP_MAKERS and owner.rpartition(".")[2] in servers)

    while True:
        known = len(servers) + len(apps)
        servers |= {name for value, name in handovers if last_name(value) in servers}
        apps |= {name for value, name in handovers if is_app(value)}
        if len(servers) + len(apps) == known:
            break

    guards = []
    for file, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Call | ast.Attribute):
                *owners, name = dotted_name(uncalled(node)).split(".")
                removes = name == "remove_tool" and not runs_on_import(tree, node.lineno)
                if not (servers | apps).isdisjoint(owners) and (removes or _is_guarding(node, name)):
                    guards.append(f"{dotted_name(uncalled(node))} in {file}")
            if isinstance(node, ast.Call) and last_name(node.func) not in _APP_RUNNERS:
                given = [*node.args, *(keyword.value for keyword in node.keywords)]
                mounts = getattr(node.func, "attr", "") == "mount" and not runs_on_import(tree, node.lineno)
                if any(is_app(each) or (mounts and last_name(each) in servers) for each in given):
                    guards.append(f"whatever {ast.unparse(node.func)} puts around the server in {file}")
    return guards


def _is_guarding(node: ast.Call | ast.Attribute, name: str) -> bool:
    if isinstance(node, ast.Call):
        return name in _GUARDING or any(keyword.arg == "middleware" for keyword in node.keywords)
    return name == "auth" and isinstance(node.ctx, ast.Store)


def _handovers(nodes: list[ast.AST]) -> Iterator[tuple[ast.expr, str]]:
    """Each value that gets another name: by an import, an assignment, a return, or a call of one of these functions."""
    functions = {node.name: node for node in nodes if isinstance(node, FunctionNode)}
    for node in nodes:
        match node:
            case ast.alias(name=name, asname=str(other)):
                yield ast.Name(name), other
            case ast.Assign(targets=[to, *_], value=value) | ast.AnnAssign(target=to, value=ast.expr() as value):
                yield value, last_name(to) or ast.unparse(to)
            case ast.FunctionDef(name=name, body=[*_, ast.Return(value=ast.expr() as value)]):
                yield value, name
            case ast.Call(func=called) if function := functions.get(last_name(called)):
                yield from zip(node.args, [each.arg for each in parameter_nodes(function)], strict=False)
                yield from ((keyword.value, keyword.arg) for keyword in node.keywords if keyword.arg)
