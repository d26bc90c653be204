"""A server that is started as a child process, and speaks on its standard input and output."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from typing import IO

import psutil

from schemagen.readers.server.protocol import ByteBudget, Message, ServerError, quoted

MAX_LOG_LINES = 10
MAX_LOG_LINE_BYTES = 10_000
_GRACE_SECONDS = 1.0


def split_command(command: str) -> list[str]:
    """Split a command line into words as a shell would, without expanding anything."""
    if sys.platform == "win32":  # There, a backslash is part of a path.
        return [word.strip('"') for word in shlex.split(command, posix=False)]
    return shlex.split(command)


class StdioConnection:
    """A running server process. Closing it ends the process and all that it started."""

    def __init__(self, command: str) -> None:
        self._process = _start(command)
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._input = self._process.stdin
        self._output = self._process.stdout
        self._budget = ByteBudget()
        self._log: deque[bytes] = deque(maxlen=MAX_LOG_LINES)
        self._log_reader = threading.Thread(target=self._read_log, args=[self._process.stderr], daemon=True)
        self._log_reader.start()
        threading.Thread(target=self._kill_group_on_exit, daemon=True).start()

    def send(self, message: Message, *, version: str | None) -> None:
        # If the server has gone, `receive` will say so, with its exit status.
        with contextlib.suppress(OSError):
            self._input.write(json.dumps(message).encode() + b"\n")
            self._input.flush()

    def receive(self) -> Iterator[bytes]:
        while line := self._budget.spend(self._output.readline(self._budget.left)):
            if line.strip():
                yield line
        self._wait_briefly()
        self._log_reader.join(_GRACE_SECONDS)
        ending = "closed its output"
        if self._process.returncode is not None:
            ending = f"exited with status {self._process.returncode}"
        raise ServerError(
            f"{ending} before it listed its tools. Check that the command starts an MCP server on stdio.",
            *self.last_log_lines(),
        )

    def last_log_lines(self) -> list[str]:
        return [f"the server logged: {quoted(line)}" for line in self._log.copy()]

    def close(self) -> None:
        # They are listed first: once the server has gone, nothing ties them to it.
        descendants = _descendants_of(self._process.pid)
        try:
            self._ask_to_end()
        finally:
            self._process.kill()
            self._kill_group()
            for descendant in descendants:
                with contextlib.suppress(psutil.Error):
                    descendant.kill()
            self._process.wait()
            # In a thread, as closing waits for a read that is still under way.
            threading.Thread(target=self._output.close, daemon=True).start()

    def _ask_to_end(self) -> None:
        """Close the server's input, and then send SIGTERM, as the MCP specification asks."""
        # In a thread, as closing waits for a write that the server is not reading.
        threading.Thread(target=self._close_input, daemon=True).start()
        self._wait_briefly()
        self._process.terminate()
        self._wait_briefly()

    def _close_input(self) -> None:
        with contextlib.suppress(OSError):
            self._input.close()

    def _wait_briefly(self) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)

    def _kill_group_on_exit(self) -> None:
        """End the children of a server that has failed, which would hold its output open until the time limit."""
        if self._process.wait() != 0:
            self._kill_group()

    def _kill_group(self) -> None:
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def _read_log(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(MAX_LOG_LINE_BYTES):
                if line.strip():
                    self._log.append(line)


def _start(command: str) -> subprocess.Popen[bytes]:
    try:
        words = split_command(command)
    except ValueError as error:
        raise ServerError(f"could not be started: {error}. Check the command's quotes.") from None
    if not words:
        raise ServerError("is empty. Give a command line, or a URL that starts with http:// or https://.")
    program, *arguments = words
    try:
        return subprocess.Popen(
            [shutil.which(program) or program, *arguments],  # `which` finds npx.cmd on Windows.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise ServerError(
            f"could not be started: {error.strerror}. "
            "Give a program with its arguments, which no shell reads, or a URL that starts with http:// or https://."
        ) from None


def _descendants_of(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []
