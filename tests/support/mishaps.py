"""For tests that disturb an audit: a site to crawl, what must come out the same, and a disk that really fills."""

import errno
import subprocess
from contextlib import suppress
from pathlib import Path

from support.audits import serve
from support.needs import missing, program
from support.pages import anchors, page, words


def publish(web, pages, filler=""):
    """A site with dead links and thin pages, which other processes can reach. Returns its origin."""
    origin = web.local("site", "")
    for number in range(pages):
        onward = [f"/{(number * 20 + step) % pages or ''}" for step in range(1, 21)] + [f"/gone{number % 7}"]
        text = words(number, 20 + number % 90)
        serve(web, {f"/{number or ''}": page(anchors(*onward), text=text, after=filler)}, origin)
    return origin


def findings(document):
    run = document["run"]
    return run["status"], run["pages_crawled"], [{**issue, "state": None} for issue in document["issues"]]


class SmallDisk:
    """A tmpfs over `folder`, in a mount namespace that ends with us. A command that follows `within` sees it."""

    def __init__(self, folder):
        folder.mkdir()
        script = 'mount -t tmpfs -o size=64m tmpfs "$0" && echo mounted && exec cat'
        command = [program("unshare"), "--mount", "sh", "-c", script, folder]
        self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not self._holder.stdout.readline():
            self.close()
            missing("the right to mount a tmpfs, which root has on Linux")
        self.within = [program("nsenter"), f"--target={self._holder.pid}", "--mount"]
        self._ballast = Path(f"/proc/{self._holder.pid}/root{folder}/ballast")

    def fill(self):
        with self._ballast.open("ab", buffering=0) as file:
            try:
                while True:
                    file.write(bytes(1 << 20))
            except OSError as error:
                assert error.errno == errno.ENOSPC

    def free(self):
        with suppress(FileNotFoundError):
            self._ballast.unlink()

    def close(self):
        self._holder.communicate()
