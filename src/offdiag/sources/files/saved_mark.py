"""Telling saved counts from a table in JSON."""

import re
from pathlib import Path

SAVED_MARK = "offdiag-counts"


def is_saved(path: Path) -> bool:
    """Whether a plain file holds saved counts, also if a tool has sorted its keys."""
    with path.open("rb") as stream:
        head = stream.read(256)
        stream.seek(max(0, path.stat().st_size - 512))
        ends = head + stream.read()
    return head.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"{" and bool(
        re.search(rb'"format"\s*:\s*"%b"' % SAVED_MARK.encode(), ends)
    )
