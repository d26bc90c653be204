import sys

from schemagen.cli import run

# `-m` puts the current folder first, where a user's `uuid.py` or `rich.py` would be run in place of the real one.
if not sys.flags.safe_path:
    del sys.path[0]

run()
