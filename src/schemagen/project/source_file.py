"""What is known of one Python file without the others."""

from typing import NamedTuple

from schemagen.lint.ignores import IgnoreComment
from schemagen.readers.unreadable import UnreadableFile
from schemagen.source.summary import FileSummary


class SourceFile(NamedTuple):
    """A file's summary and ignore comments, or why it could not be read."""

    summary: FileSummary = FileSummary()
    comments: tuple[IgnoreComment, ...] = ()
    unreadable: UnreadableFile | None = None
    may_hold_tools: bool = True
