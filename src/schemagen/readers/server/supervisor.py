"""A script that runs a server, and ends its whole process group once it or schemagen has ended.

The MCP SDK starts this as the leader of a new group. It would itself leave a server's children running, and read a
line of any length. The arguments are the most bytes that the server may print, and its command.
"""

import os
import signal
import subprocess
import sys
import threading
from typing import IO

_has_sent_too_much = threading.Event()


def _pass_on(output: IO[bytes], bytes_left: int) -> None:
    while line := output.readline(bytes_left + 1):
        bytes_left -= len(line)
        if bytes_left < 0:
            _has_sent_too_much.set()
            return
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    parent, limit = os.getppid(), int(sys.argv[1])
    try:
        server = subprocess.Popen(sys.argv[2:], stdout=subprocess.PIPE)
    except OSError as error:
        sys.exit(f"could not be started: {error.strerror}")
    passing = threading.Thread(target=_pass_on, args=(server.stdout, limit), daemon=True)
    passing.start()
    while server.poll() is None and os.getppid() == parent and not _has_sent_too_much.wait(0.02):
        if os.fstat(sys.stderr.fileno()).st_size > limit:  # Its log is a file.
            _has_sent_too_much.set()
    passing.join(0.5)  # A child of the server may keep the pipe open.
    exited = f"exited with status {server.returncode} before it listed its tools"
    ending = f"sent more than the limit of {limit:,} bytes" if _has_sent_too_much.is_set() else exited
    server.kill()  # Nothing may be logged after our line.
    server.wait()
    print(f"\n{ending}", file=sys.stderr, flush=True)
    if sys.platform != "win32":  # There, the SDK's job object ends them.
        os.killpg(os.getpid(), signal.SIGKILL)
