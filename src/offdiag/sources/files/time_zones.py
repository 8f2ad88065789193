"""Instants as the clocks of a time zone show them."""

from collections.abc import Iterable
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from offdiag.errors import InputError


def on_clocks_of(zone: str, instants: Iterable[str]) -> list[str]:
    """Instants that are written with their offset; an empty text stays one."""
    try:
        clocks: tzinfo | None = datetime.strptime(zone, "%z").tzinfo if zone[0] in "+-" else ZoneInfo(zone)
        return [text and str(datetime.fromisoformat(text).astimezone(clocks)) for text in instants]
    except (ValueError, KeyError, OverflowError, OSError) as error:
        raise InputError(f"Cannot show the timestamps in their time zone, {zone!r}: {error}.") from None
