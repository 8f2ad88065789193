"""Instants as the clocks of a time zone show them."""

from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from offdiag.errors import InputError, listing


def one_zone(of_files: Sequence[frozenset[str]], column: str) -> str | None:
    """The zone of a column in several files. One that names none is in UTC."""
    zones = sorted({zone for own in of_files for zone in own or ["UTC"]})
    if len(zones) > 1:
        raise InputError(
            f"Column {column!r} is in the time zones {listing(zones, 3)} in different files, whose days begin at "
            "different times. Bring them to one zone, or count each file apart and merge the counts."
        )
    return zones[0] if all(of_files) else None


def on_clocks_of(zone: str, instants: Iterable[str]) -> list[str]:
    """Instants that are written with their offset; an empty text stays one."""
    try:
        clocks: tzinfo | None = datetime.strptime(zone, "%z").tzinfo if zone[0] in "+-" else ZoneInfo(zone)
        return [text and str(datetime.fromisoformat(text).astimezone(clocks)) for text in instants]
    except (ValueError, KeyError, OverflowError, OSError) as error:
        raise InputError(f"Cannot show the timestamps in their time zone, {zone!r}: {error}.") from None
