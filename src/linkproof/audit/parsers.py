"""Parses pages here, and in other processes too once parsing is what holds the crawl back.

The processes are plain subprocesses. Those of `multiprocessing` would import the caller's script again.
"""

import os
import signal
import socket
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

import msgspec

from linkproof.audit.inspect import Inspector
from linkproof.audit.records import encode
from linkproof.audit.settings import Settings
from linkproof.net import Response

_MOST_PROCESSES = 3
_QUEUE_BYTES = 1_000_000
_QUEUE_PAGES = 40
_SAMPLE_SECONDS = 0.1


def _frame(data: bytes) -> bytes:
    return len(data).to_bytes(4) + data


class _Process:
    """One parser process. Neither side of its socket ever makes the crawl wait."""

    def __init__(self, settings: Settings) -> None:
        self.socket, theirs = socket.socketpair()
        with theirs:
            for end in (self.socket, theirs):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _QUEUE_BYTES)
            environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
            command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
            self.child = subprocess.Popen(command, stdin=theirs.fileno(), env=environment, start_new_session=True)
        self.socket.setblocking(False)
        self.ready = False
        self.sent: deque[Response] = deque()
        self.sent_bytes = 0
        self._outbox = bytearray(_frame(encode(msgspec.structs.replace(settings, header=(), known_urls=(), only=()))))
        self._inbox = bytearray()

    def has_room(self) -> bool:
        return self.ready and len(self.sent) < _QUEUE_PAGES and self.sent_bytes < _QUEUE_BYTES

    def send(self, response: Response) -> None:
        self.sent.append(response)
        self.sent_bytes += len(response.body)
        self._outbox += _frame(encode(response))
        self._write()

    def _write(self) -> None:
        with suppress(OSError):  # full, or dead, which reading finds out
            del self._outbox[: self.socket.send(self._outbox)]

    def receive(self) -> list[bytes]:
        """The records that are ready. Raises EOFError once the process is dead."""
        if self._outbox:
            self._write()
        try:
            data = self.socket.recv(250_000)
        except BlockingIOError:
            return []
        except OSError:
            data = b""
        if not data:
            raise EOFError
        self._inbox += data
        done = []
        while len(self._inbox) >= (end := 4 + int.from_bytes(self._inbox[:4])):
            if self.ready:
                done.append(bytes(self._inbox[4:end]))
                self.sent_bytes -= len(self.sent.popleft().body)
            self.ready = True
            del self._inbox[:end]
        return done

    def close(self) -> None:
        self.socket.close()
        self.child.kill()
        self.child.wait()


class Parsers:
    """`submit` a page, and `deliver` is called with its record: at once, or from a later `collect`."""

    def __init__(self, settings: Settings, deliver: Callable[[bytes], None]) -> None:
        self.inspector = Inspector(settings)
        self._settings, self._deliver = settings, deliver
        self._processes: list[_Process] = []
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._may_start = min(cores - 1, _MOST_PROCESSES) if os.name == "posix" and sys.executable else 0
        self._since, self._spent = time.monotonic(), 0.0

    @property
    def pending(self) -> int:
        return sum(len(process.sent) for process in self._processes)

    def descriptors(self) -> list[int]:
        return [process.socket.fileno() for process in self._processes]

    def submit(self, response: Response, backlog: int) -> None:
        """`backlog` is how many pages are waiting to be fetched."""
        self.collect()
        for process in self._processes:
            if process.has_room():
                process.send(response)
                return
        started = time.monotonic()
        self._deliver(self.inspector.record(response))
        now = time.monotonic()
        self._spent += now - started
        if now - self._since > _SAMPLE_SECONDS:
            busy = self._spent > 0.4 * (now - self._since)
            if busy and backlog > 100 and self._may_start and all(process.ready for process in self._processes):
                self._may_start -= 1
                with suppress(OSError):
                    self._processes.append(_Process(self._settings))
            self._since, self._spent = now, 0.0

    def collect(self) -> None:
        for process in tuple(self._processes):
            try:
                done = process.receive()
            except EOFError:  # its pages are not lost with it
                self._processes.remove(process)
                process.close()
                done = [self.inspector.record(response) for response in process.sent]
            for record in done:
                self._deliver(record)

    def close(self) -> None:
        while self._processes:
            self._processes.pop().close()


def serve() -> None:
    """A parser process. It ends when its socket closes, so it never outlives the crawl."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    connection = socket.socket(fileno=0)
    stream = connection.makefile("rb")

    def read() -> bytes:
        return stream.read(int.from_bytes(stream.read(4)))

    decode = msgspec.msgpack.Decoder(Response).decode
    with suppress(msgspec.DecodeError, ConnectionError):  # the crawl died in mid-message
        inspector = Inspector(msgspec.msgpack.decode(read(), type=Settings))
        connection.sendall(_frame(b""))
        while data := read():
            connection.sendall(_frame(inspector.record(decode(data))))
