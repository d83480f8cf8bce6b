"""Internal links from a dictionary. It only inserts: without the insertions, a page is its original bytes."""
