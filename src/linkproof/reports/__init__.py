"""Results as people read them: terminal, CSV, Markdown, HTML and XLSX."""
