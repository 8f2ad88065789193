"""Whatever Python's csv module writes is read back as it reads it."""

import csv
import io
import random
from collections import Counter

import pytest
from sources.files.samples import as_csv, cells

import offdiag as od

PIECES = [*"abé猫,;\t|\"'\\#", " ", '" ', ' "', '""', "\n", "\r\n"]


def random_file(pick):
    texts = ["".join(pick.choices(PIECES, k=pick.randint(1, 5))) for _ in range(4)]
    labels = [text for text in texts if text.strip()] + ["a"]
    header = pick.sample(["actual", "predicted", "note"], 3)
    rows = [pick.choices(labels, k=3) for _ in range(pick.choice([1, 3, 40]))]
    dialect = {
        "delimiter": pick.choice(",;\t|"),
        "lineterminator": pick.choice(["\n", "\r\n"]),
        "quoting": pick.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
    text = as_csv([header, *rows], **dialect)
    if pick.random() < 0.4:  # a second kind of line end sends the file down the line-by-line route
        text += "\r\n\n"
    return text, dialect["delimiter"]


@pytest.mark.parametrize("seed", range(80))
def test_counts_agree(saved, seed):
    text, delimiter = random_file(random.Random(seed))
    records = csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter)
    expected = Counter((record["actual"].strip(), record["predicted"].strip()) for record in records)
    labels = sorted({label for cell in expected for label in cell})
    assert cells(od.File(saved(text), spellings="keep"), labels=labels) == expected
