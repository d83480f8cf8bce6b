"""Dates as sitemaps and structured data must write them."""

import re
from datetime import UTC, datetime


def iso_date(text: str) -> datetime | None:
    """The time that an ISO 8601 year, month, date or date-time names. With no zone it is read as UTC."""
    text = text.strip().upper()
    if re.fullmatch(r"\d{4}(?:-\d\d)?", text):
        text = f"{text}-01-01"[:10]
    try:
        when = datetime.fromisoformat(text)
    except ValueError:
        return None
    return when if when.tzinfo else when.replace(tzinfo=UTC)
