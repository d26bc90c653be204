"""A script that runs a server, and ends its whole process group once it or schemagen has ended.

The MCP SDK starts this as the leader of a new group. It would itself leave a server's children running.
"""

import os
import signal
import subprocess
import sys
import time

if __name__ == "__main__":
    parent = os.getppid()
    try:
        server = subprocess.Popen(sys.argv[1:])
    except OSError as error:
        sys.exit(f"could not be started: {error.strerror}")
    while server.poll() is None and os.getppid() == parent:
        time.sleep(0.02)
    print(f"\nexited with status {server.returncode} before it listed its tools", file=sys.stderr, flush=True)
    if sys.platform != "win32":  # There, the SDK's job object ends them.
        os.killpg(os.getpid(), signal.SIGKILL)
