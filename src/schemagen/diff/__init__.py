"""What changed between two exports, and whether it breaks calls that used to work."""

from schemagen.diff.tools import Change, ChangeKind, Export, NotAnExportError, compare_exports, read_export
