"""Times a full, stored audit beside a Scrapy spider that only extracts, both with 32 requests at once.

    python benchmarks/audit.py [--pages N ...] [--runs N]

It uses generated sites and, where they are installed, Debian's python3.11-doc, postgresql-doc-15, python-django-doc and
sqlite3-doc. Each audit starts with no database, runs the default checks, stores its history and writes report.html.
"""

import argparse
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import rig
import sitegen

URL = f"http://127.0.0.1:{rig.PORT}/"
REAL_SITES = {
    "Python's manual": Path("/usr/share/doc/python3.11/html"),
    "PostgreSQL's manual": Path("/usr/share/doc/postgresql-doc-15/html"),
    "Django's manual": Path("/usr/share/doc/python-django-doc/html"),
    "SQLite's manual": Path("/usr/share/doc/sqlite3"),
}


def time_ours(name: str, runs: int, planted: dict[str, int]) -> float:
    timings = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as home:
            audit = [rig.need("linkproof"), "audit", URL, "--concurrency", "32", "--no-external"]
            timings.append(timing := rig.measure(["env", f"LINKPROOF_HOME={home}", *audit]))
            if timing.code:
                sys.exit(timing.errors)
            with closing(sqlite3.connect(Path(home, "linkproof.sqlite3"))) as database:
                (pages,) = database.execute("SELECT pages_crawled FROM store_run").fetchone()
                found = dict(database.execute("SELECT type, count(*) FROM store_occurrence GROUP BY type"))
        if wrong := {kind: (found.get(kind), count) for kind, count in planted.items() if found.get(kind, 0) != count}:
            sys.exit(f"Found and planted differ: {wrong}")
    timing = sorted(timings, key=lambda timing: timing.seconds)[(runs - 1) // 2]
    rig.print_row(f"{name}: linkproof audit", timing, f"{pages} pages, {sum(found.values())} issues")
    return timing.seconds


def compare(name: str, root: Path, runs: int, planted: dict[str, int]) -> None:
    with rig.nginx(root):
        ours = time_ours(name, runs, planted)
        spider = Path(__file__).absolute().with_name("spider.py")
        for links in ("LinkExtractor", "XPath") if (scrapy := rig.find("scrapy")) else ():
            timing = rig.measure(
                [scrapy, "runspider", spider, "-a", f"url={URL}", "-a", f"links={links}", "-o", "-:jl"]
            )
            result = f"{timing.output.count(chr(10))} pages, {timing.seconds / ours:.1f} times our time"
            rig.print_row(f"{name}: Scrapy, links by {links}", timing, result)
        if wget := rig.find("wget2"):
            timing = rig.measure(
                [wget, "--spider", "--recursive", "--level=0", "--max-threads=32", "--tries=1", "--quiet", URL]
            )
            rig.print_row(f"{name}: wget2 --spider", timing, f"{timing.seconds / ours:.1f} times our time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, nargs="*", default=[5000, 10_000])
    parser.add_argument("--runs", type=int, default=3, help="of the audit; the median is shown")
    options = parser.parse_args()
    rig.isolate()
    rig.print_header()
    for pages in options.pages:
        with tempfile.TemporaryDirectory() as folder:
            sitegen.generate(Path(folder), pages, URL)
            compare(f"{pages:,} generated pages", Path(folder), options.runs, sitegen.planted(pages))
    for name, root in REAL_SITES.items():
        if (root / "index.html").is_file():
            compare(name, root, options.runs, {})
    if not rig.find("scrapy"):
        print("\nscrapy is not on PATH, so there is nothing to compare with.")


if __name__ == "__main__":
    main()
