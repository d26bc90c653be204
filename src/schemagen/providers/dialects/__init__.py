"""The rewrites and limits that providers share."""
