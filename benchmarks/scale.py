"""How a stored audit grows: with the site, with a slow server, and with its own history.

python benchmarks/scale.py [growth] [huge] [latency] [weekly]
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import rig
import sitegen

URL = f"http://127.0.0.1:{rig.PORT}/"


def command(home: str, *arguments: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of one command, sampled ten times a second."""
    started, peak = time.monotonic(), 0
    environment = {**os.environ, "LINKPROOF_HOME": home}
    with subprocess.Popen([rig.need("linkproof"), *arguments], env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, rig.memory(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
    if process.returncode:
        sys.exit(f"linkproof {' '.join(arguments)} ended with {process.returncode}")
    return time.monotonic() - started, peak / 1e6


def audit(name: str | None, home: str, *flags: str) -> None:
    seconds, megabytes = command(home, "audit", URL, "--concurrency", "32", "--max-pages", "1000000", *flags)
    with closing(sqlite3.connect(Path(home, "linkproof.sqlite3"))) as database:
        query = "SELECT status, pages_crawled, issues_found, load FROM store_run ORDER BY id DESC"
        status, pages, issues, text = database.execute(query).fetchone()
    load = json.loads(text)
    result = f"{status}, {pages} pages, {issues} issues, {load['downloaded'] / 1e6:.1f} MB downloaded"
    if name:
        row(name, seconds, megabytes, f"{result}, {load['requests'] / load['seconds']:.0f} requests/s")


def row(name: str, seconds: float, megabytes: float, result: str = "") -> None:
    print(f"| {name} | {seconds:.1f} s | {megabytes:.0f} MB | {result} |", flush=True)


@contextmanager
def generated(pages: int) -> Iterator[str]:
    """Serves a generated site, and gives an empty data folder."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as home:
        sitegen.generate(Path(folder), pages, URL)
        time.sleep(2)  # the validators of a file that was just written are not trusted
        with rig.nginx(Path(folder)):
            yield home


@contextmanager
def made_up(pages: int, delay: float) -> Iterator[str]:
    script = [sys.executable, Path(__file__).with_name("endless.py"), str(pages), str(delay)]
    with subprocess.Popen(script, stdout=subprocess.PIPE) as server, tempfile.TemporaryDirectory() as home:
        try:
            server.stdout.readline()
            yield home
        finally:
            server.terminate()


def growth() -> None:
    with generated(5000) as home:
        audit("5,000 pages", home)
    with generated(50_000) as home:
        audit("50,000 pages", home)
        audit("The same again, unchanged", home)
        row("`report --against` on those", *command(home, "report", "--against", "1"))
        row("`report --out` on those", *command(home, "report", "--out", f"{home}/out"))


def huge() -> None:
    for pages in (50_000, 500_000):
        with made_up(pages, 0) as home:
            audit(f"{pages:,} pages from a generating server", home)


def latency() -> None:
    with made_up(2000, 0.05) as home:
        audit("Concurrency 5, answers after 50 ms", home, "--concurrency", "5")


def weekly() -> None:
    with generated(5000) as home:
        for week in range(1, 53):
            audit(f"Run {week} of an unchanged site of 5,000 pages" if week in (1, 2, 52) else None, home, "--json")
            if week in (2, 52):
                size = sum(file.stat().st_size for file in Path(home).glob("linkproof.sqlite3*"))
                print(f"| The database after run {week} | | | {size / 1e6:.1f} MB |", flush=True)


if __name__ == "__main__":
    rig.isolate()
    print("| Run | Wall time | Memory, all processes | Result |\n|---|--:|--:|---|")
    cases = {case.__name__: case for case in (growth, huge, latency, weekly)}
    for name in sys.argv[1:] or cases:
        cases[name]()
