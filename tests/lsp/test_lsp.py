"""`schemagen lsp`, through a real client. One server serves all the tests, each in a project of its own."""

import asyncio
import gc
import itertools
import sys

import pytest
import pytest_lsp
from lsprotocol import types
from support import GET_ORDER

from schemagen.lsp.workspace import Workspace

UNBOUNDED = GET_ORDER.replace("    Do not use:\n        - To search by customer.\n\n", "")
DEF_LINE = types.Range(types.Position(4, 0), types.Position(4, 0))
in_server_loop = pytest.mark.asyncio(loop_scope="module")
versions = itertools.count(1)


@pytest_lsp.fixture(
    config=pytest_lsp.ClientServerConfig([sys.executable, "-B", "-m", "schemagen", "lsp"]),
    scope="module",
    loop_scope="module",
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(types.InitializeParams(capabilities=capabilities))
    yield
    await lsp_client.shutdown_session()


class Buffer:
    """A file that is open in the client."""

    def __init__(self, client, path):
        self.client = client
        self.uri = path.as_uri()
        self.identifier = types.TextDocumentIdentifier(self.uri)

    async def open(self, text):
        self.text = text
        item = types.TextDocumentItem(self.uri, "python", next(versions), text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.next_diagnostics()

    async def type(self, text):
        self.text = text
        document = types.VersionedTextDocumentIdentifier(version=next(versions), uri=self.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        return await self.next_diagnostics()

    async def next_diagnostics(self):
        self.client.diagnostics.pop(self.uri, None)
        async with asyncio.timeout(60):
            while self.uri not in self.client.diagnostics:
                await asyncio.sleep(0.002)
        return list(self.client.diagnostics[self.uri])

    async def hover(self, line):
        return await self.client.text_document_hover_async(types.HoverParams(self.identifier, types.Position(line, 4)))

    async def codes(self):
        await self.hover(0)  # By the time of its answer, all diagnostics have been sent.
        return [diagnostic.code for diagnostic in self.client.diagnostics[self.uri]]

    async def fixes(self, selection=DEF_LINE):
        """The text after each quick fix, by its title."""
        params = types.CodeActionParams(self.identifier, selection, types.CodeActionContext([]))
        actions = await self.client.text_document_code_action_async(params)
        return {action.title: self.after(action.edit.changes[self.uri]) for action in actions}

    def after(self, edits):
        lines = [line.encode("utf-16-le") for line in self.text.split("\n")]
        for edit in reversed(edits):
            line, cut = edit.range.start.line, 2 * edit.range.start.character
            lines[line] = lines[line][:cut] + edit.new_text.encode("utf-16-le") + lines[line][cut:]
        return "\n".join(line.decode("utf-16-le") for line in lines)


@pytest.fixture
def buffer(client, project):
    buffers = []

    def make(name="tools.py", saved=GET_ORDER):
        if saved is not None:
            project.write(name, saved)
        buffers.append(Buffer(client, project.root / name))
        return buffers[-1]

    yield make
    for each in buffers:
        client.text_document_did_close(types.DidCloseTextDocumentParams(each.identifier))


@in_server_loop
@pytest.mark.parametrize("saved", [GET_ORDER, None], ids=["saved", "new"])
async def test_unsaved_text_is_checked_and_outlives_a_syntax_error(buffer, saved):
    tools = buffer(saved=saved)
    assert await tools.open(GET_ORDER) == []
    (broken,) = await tools.type(UNBOUNDED + "def (")
    assert broken.message == "The tools in this file were not checked: syntax error: invalid syntax"
    assert await tools.fixes() == {}
    assert await tools.type(UNBOUNDED) == [
        types.Diagnostic(
            range=types.Range(types.Position(4, 0), types.Position(4, 13)),
            message='"get_order" does not say when not to use it\n'
            'Add a "Do not use:" section that names the look-alike cases and the tool to use for them.',
            severity=types.DiagnosticSeverity.Error,
            code="missing-do-not-use",
            source="schemagen",
        )
    ]


@in_server_loop
async def test_an_emoji_counts_as_two_units(buffer):
    line = 'def get_order(mark: str = "🎉", number=None):'
    diagnostics = await buffer().open("\f# \u2028\n" + GET_ORDER.replace("def get_order(number: int):", line))
    (untyped,) = [item for item in diagnostics if item.code == "missing-annotation"]
    start = line.index("number") + 1
    assert untyped.range == types.Range(types.Position(5, start), types.Position(5, start + len("number")))


@in_server_loop
async def test_an_edit_reaches_the_open_files_that_it_affects(buffer):
    source = "from kinds import Number\n" + GET_ORDER.replace("number: int", "number: Number")
    tools, kinds = buffer(saved=source), buffer("kinds.py", saved="Number = int\n")
    assert await tools.open(source) == []
    await kinds.open("Number = int\n")
    await kinds.type("Number = list[str]\n")
    assert await tools.codes() == ["invalid-example"]
    tools.client.text_document_did_close(types.DidCloseTextDocumentParams(kinds.identifier))
    assert await tools.codes() == []


@in_server_loop
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
async def test_quick_fixes(buffer, newline):
    def saved(text):
        return text.replace("items.", "items. 🎉").replace("number.", "number 🎉.").replace("\n", newline)

    tools = buffer()
    await tools.open(saved(UNBOUNDED.replace("int):", "int):  # 🎉")))
    fixes = await tools.fixes()
    ignored = UNBOUNDED.replace("int):", "int):  # 🎉  # schemagen: ignore[missing-do-not-use]")
    assert fixes == {
        "Add a placeholder (missing-do-not-use)": saved(
            GET_ORDER.replace("- To search by customer.", "TODO").replace("int):", "int):  # 🎉")
        ),
        "Ignore missing-do-not-use here": saved(ignored),
    }
    assert await tools.type(fixes["Ignore missing-do-not-use here"]) == []


@in_server_loop
async def test_an_ignore_joins_a_comment_and_stays_out_of_strings(buffer):
    text = "from schemagen import tool\n\n\n@tool  # schemagen: ignore[missing-use-for]\n"
    text += 'def get_order(): """Fetch\n it."""'
    tools = buffer()
    await tools.open(text)
    fixes = await tools.fixes()
    assert fixes["Ignore missing-do-not-use here"] == text.replace("use-for]", "use-for, missing-do-not-use]")


@in_server_loop
async def test_hover(buffer, project):
    tools = buffer()
    await tools.open(GET_ORDER)
    (shown,) = project.run("show", "get_order", "--output-format=json").json()
    description = shown["definition"]["function"]["description"]
    opening = (
        f"`get_order`: {shown['tokens']} tokens for openai (estimated)\n\n```text\n{description}\n```\n\n```json\n"
    )
    assert (await tools.hover(4)).contents.value.startswith(opening)
    assert await tools.hover(0) is None


@in_server_loop
async def test_the_config_is_followed_but_nothing_is_imported(buffer, project):
    project.write("pyproject.toml", "[tool.schemagen]\nstric = true\n")
    source = f"open({str(project.root / 'ran')!r}, 'w')\n{UNBOUNDED}"
    tools = buffer(saved=source)
    (failure,) = await tools.open(source)
    assert 'unknown key. Did you mean "strict"?' in failure.message
    project.write("pyproject.toml", '[tool.schemagen]\nimport = true\nseverity = {missing-do-not-use = "warning"}\n')
    tools.client.text_document_did_save(types.DidSaveTextDocumentParams(tools.identifier))
    assert [item.severity for item in await tools.next_diagnostics()] == [types.DiagnosticSeverity.Warning]
    assert not (project.root / "ran").exists()


def test_edits_leave_nothing_in_memory(project):
    path = project.write("tools.py", GET_ORDER)
    workspace = Workspace()

    def objects_after(edits):
        for number in edits:
            workspace.set_content(path, ("\n" * number + UNBOUNDED).encode())
            assert workspace.check()[path].findings[0].line == 5 + number
        gc.collect()
        return len(gc.get_objects())

    settled = objects_after(range(20))
    assert objects_after(range(20, 120)) - settled < 100
