"""The tables."""

from linkproof.store.models.audits import ACTIVE, AllSources, Issue, JournalBatch, Occurrence, Page, Run
from linkproof.store.models.sites import Setting, Site

__all__ = ["ACTIVE", "AllSources", "Issue", "JournalBatch", "Occurrence", "Page", "Run", "Setting", "Site"]
