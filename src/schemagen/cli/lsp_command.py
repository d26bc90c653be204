"""`schemagen lsp`"""

import argparse
import sys
from typing import TextIO

from schemagen._util.extras import require_extra
from schemagen.cli import FAILED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--stdio", action="store_true", help="accepted because some clients pass it; stdio is always used"
    )


def run(options: argparse.Namespace, out: TextIO) -> int:
    require_extra("lsp", package="pygls")
    from schemagen.lsp.server import Server

    server = Server()
    server.start_io(sys.stdin.buffer, out.buffer)
    return 0 if server.was_shut_down else FAILED
