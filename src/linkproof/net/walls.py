"""Bot walls. They are recognised so that their pages are never judged; none is ever worked around."""

import re

from linkproof.net.messages import Response

_TINY = 32_000
_MARKERS = (b"_Incapsula_Resource", b"_cf_chl_opt", b"captcha-delivery.com", b"anubis_challenge")
# A pattern that starts with one fixed byte is the quickest search there is, and nearly every page fails these two.
_HINTS = (re.compile(rb"_(?:Incap|cf_chl|chall)"), re.compile(rb"-[d]elivery\."))
_HEADERS = ("x-amzn-waf-action", "sg-captcha", "x-vercel-mitigated")
_NOT_TEXT = re.compile(rb"<(script|style)\b.*?(?:</\1|\Z)|<[^<>]*>|\s+", re.DOTALL | re.IGNORECASE)


def challenge_header(response: Response) -> str | None:
    """The header line that announces a challenge, at any status. A CDN's ordinary headers prove nothing."""
    headers = response.headers
    if "challenge" in headers.get("cf-mitigated", "").lower():
        return "cf-mitigated: challenge"
    return next((f"{name}: {headers[name]}" for name in _HEADERS if name in headers), None)


def wall_marker(response: Response) -> str | None:
    """The marker of a wall in a page that has next to no text. Real pages behind a wall's vendor carry them too."""
    body = response.body
    if len(body) > _TINY or not any(hint.search(body) for hint in _HINTS):
        return None
    marker = next((marker for marker in _MARKERS if marker in body), None)
    return marker.decode() if marker and len(_NOT_TEXT.sub(b"", body)) < 600 else None


def is_wall(response: Response) -> bool:
    return bool(challenge_header(response) or wall_marker(response))
