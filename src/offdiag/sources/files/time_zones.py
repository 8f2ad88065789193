"""The time zones in an Arrow schema, and instants as the clocks of such a zone show them.

A schema is a FlatBuffers message (Arrow's Message.fbs and Schema.fbs). Reading four of its fields spares PyArrow.
"""

import struct
from collections.abc import Iterable
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from offdiag.errors import InputError

_HEADER_OF_MESSAGE, _FIELDS_OF_SCHEMA, _ZONE_OF_TIMESTAMP = 2, 1, 1
_NAME_OF_FIELD, _TYPE_TAG_OF_FIELD, _TYPE_OF_FIELD = 0, 2, 3
_TIMESTAMP = 10


def time_zones(message: bytes) -> dict[str, str]:
    """The zone of each column of timestamps that has one."""
    buffer = message[8 if message.startswith(b"\xff" * 4) else 4 :]

    def number(form: str, place: int) -> int:
        return int(struct.unpack_from(f"<{form}", buffer, place)[0])

    def slot(table: int, index: int) -> int:
        layout = table - number("i", table)
        offset = number("H", layout + 4 + 2 * index) if 4 + 2 * index < number("H", layout) else 0
        return offset and table + offset

    def followed(place: int) -> int:
        return place + number("I", place)

    def text(place: int) -> str:
        start = followed(place)
        return buffer[start + 4 : start + 4 + number("I", start)].decode() if place else ""

    fields = followed(slot(followed(slot(followed(0), _HEADER_OF_MESSAGE)), _FIELDS_OF_SCHEMA))
    zones = {}
    for column in (followed(fields + 4 + 4 * place) for place in range(number("I", fields))):
        if buffer[slot(column, _TYPE_TAG_OF_FIELD)] == _TIMESTAMP:
            zones[text(slot(column, _NAME_OF_FIELD))] = text(
                slot(followed(slot(column, _TYPE_OF_FIELD)), _ZONE_OF_TIMESTAMP)
            )
    return {name: zone for name, zone in zones.items() if zone}


def on_clocks_of(zone: str, instants: Iterable[str]) -> list[str]:
    """Instants that are written with their offset; an empty text stays one."""
    try:
        clocks: tzinfo | None = datetime.strptime(zone, "%z").tzinfo if zone[0] in "+-" else ZoneInfo(zone)
        return [text and str(datetime.fromisoformat(text).astimezone(clocks)) for text in instants]
    except (ValueError, KeyError, OverflowError, OSError) as error:
        raise InputError(f"Cannot show the timestamps in their time zone, {zone!r}: {error}.") from None
