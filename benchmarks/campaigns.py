"""Times a campaign of 2,000 links and one of 20,000: its commands, its API and its admin pages.

    python benchmarks/campaigns.py [--pages N] [--runs N]

The commands stand beside a one-shot check of the same list, and all write the same reports. A check in the service is
timed from the request to its end. The one that the admin pages start also prepares the claim.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import backlinks
import rig
from service import caller
from visiting import PASSWORD, Visitor, serving

CAMPAIGN = "/campaigns/1"
ROUTES = ["/campaigns", f"{CAMPAIGN}/links", f"{CAMPAIGN}/links?view=missing", f"{CAMPAIGN}/links?q=post-77.html"]
SCREENS = {
    "Campaigns": "/campaigns",
    "Links": f"{CAMPAIGN}/",
    "Links, last page": f"{CAMPAIGN}/?page=999999",
    "Links searched": f"{CAMPAIGN}/?q=post-77.html",
    "One link": f"{CAMPAIGN}/links/2",
    "Changes": f"{CAMPAIGN}/changes",
    "Deliveries": f"{CAMPAIGN}/deliveries",
}
REQUESTS = 7


def linkproof(*arguments: str, typed: str = "") -> str:
    done = subprocess.run(
        [rig.need("linkproof"), *arguments], input=typed, stdout=subprocess.PIPE, text=True, check=True
    )
    return done.stdout.strip()


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def commands(file: Path, expected: Counter[str], runs: int) -> dict[str, str]:
    storing = backlinks.ours(file, "--campaign", "stored")
    timings = {"First delivery, into a new database": [rig.measure(storing)]}
    again = {
        "One-shot check": backlinks.ours(file),
        "`campaign check`": [rig.need("linkproof"), "campaign", "check", "stored", "--out", "reports", "--json"],
    }
    for _round in range(runs):  # in turns, so that a busy machine slows them alike
        for name, command in again.items():
            timings.setdefault(name, []).append(rig.measure(command))
    for own in timings.values():
        for timing in own:
            backlinks.verdicts(timing, expected)
            if json.loads(timing.output).get("changes"):
                sys.exit("A check of unchanged pages found changes.")
    figures = {name: statistics.median(timing.seconds for timing in own) for name, own in timings.items()}
    figures["`campaign show`"] = seconds(partial(linkproof, "campaign", "show", "stored"))
    figures["`campaign show --json`"] = seconds(partial(linkproof, "campaign", "show", "stored", "--json"))
    return {name: f"{figure:.2f} s" for name, figure in figures.items()}


def check(start: Callable[[], object], call: Callable[..., Any], expected: Counter[str]) -> None:
    start()
    while not (last := call(f"{CAMPAIGN}/checks?limit=1")["items"][0])["finished_at"]:
        time.sleep(0.1)
    if last["status"] != "completed" or any(last["counts"][name] != count for name, count in expected.items()):
        sys.exit(f"Wrong result: {last}")


def service(expected: Counter[str]) -> dict[str, str]:
    linkproof("campaign", "set", "stored", "--allow-private", "--schedule", "off")
    linkproof("user", "add", "admin", "--role", "admin", "--password-stdin", typed=PASSWORD)
    call = caller(linkproof("token", "create", "admin"))
    with serving():
        visitor = Visitor()
        starts = {
            "A check through the API": partial(call, f"{CAMPAIGN}/checks", "POST"),
            "**Check now**, with the claim": partial(visitor.submit, f"{CAMPAIGN}/", f"{CAMPAIGN}/check"),
        }
        figures = {name: f"{seconds(partial(check, start, call, expected)):.2f} s" for name, start in starts.items()}
        requests = {f"API: `{route}`": partial(call, route) for route in ROUTES}
        requests |= {f"Page: {name}": partial(visitor.get, path) for name, path in SCREENS.items()}
        for name, request in requests.items():
            figures[name] = f"{1000 * statistics.median(seconds(request) for _ in range(REQUESTS)):.0f} ms"
    return figures


def measure(folder: Path, pages: int, runs: int) -> dict[str, str]:
    os.environ["LINKPROOF_HOME"] = str(folder / f"home-{pages}")
    listed, expected = backlinks.build(folder, pages)
    rows = (f"{url},{40 + number % 90} EUR,Vendor {number % 7}" for number, url in enumerate(listed))
    (file := folder / "list.csv").write_text("\n".join(["url,price,vendor", *rows]))
    return commands(file, expected, runs) | service(expected)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=5, help="of each command at the usual size; the median is shown")
    options = parser.parse_args()
    rig.isolate()
    os.environ.pop("LINKPROOF_DATABASE_URL", None)
    with tempfile.TemporaryDirectory() as name, rig.nginx(folder := Path(name)):
        usual, large = measure(folder, options.pages, options.runs), measure(folder, 10 * options.pages, 1)
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print(f"| | {options.pages:,} links | {10 * options.pages:,} links |\n|---|--:|--:|")
    for name, figure in usual.items():
        print(f"| {name} | {figure} | {large[name]} |")


if __name__ == "__main__":
    main()
