"""How fast the API's lists answer with a million issues stored, at rest and while the service crawls.

python benchmarks/service.py [--issues N] [--pages N]. With LINKPROOF_DATABASE_URL, it fills that database: name an
empty one, on a Unix socket.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import rig
import sitegen

from linkproof.store import database

API_PORT = 8000
RUNS = 20
KINDS = [("thin_content", "medium"), ("image_alt_missing", "low"), ("duplicate_meta", "medium"), ("orphan", "high")]


def fill(issues: int) -> tuple[str, dict[str, str]]:
    """One site whose every run adds a share of the issues, half of which the next run finds fixed.

    Returns a token, and the address of the first and the last page of each list.
    """
    from django.db import connection, transaction
    from django.utils import timezone

    from linkproof.audit.issues import Source
    from linkproof.store import accounts, bulk, dictionary, findings, sites
    from linkproof.store.models import Issue, Occurrence, Run, Term
    from linkproof.store.packing import Packer

    site, now = sites.register("https://large.test/"), timezone.now()
    sources = Packer().pack_sources([Source(f"{site.url}section/{n}/", "Read more", 40) for n in range(3)])

    def occurrences() -> Iterator[tuple[Any, ...]]:
        for number in range(1, issues + 1):
            since = (number - 1) * RUNS // issues + 1
            until = since + 1 if number % 2 and since < RUNS else None
            kind = ("broken_link", "critical") if number % 1000 == 0 else KINDS[number // 2 % len(KINDS)]
            yield site.id, number, since, until, until, True, "new", *kind, f"{site.url}{number}/", "{}", sources, 3, 1

    with transaction.atomic():
        fields = {"site": site, "url": site.url, "status": "completed", "started_at": now, "finished_at": now}
        runs = [Run.objects.create(judged=True, **fields) for _ in range(RUNS)]
        bulk.insert(Issue, ("site_id", "fingerprint"), ((site.id, f"{number:016x}") for number in range(issues)))
        names = "site_id issue_id since until fixed_in latest state type severity url details sources sources_total"
        bulk.insert(Occurrence, [*names.split(), "weight"], occurrences())
        Issue.objects.filter(id__in=range(2, issues, issues // 500 * 2)).update(resolved_at=now)
        Term.objects.bulk_create(dictionary.unsaved(site, f"term {n}", f"/{n}/", True) for n in range(5000))
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # as autovacuum does within a minute
    lists: dict[str, Any] = {"/runs?limit=10": Run.objects.all(), "/dictionary?limit=50": Term.objects.all()}
    for run, filters in (
        (runs[-1], {}),
        (runs[-1], {"type": "thin_content"}),
        (runs[-1], {"type": "broken_link"}),
        (runs[-1], {"severity": "critical"}),
        (runs[-1], {"type": "thin_content", "severity": "critical"}),
        (runs[-1], {"resolved": False}),
        (runs[-1], {"resolved": True}),
        (runs[-1], {"state": "new"}),
        (runs[-1], {"state": "fixed"}),
        (runs[RUNS // 2], {}),
        (runs[RUNS // 2], {"type": "broken_link"}),
    ):
        query = "".join(f"&{name}={str(value).lower()}" for name, value in filters.items())
        lists[f"/issues?run={run.id}{query}"] = findings.matching(run, **filters)
    pages = {}
    for path, rows in lists.items():
        last = list(rows.order_by("id").values_list("id", flat=True)[: 11 if "runs" in path else 51])
        pages[path] = f"{path}&cursor={last[-1] if last else 1}"
    return accounts.create_token(accounts.add("benchmark", "admin", None)), pages


def caller(token: str) -> Callable[..., Any]:
    server = HTTPConnection("127.0.0.1", API_PORT)

    def call(path: str, method: str = "GET") -> Any:
        try:
            server.request(method, f"/api/v1/admin/seo-engine{path}", headers={"Authorization": f"Bearer {token}"})
        except ConnectionError:
            server.close()
            raise
        answer = server.getresponse()
        body = answer.read()
        assert answer.status < 300, body
        return json.loads(body)

    return call


def timed(call: Callable[..., Any], paths: list[str], go_on: Callable[[int], bool]) -> dict[str, list[float]]:
    """Milliseconds, from rounds over all the paths."""
    times: dict[str, list[float]] = {path: [] for path in paths}
    while go_on(len(times[paths[0]])):
        for path in paths:
            began = time.perf_counter()
            call(path)
            times[path].append(1000 * (time.perf_counter() - began))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--issues", type=int, default=1_000_000)
    parser.add_argument("--pages", type=int, default=10_000, help="of the site that is crawled meanwhile")
    options = parser.parse_args()
    rig.isolate()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LINKPROOF_HOME"] = f"{folder}/home"
        origin = f"http://127.0.0.1:{rig.PORT}"
        sitegen.generate(Path(folder, "site"), options.pages, origin)
        with database.opened():
            from linkproof.store import config, sites

            token, pages = fill(options.issues)
            config.change(crawled := sites.add(origin, allow_private=True), {"no_external": True})
        paths, call = [*pages, *pages.values()], caller(token)
        command = [rig.need("linkproof"), "serve", "--port", str(API_PORT)]
        with rig.nginx(Path(folder, "site")), subprocess.Popen(command, stdout=subprocess.DEVNULL) as service:
            try:
                while service.poll() is None:
                    with suppress(ConnectionError):
                        call("/runs")
                        break
                    time.sleep(0.1)
                at_rest = timed(call, paths, lambda rounds: rounds < 40)
                run = f"/runs/{call(f'/crawl?site={crawled.id}', 'POST')['id']}"
                busy = timed(call, paths, lambda rounds: rounds < 2 or not call(run)["finished_at"])
                ended = call(run)
            finally:
                service.terminate()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}, {options.issues:,} issues.")
    print(
        f"The crawl: {ended['status']}, {ended['pages_crawled']:,} pages, {len(busy[paths[0]])} rounds of requests.\n"
    )
    print("| 95th percentile, ms | First page | Last page | First, crawling | Last, crawling |\n|---|--:|--:|--:|--:|")
    for first, last in pages.items():
        samples = (times[path] for times in (at_rest, busy) for path in (first, last))
        figures = (statistics.quantiles(sample, n=20, method="inclusive")[-1] for sample in samples)
        print(f"| `{first}` | {' | '.join(f'{figure:.0f}' for figure in figures)} |")


if __name__ == "__main__":
    main()
