"""What a model receives for the tool under the cursor."""

from lsprotocol import types

from schemagen._util.markdown import code_block, code_span, plain_text
from schemagen.lsp.workspace import FileReport
from schemagen.project.preview import Preview, preview_of, shown_provider
from schemagen.project.storage import as_file_text


def hover_at(report: FileReport, position: types.Position) -> types.Hover | None:
    """The hover for a tool's decorators and `def`; None anywhere else."""
    if report.config is None:
        return None
    line = position.line + 1
    for tool in report.tools:
        places = tool.spec.places
        if line == places.definition.line or line in places.header_lines:
            preview = preview_of(tool.spec, shown_provider(tool.spec, report.config), report.config)
            content = types.MarkupContent(kind=types.MarkupKind.Markdown, value=_as_markdown(preview))
            return types.Hover(contents=content)
    return None


def _as_markdown(preview: Preview) -> str:
    blocks = [f"{code_span(preview.spec.name)}: {preview.tokens:,} tokens for {preview.provider} (estimated)"]
    if preview.description:
        blocks.append(code_block(preview.description))
    if preview.schema is not None:
        blocks.append(code_block(as_file_text(preview.schema), "json"))
    if preview.dropped_lines:
        blocks.append(f"{plain_text(preview.spec.origin.framework)} makes its own definition, and drops these lines:")
        blocks.append(code_block("\n".join(preview.dropped_lines)))
    blocks += map(plain_text, preview.notes)
    return "\n\n".join(blocks)
