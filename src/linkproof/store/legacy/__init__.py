"""Importing the runs, issues and dictionary of an earlier installation: profile, source, records, merge."""
