"""The responses behind a claim, as files that anyone can open and hash."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from linkproof.backlinks.results import Capture, Result
from linkproof.reports import files
from linkproof.reports.text import printable


def write_evidence(folder: Path, disputed: Iterable[tuple[Result, list[Capture]]]) -> None:
    files.prepare_folder(folder)
    index = []
    for item, (link, responses) in enumerate(disputed, 1):
        for turn, capture in enumerate(responses, 1):
            # Named .txt, so that opening one shows its markup and runs none of its scripts.
            body, time = folder / f"{item:03}-{turn}-body.txt", capture.time.isoformat(timespec="seconds")
            with files.replacing(body) as draft:
                draft.write_bytes(capture.body)
            files.write_text(folder / f"{item:03}-{turn}-headers.txt", _exchange(capture, time))
            index.append([item, link.source_url, capture.url, time, capture.status, body.name, capture.sha256])
    files.write_csv(folder / "index.csv", ["item", "source_url", "url", "time", "http_status", "file", "sha256"], index)


def _exchange(capture: Capture, time: str) -> Iterator[str]:
    yield f"Received: {time}\nSHA-256 of the body: {capture.sha256}\n\n"
    if capture.rendered:
        yield "The body is this page in Chromium after its scripts had run, not as it was sent.\n\n"
    yield from (f"GET {hop.url}\nHTTP {hop.status}\n\n" for hop in capture.hops)
    yield f"GET {capture.url}\nHTTP {capture.status}\n"
    for name, values in capture.headers.items():
        yield from (f"{printable(f'{name}: {value}')}\n" for value in values.split("\n"))
