"""The protocol's messages, and when the open files are checked again."""

import asyncio
import os
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from schemagen.lsp.answers import Document, diagnostics_of, hover_at, quick_fixes
from schemagen.lsp.workspace import FileReport, Workspace

# Long enough for edits that are already waiting to be read, so that a burst of them costs one check.
_SETTLING_SECONDS = 0.001
_IDLE_SECONDS = 1.0


class Server(LanguageServer):
    """Pushes diagnostics for every open file, and answers requests for quick fixes and hovers."""

    def __init__(self) -> None:
        # Whole texts, since pygls would misplace a partial change after a form feed or U+2028.
        super().__init__("schemagen", version("schemagen-tools"), types.TextDocumentSyncKind.Full)
        self.was_shut_down = False
        self._checked = Workspace()
        self._documents: dict[str, Document] = {}
        self._reports: dict[Path, FileReport] = {}
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._pending_check: asyncio.TimerHandle | None = None
        self._pending_refresh: asyncio.TimerHandle | None = None

        # pygls marks each handler with attributes, which a bound method cannot take.
        self.feature(types.INITIALIZED)(lambda params: self._start())
        self.feature(types.SHUTDOWN)(lambda params: self._stop())
        self.feature(types.TEXT_DOCUMENT_DID_OPEN)(lambda params: self._open(params.text_document.uri))
        self.feature(types.TEXT_DOCUMENT_DID_CHANGE)(lambda params: self._change(params.text_document.uri))
        self.feature(types.TEXT_DOCUMENT_DID_CLOSE)(lambda params: self._close(params.text_document.uri))
        self.feature(types.TEXT_DOCUMENT_DID_SAVE)(lambda params: self._save(params.text_document.uri))
        self.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(lambda params: self._look_at_disk())
        self.feature(types.TEXT_DOCUMENT_HOVER)(lambda params: self._hover(params))
        quick_fixes_only = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
        self.feature(types.TEXT_DOCUMENT_CODE_ACTION, quick_fixes_only)(lambda params: self._code_actions(params))

    def _start(self) -> None:
        uris = [self.workspace.root_uri, *self.workspace.folders]
        self._checked.folders = [folder for folder in map(_path_of, uris) if folder and folder.is_dir()]
        if self._checked.folders:  # Imports are also sought from the current folder.
            os.chdir(self._checked.folders[0])

    def _stop(self) -> None:
        self.was_shut_down = True
        for timer in (self._pending_check, self._pending_refresh):
            if timer:
                timer.cancel()

    def _open(self, uri: str) -> None:
        self._checked.refresh()
        self._take_text(uri)

    def _change(self, uri: str) -> None:
        self._take_text(uri)
        # Many clients never tell of changes on disk, such as a checkout, so they are sought in a pause in typing.
        if self._pending_refresh:
            self._pending_refresh.cancel()
        self._pending_refresh = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._look_at_disk)

    def _save(self, uri: str) -> None:
        self._published.pop(uri, None)
        self._look_at_disk()

    def _take_text(self, uri: str) -> None:
        path = _path_of(uri)
        if path is None:
            return
        opened = self.workspace.get_text_document(uri)
        codec = self.workspace.position_codec
        document = Document(uri=uri, path=path, text=opened.source, version=opened.version, codec=codec)
        self._documents[uri] = document
        self._checked.set_content(path, document.content())
        self._published.pop(uri, None)  # A client waits for an answer to its edit, even if nothing changed.
        self._check_soon()

    def _close(self, uri: str) -> None:
        document = self._documents.pop(uri, None)
        if document is None:
            return
        self._published.pop(uri, None)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri=uri, diagnostics=[]))
        self._checked.set_content(document.path, None)
        self._check_soon()

    def _look_at_disk(self) -> None:
        self._checked.refresh()
        self._check_soon()

    def _check_soon(self) -> None:
        if self._pending_check is None:
            self._pending_check = asyncio.get_running_loop().call_later(_SETTLING_SECONDS, self._check_if_pending)

    def _check_if_pending(self) -> None:
        """Check the open files, and publish the diagnostics of each that was edited or is affected."""
        if self._pending_check is None:
            return
        self._pending_check.cancel()
        self._pending_check = None
        self._reports = {}  # If the check fails, no fix may be made from an older text's findings.
        self._reports = self._checked.check()
        for uri, document in self._documents.items():
            diagnostics = diagnostics_of(self._report_on(document), document)
            if diagnostics != self._published.get(uri):
                self._published[uri] = diagnostics
                params = types.PublishDiagnosticsParams(uri=uri, diagnostics=diagnostics, version=document.version)
                self.text_document_publish_diagnostics(params)

    def _report_on(self, document: Document) -> FileReport:
        self._check_if_pending()
        return self._reports.get(document.path, FileReport())

    def _hover(self, params: types.HoverParams) -> types.Hover | None:
        document = self._documents.get(params.text_document.uri)
        return hover_at(self._report_on(document), params.position) if document else None

    def _code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        document = self._documents.get(params.text_document.uri)
        wanted_kinds = params.context.only
        if document is None or (wanted_kinds and types.CodeActionKind.QuickFix not in wanted_kinds):
            return []
        return quick_fixes(self._report_on(document), document, params.range)


def _path_of(uri: str | None) -> Path | None:
    """The real path of a `file:` URI; None for any other, such as an editor's untitled buffer."""
    path = uri and to_fs_path(uri)
    return Path(os.path.realpath(path)) if path else None
