"""What every benchmark needs: a network with only loopback, nginx, and a stopwatch. Linux, as root or with sudo."""

import os
import platform
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

PORT = 8080

_INSIDE = "LINKPROOF_BENCHMARK_ISOLATED"
_NGINX = """
daemon off; worker_processes 1; worker_rlimit_nofile 16384; pid {folder}/nginx.pid; error_log {folder}/error.log;
user root;
events {{ worker_connections 8192; }}
http {{
    access_log off; sendfile on; keepalive_requests 1000000; absolute_redirect off; charset utf-8;
    client_body_temp_path {folder}/body;
    types {{ text/html html; text/css css; text/javascript js; text/plain txt; application/xml xml;
             image/png png; image/jpeg jpg; image/svg+xml svg; image/webp webp; }}
    server {{ listen {port} backlog=4096; root {root}; {extra} }}
}}
"""


def isolate() -> None:
    """Run this script again inside a network namespace that has only loopback, so that no request can leave."""
    if not os.environ.get(_INSIDE):
        kept = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        os.execvpe("unshare", ["unshare", "--net", *sys.orig_argv], {**kept, _INSIDE: "1"})
    subprocess.run([need("ip"), "link", "set", "lo", "up"], check=True)


def find(name: str) -> str | None:
    """A program beside this Python, or on PATH."""
    folders = [str(Path(sys.executable).parent), os.environ.get("PATH", ""), "/usr/sbin"]
    return shutil.which(name, path=os.pathsep.join(folders))


def need(name: str) -> str:
    return find(name) or sys.exit(f"This benchmark needs {name} on PATH.")


@contextmanager
def nginx(root: Path, extra: str = "", port: int = PORT) -> Iterator[None]:
    """Serve a folder on every loopback address. `extra` goes into the server block."""
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "nginx.conf")
        settings.write_text(_NGINX.format(folder=folder, root=root.absolute(), port=port, extra=extra))
        with subprocess.Popen([need("nginx"), "-c", settings]) as server:
            try:
                while not _listens(port):
                    if server.poll() is not None:
                        sys.exit("nginx did not start.")
                    time.sleep(0.02)
                yield
            finally:
                server.terminate()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@dataclass
class Timing:
    seconds: float
    #: User and system time, with that of the child processes that it waited for.
    cpu_seconds: float
    #: The peak resident size of its largest process.
    megabytes: float
    code: int
    output: str
    errors: str


def measure(command: Sequence[str | Path], *, runs: int = 1, open_files: int | None = None) -> Timing:
    """The run of median wall time. Each starts in an empty folder. `open_files` is `ulimit -n`."""
    timings = [_run(command, open_files) for _ in range(runs)]
    median = statistics.median_low(timing.seconds for timing in timings)
    return next(timing for timing in timings if timing.seconds == median)


def _run(command: Sequence[str | Path], open_files: int | None) -> Timing:
    # GNU time, not wait4: a child of this script would count the script's own memory in its peak.
    limit = [need("prlimit"), f"--nofile={open_files}"] if open_files else []
    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile("r") as figures:
        timed = [need("time"), "--quiet", "--format=%e %U %S %M", f"--output={figures.name}", *limit, *command]
        done = subprocess.run(timed, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        wall, user, system, kibibytes = map(float, figures.read().split())
    return Timing(wall, user + system, kibibytes * 1024 / 1e6, done.returncode, done.stdout, done.stderr)


def memory(pid: int) -> int:
    """Bytes held by a process and all that it started, with shared pages counted once."""
    with suppress(OSError, IndexError):
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(child) for listed in lists for child in listed.read_text().split()]
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) * 1024
        return own + sum(map(memory, children))
    return 0


def print_header() -> None:
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Run | Wall time | CPU time | Peak memory | Result |\n|---|--:|--:|--:|---|")


def print_row(name: str, timing: Timing, result: str) -> None:
    """A row of the Markdown table that `print_header` starts."""
    figures = f"{timing.seconds:.2f} s | {timing.cpu_seconds:.2f} s | {timing.megabytes:.0f} MB"
    print(f"| {name} | {figures} | {result} |", flush=True)
