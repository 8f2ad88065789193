"""Plain text, aligned by display width."""

import textwrap

from offdiag.render.document import Command, Document, Table, printable

WIDTH = 100
_GAP = "  "
_NARROWEST_WRAP = 30


def display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def render(document: Document) -> str:
    parts: list[str] = []
    for section in document.sections:
        lines = [printable(section.title)] if section.title else []
        for block in section.blocks:
            if isinstance(block, Command):
                lines.append(f"  {printable(block)}")
            else:
                lines += _table(block) if isinstance(block, Table) else _wrap(printable(block), WIDTH, "  ")
        parts += ["\n".join(lines)] if lines or not parts else []
    return "\n\n".join([(printable(document.title) + "\n" + parts[0]).rstrip("\n"), *parts[1:]])


def _wrap(text: str, width: int, indent: str = "") -> list[str]:
    return textwrap.wrap(text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


def _table(table: Table) -> list[str]:
    rows = [[printable(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]
    lines = [" " * widths[0] + _GAP + printable(table.spanner)] if table.spanner else []
    before_last = sum(widths[:-1]) + len(_GAP) * (len(widths) - 1)
    for row in rows:
        overflow: list[str] = []
        if table.align[-1] == "l" and WIDTH - before_last >= _NARROWEST_WRAP:
            row[-1], *overflow = _wrap(row[-1], WIDTH - before_last) or [""]
        cells = [_pad(cell, width, side) for cell, width, side in zip(row, widths, table.align, strict=True)]
        lines += [_GAP.join(cells).rstrip(), *(" " * before_last + line for line in overflow)]
    return lines


def _pad(cell: str, width: int, side: str) -> str:
    padding = " " * (width - display_width(cell))
    return cell + padding if side == "l" else padding + cell
