"""What a response says before its page is parsed."""

from linkproof.audit.records import Answer
from linkproof.net import Response, walls
from linkproof.page import directives


def answer_of(response: Response, *, read: bool) -> Answer:
    """What the status and the headers say."""
    headers = response.headers
    length = headers.get("content-length", "")
    return Answer(
        response.status,
        response.failure,
        response.location,
        response.media_type,
        len(response.body) or (int(length) if length.isdecimal() and len(length) < 16 else None),
        headers.get("content-encoding", "identity") != "identity",
        response.first_byte,
        "x-robots-tag" in headers and bool(directives.first_with("noindex", directives.robots_rules(response, None))),
        bool(walls.challenge_header(response) or walls.wall_marker(response)),
        "retry-after" in headers,
        response.no_such_host,
        response.bad_certificate,
        read=read,
    )


def is_page(response: Response, answer: Answer) -> bool:
    return answer.ok and not answer.silent and response.is_html and bool(response.body) and not response.body.isspace()
