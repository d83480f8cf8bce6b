"""Plain tables for the listing commands."""

from collections.abc import Sequence

import click


def print_table(rows: Sequence[Sequence[str]], sides: str) -> None:
    """`sides` has `<` or `>` for each column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell:{side}{width}}" for cell, side, width in zip(row, sides, widths, strict=True))
        click.echo("  ".join(cells).rstrip())
