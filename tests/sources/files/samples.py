"""One small table, in every format."""

import csv
import gzip
import io
import json
import os
import sys
from collections import Counter

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

import offdiag as od

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HEADER = "actual,predicted\n"
ROWS = [("café", "café"), ("dog", "café"), ("dog", "dog"), ("big cat", "dog"), ("dog", "dog"), ("big cat", "big cat")]
TABLE = [("actual", "predicted"), *ROWS]
CELLS = dict(Counter(ROWS))
RECORDS = [dict(zip(TABLE[0], row, strict=True)) for row in ROWS]


def as_csv(rows=TABLE, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def as_parquet(columns):
    stream = io.BytesIO()
    pq.write_table(pa.table(columns), stream)
    return stream.getvalue()


def as_workbook(**sheets):
    workbook, stream = openpyxl.Workbook(), io.BytesIO()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(stream)
    return stream.getvalue()


def as_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


FORMATS = {
    "data.csv": as_csv().encode(),
    "data.tsv": as_csv(delimiter="\t").encode(),
    "data.csv.gz": gzip.compress(as_csv().encode(), mtime=0),
    "data.csv.zst": zstd.compress(as_csv().encode()),
    "data.parquet": as_parquet(pa.Table.from_pylist(RECORDS)),
    "data.jsonl": as_lines(RECORDS).encode(),
    "data.jsonl.gz": gzip.compress(as_lines(RECORDS).encode(), mtime=0),
    "array.json": json.dumps(RECORDS, indent=1).encode(),
    "object.json": json.dumps(pa.Table.from_pylist(RECORDS).to_pydict()).encode(),
    "data.xlsx": as_workbook(results=TABLE),
}


def cells_of(matrix):
    return {(cell.actual, cell.predicted): cell.count for cell in matrix.cells() if cell.count}


def cells(data, **options):
    return cells_of(od.ConfusionMatrix.compute(data=data, **options))


def printed_cells(report):
    return {(cell["actual"], cell["predicted"]): cell["count"] for cell in report["cells"] if cell["count"]}


STRESS = int(os.environ.get("OFFDIAG_STRESS", "1"))


def damaged(content, pick):
    content = bytearray(content)
    for _ in range(pick.randint(1, 3)):
        start = pick.randrange(len(content) + 1)
        stop = pick.choice([start, start + 1, start + 1, start + 1, start + 9, len(content)])
        marks = [b"", b'"', b",", b"\n", b"\r", b"\0", b"[", b"}", b"9" * 12, pick.randbytes(1), pick.randbytes(4)]
        content[start:stop] = pick.choice(marks)
    return bytes(content)
