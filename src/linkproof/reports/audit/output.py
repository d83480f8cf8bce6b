"""Writes an audit's files."""

from pathlib import Path

from linkproof.audit.fixes import fix_list, redirect_map
from linkproof.audit.report import Report
from linkproof.reports import files
from linkproof.reports.audit import document, markdown, page, redirects, sheets


def write_all(report: Report, folder: Path) -> list[Path]:
    """Every format, in place of an earlier run's. The HTML report is the first path. Raises `OutputError`."""
    files.prepare_folder(folder)
    tasks = fix_list(report.issues)
    paths = [folder / name for name in ("report.html", "report.json", "report.md", "issues.csv", "pages.csv")]
    html, json, text, issues, pages = paths
    files.write_text(html, page.document(report, tasks))
    files.write_text(json, document.chunks(report))
    files.write_text(text, markdown.document(report, tasks))
    sheets.write_issues(tasks, issues)
    sheets.write_pages(report, pages)
    return paths + redirects.write(redirect_map(report.issues), folder)


def write_html(report: Report, path: Path) -> None:
    files.write_text(path, page.document(report, fix_list(report.issues)))
