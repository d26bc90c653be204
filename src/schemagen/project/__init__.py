"""A codebase's files, sets of tools, config, baseline and fixes."""
