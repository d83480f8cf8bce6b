"""Crawl and audit a site."""
