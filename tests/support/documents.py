"""Parsed pages for tests that need no server."""

from linkproof.net import Response
from linkproof.page.document import Document

URL = "https://site.test/a/page"


def response(body="", url=URL, content_type="text/html; charset=utf-8", **headers):
    headers = {name.replace("_", "-"): value for name, value in {"content_type": content_type, **headers}.items()}
    return Response(url, 200, headers=headers, body=body.encode() if isinstance(body, str) else body)


def document(*arguments, **options):
    return Document(response(*arguments, **options))
