"""Times each admin page of a real `linkproof serve`, for a large site that was really audited twice.

    python benchmarks/ui.py [--pages N] [--requests N] [--home FOLDER]

Every page has several issues and links to one dead URL, and a release between the audits changes a tenth of them.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener

import rig

SITE, SERVICE = f"http://127.0.0.1:{rig.PORT}/", "http://127.0.0.1:8000"
PASSWORD = "a benchmark's own"
FOOTER = '<footer><a href="/">Home</a> <a href="/gone">Terms</a></footer>'
LAST = "page=999999"
SCREENS = {
    "Sites": "/",
    "Overview": "/sites/1/",
    "A run's changes": "/sites/1/changes?run=2",
    "Two runs compared": "/sites/1/changes?run=2&against=1",
    "Issues": "/sites/1/issues",
    "Issues, last page": f"/sites/1/issues?{LAST}",
    "Issues of one type": "/sites/1/issues?type=thin_content",
    "Issues by URL": "/sites/1/issues?url=/4999",
    "New issues": "/sites/1/issues?state=new",
    "Issues of the earlier run": "/sites/1/issues?run=1",
    "Issues of one task": "/sites/1/issues?task=3",
    "An issue linked from every page": "/sites/1/issues/{dead}?" + LAST,
    "Pages": "/sites/1/pages",
    "Pages by title, last page": f"/sites/1/pages?sort=title&{LAST}",
    "Pages searched": "/sites/1/pages?q=article+4999",
    "The home page and its inlinks": f"/sites/1/page?url={SITE}",
    "Dictionary": "/sites/1/dictionary",
    "Settings": "/sites/1/settings",
}


def write(folder: Path, pages: int, release: int) -> None:
    for number in range(0, pages, 10 if release else 1):
        children = "".join(f'<a href="/{n}.html">Article {n}</a> ' for n in range(number * 20 + 1, pages)[:20])
        title = f"Article {number // 100 if release else number} of the large generated site"
        # Two pages in three, since a fault of nearly every page would count as one issue.
        image = '<img src="/a.png">' if (number + release) % 3 else ""
        text = "" if number % 3 == 1 else " ".join(f"w{number * step}" for step in range(1, 70))
        body = f"<main><h1>{title}</h1><p>{text} {children}{image}</main>{FOOTER}"
        page = (
            f'<!doctype html><html lang="en"><title>{title}</title><meta name="viewport" content="width=device-width">'
        )
        (folder / f"{number or 'index'}.html").write_text(page + body)
    (folder / "a.png").write_bytes(b" ")


def fill(pages: int) -> None:
    linkproof = rig.need("linkproof")
    with tempfile.TemporaryDirectory() as folder, rig.nginx(Path(folder)):
        for release in (0, 1):
            write(Path(folder), pages, release)
            audit = [linkproof, "audit", SITE, "--concurrency", "32", "--max-pages", str(pages + 1), "--json"]
            subprocess.run(audit, stdout=subprocess.DEVNULL, check=True)
    add = [linkproof, "user", "add", "admin", "--role", "admin", "--password-stdin"]
    subprocess.run(add, input=PASSWORD.encode(), stdout=subprocess.DEVNULL, check=True)


def measure(requests: int) -> None:
    opener = build_opener(HTTPCookieProcessor())

    def get(path: str, form: dict[str, str] | None = None) -> str:
        with opener.open(SERVICE + path, form and urlencode(form).encode()) as answer:
            return answer.read().decode()

    token = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', get("/login"))[0]
    get("/login", {"name": "admin", "password": PASSWORD, "csrfmiddlewaretoken": token})
    dead = re.findall(r"/issues/(\d+)", get("/sites/1/issues?type=broken_link"))[0]
    sizes = (re.findall(r"<h2>(.*?)</h2>", get(f"/sites/1/{name}"))[0] for name in ("pages", "issues"))
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}, {', '.join(sizes)}\n")
    print("| Page | Median | Slowest |\n|---|--:|--:|")
    for name, path in SCREENS.items():
        times = []
        for _ in range(requests):
            start = time.perf_counter()
            get(path.format(dead=dead))
            times.append(1000 * (time.perf_counter() - start))
        print(f"| {name} | {statistics.median(times):.0f} ms | {max(times):.0f} ms |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=50_000)
    parser.add_argument("--requests", type=int, default=11, help="for each page; the first counts too")
    parser.add_argument("--home", type=Path, help="keep the data here, and use it again if it is there")
    options = parser.parse_args()
    rig.isolate()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["LINKPROOF_HOME"] = str(home := options.home or Path(scratch))
        os.environ.pop("LINKPROOF_DATABASE_URL", None)
        if not (home / "linkproof.sqlite3").exists():
            fill(options.pages)
        with subprocess.Popen([rig.need("linkproof"), "serve"], stdout=subprocess.PIPE) as service:
            try:
                assert service.stdout and service.stdout.readline(), "linkproof serve did not start"
                measure(options.requests)
            finally:
                service.terminate()


if __name__ == "__main__":
    main()
