"""A long list of COCO's results, parsed by DuckDB. Anything unusual is left to `of_coco`, which can explain it."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from offdiag.counting.keys import Key
from offdiag.kinds.boxes.side import Side
from offdiag.sources.files.json_tables import ends_in_bracket

if TYPE_CHECKING:
    from offdiag.sources.files.staging import Staging

_LARGE_FILE = 1 << 20
_FIELDS = (
    "{image_id: 'DOUBLE', category_id: 'DOUBLE', score: 'DOUBLE', bbox: 'DOUBLE[4]', "
    "rotation: 'JSON', angle: 'JSON', attributes: 'JSON'}"
)
_IS_PLAIN = (
    "coalesce(rotation, angle, attributes) IS NULL AND bbox IS NOT NULL AND image_id = image_id::INT8 "
    "AND category_id = category_id::INT8 AND greatest(abs(image_id), abs(category_id)) < 9e15"
)
_NUMBERS = ("score", "bbox[1]", "bbox[2]", "bbox[3]", "bbox[4]")


def parser_of_results(staging: "Staging") -> Callable[[], Side | None]:
    from offdiag.sources.files.database import UnreadableError

    (staged,) = staging.files
    with staged.path.open("rb") as stream:
        head = stream.read(4096)
    has_numbers = re.match(rb"\s*\[\s*\{", head) and not re.search(rb'_id"\s*:\s*"|"file_name"', head)
    if staged.path.stat().st_size < _LARGE_FILE or not has_numbers or not ends_in_bracket(staged.path):
        return lambda: None
    database, doing, path = staging.database, f"Reading {staged.name}", staging.bind_path(staged.path)
    numbers = ", ".join(f"coalesce({number}, 'nan') AS n{place}" for place, number in enumerate(_NUMBERS))
    ids = f"CASE WHEN {_IS_PLAIN} THEN image_id::INT8 ELSE error('unusual') END AS image, category_id::INT8 AS label"
    table = f"read_json({path}, format = 'array', columns = {_FIELDS}, compression = 'uncompressed')"

    def where(position: int) -> str:
        return f"record {position + 1} of {staged.name}"

    def parsed() -> Side | None:
        try:
            # Streaming the result would wait for Python at every chunk, while another thread parses the truth.
            database.rows(f"CREATE OR REPLACE TEMP TABLE results AS SELECT {ids}, {numbers} FROM {table}", doing)
            images, labels, scores, *sides = database.columns("FROM results", doing)
        except UnreadableError:
            return None
        boxes = np.stack(sides).T
        return Side(staged.name, Key(images), Key(labels), boxes, "xywh", where, scores, paths=staging.paths)

    return parsed
