"""What changed between two exports, and whether it breaks calls that used to work."""

from schemagen.diff.exports import Export, NotAnExportError, read_export
from schemagen.diff.tools import Change, ChangeKind, compare_exports

__all__ = ["Change", "ChangeKind", "Export", "NotAnExportError", "compare_exports", "read_export"]
