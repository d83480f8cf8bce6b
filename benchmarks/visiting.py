"""A real `linkproof serve`, and its administrator at the admin pages."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener

import rig

PORT = 8000
PASSWORD = "a benchmark's own"


@contextmanager
def serving() -> Iterator[None]:
    with subprocess.Popen([rig.need("linkproof"), "serve", "--port", str(PORT)], stdout=subprocess.PIPE) as service:
        try:
            assert service.stdout and service.stdout.readline(), "linkproof serve did not start"
            yield
        finally:
            service.terminate()


class Visitor:
    def __init__(self) -> None:
        self._opener = build_opener(HTTPCookieProcessor())
        self.submit("/login", "/login", name="admin", password=PASSWORD)

    def get(self, path: str, body: bytes | None = None) -> str:
        with self._opener.open(f"http://127.0.0.1:{PORT}{path}", body) as answer:
            return answer.read().decode()

    def submit(self, page: str, action: str, **fields: str) -> str:
        token = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', self.get(page))[0]
        return self.get(action, urlencode({**fields, "csrfmiddlewaretoken": token}).encode())
