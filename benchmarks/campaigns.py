"""Times the recheck of a stored campaign beside a one-shot check of the same list.

    python benchmarks/campaigns.py [--pages N] [--runs N]

The commands take turns, so that a busy machine slows them alike. All three write the same reports.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import backlinks
import rig


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=5, help="the median is shown")
    options = parser.parse_args()
    rig.isolate()
    with tempfile.TemporaryDirectory() as name, rig.nginx(folder := Path(name)):
        os.environ["LINKPROOF_HOME"] = str(folder / "home")
        os.environ.pop("LINKPROOF_DATABASE_URL", None)
        listed, expected = backlinks.build(folder, options.pages)
        (file := folder / "list.txt").write_text("\n".join(listed))
        once = [
            rig.need("backlink-check"),
            "-i",
            str(file),
            "--target",
            backlinks.TARGET,
            "--anchors",
            backlinks.ANCHOR,
        ]
        commands = {
            "One-shot check": once,
            "`campaign check`": [rig.need("linkproof"), "campaign", "check", "stored", "--out", "reports"],
            "The same file again, with `--campaign`": [*once, "--campaign", "stored"],
        }
        first = measure([*once, "--campaign", "stored"], expected)
        rounds = [[measure(command, expected) for command in commands.values()] for _round in range(options.runs)]
    medians = [sorted(runs, key=lambda run: run.seconds)[(len(runs) - 1) // 2] for runs in zip(*rounds, strict=True)]
    rig.print_header()
    for label, timing in [*zip(commands, medians, strict=True), ("First delivery, into a new database", first)]:
        rig.print_row(label, timing, f"{timing.seconds - medians[0].seconds:+.2f} s")


def measure(command: list[str], expected: Counter[str]) -> rig.Timing:
    timing = rig.measure([*command, "--json"])
    if timing.code:
        sys.exit(timing.errors)
    document = json.loads(timing.output)
    if Counter(link["verdict"] for link in document["links"]) != expected or document.get("changes"):
        sys.exit(f"Wrong result from {command}")
    return timing


if __name__ == "__main__":
    main()
