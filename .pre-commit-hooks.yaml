- id: schemagen-check
  name: schemagen check
  description: Fail when a tool does not say when to use it, when not to, and how to call it.
  entry: schemagen check
  language: python
  # A change to a shared type or constant can break a tool in a file that did not change.
  pass_filenames: false
  # pre-commit leaves deleted files out of what `files` filters, and a deletion can break a tool too.
  always_run: true

- id: schemagen-export
  name: schemagen export --check
  description: Fail when the committed tool definitions are out of date.
  # The hook's environment lacks the project's dependencies, so it reads source.
  entry: schemagen export --check --no-import
  language: python
  pass_filenames: false
  always_run: true
