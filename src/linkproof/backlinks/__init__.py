"""Verify a delivered list of backlinks."""
