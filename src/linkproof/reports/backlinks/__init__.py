"""A backlink check as people read it: the summary, the CSV, Markdown, HTML and JSON reports, and the claim."""
