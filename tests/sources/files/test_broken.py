"""A damaged file gives a clear error, or the right counts. OFFDIAG_STRESS=20 runs 20 times as many."""

import gzip
import io
import json
import random
import tempfile
import zipfile
from collections import Counter

import pytest
from sources.files.samples import CELLS, FORMATS, HEADER, STRESS, cells, damaged

import offdiag as od

MANY = HEADER + "a,a\n" * 300
RECORD = '{"actual":1,"predicted":1}'

BROKEN = {
    "late long rows": (HEADER + "a,a\nb,b\nb,a\na,b,c\nb,b,c\n", "line 5 has 3 fields"),
    "a long row": ("truth,pred\na,b\nb,b,c\na,a\n", "line 3 has 3 fields"),
    "only long rows": (HEADER + "a,b,c\nb,b,c\n", "line 2 has 3 fields"),
    "a short row": (MANY + "b\n", "line 302 has 1 field"),
    "a short row after a line break": ('actual,predicted,x\na,a,"1\n2"\n\nb,b\n', "line 5 has 2 fields"),
    "an open quote": (HEADER + 'a,a\n"b,b\na,a\n', "line 3 opens a quote"),
    "an open quote at the end": (MANY + 'b,"b', "line 302 opens a quote"),
    "two stray quotes": (HEADER + 'a,"a\nb,b\nb,a"\n', "a quote at line 2 is not closed for 3 lines"),
    "a repeated name": ("actual,predicted,actual\na,b,c\n", "names a column twice: 'actual'"),
    "a repeated header": (MANY + MANY, "header is repeated at line 302"),
    "no rows": (HEADER, "no rows"),
    "only empty rows": (HEADER + ",\n\n", "no rows"),
    "nothing": ("", "is empty"),
    "only space": (" \n\n", "is empty"),
    "zero bytes": (MANY + "b,b\0\0\0", "line 302"),
    "two encodings": ((MANY + "é,a\n" + "a,a\n" * 300_000).encode() + b"\xe9,a\n", "line 300303 is not text"),
    "cut gzip": (gzip.compress(MANY.encode())[:-9], "cut off"),
    "cut zstd": (FORMATS["data.csv.zst"][:-3], "cut off"),
    "cut Parquet": (FORMATS["data.parquet"][:-20], "damaged"),
    "cut workbook": (FORMATS["data.xlsx"][:-200], "not a workbook that can be read"),
    "cut JSON Lines": (f'{RECORD}\n\n{RECORD}\n{{"actual":1,"pre', "line 4 is not valid JSON"),
    "JSON cut after a comma": (f"[{RECORD},{RECORD},", "cut off"),
    "a repeated key": ('{"actual":1,"predicted":1,"actual":0}\n' * 2, "key twice"),
    "lists of two lengths": ('{"actual":[1,2],"predicted":[1]}', "differ in length"),
    "another format": (b"\x89HDF\r\n", "HDF5 format"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_file_gives_the_line_or_the_cause(saved, refused, fault):
    content, cause = BROKEN[fault]
    message = refused("report", saved(content, "data[1]"))
    assert cause in message
    assert tempfile.gettempdir() not in message


def test_json_with_a_comment_is_not_read_as_csv(saved, refused):
    assert "starts with a comment" in refused("report", saved(f"// run 7\n{RECORD}\n", "data.jsonl"))


def test_a_missing_file_and_a_folder(tmp_path, refused):
    assert "No such file" in refused("report", tmp_path / "absent.csv")
    assert "no file to read" in refused("report", tmp_path)


def test_copies_are_removed_after_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(od.InputError):
        cells(od.File(io.BytesIO(gzip.compress(MANY.encode() + b"b\n"))))
    assert not list(tmp_path.iterdir())


def damaged_inside(workbook, pick):
    """Damage to the archive itself is caught by its checksums, and never reaches the parser."""
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as whole, zipfile.ZipFile(stream, "w") as copy:
        target = pick.choice(["sheet1.xml", "sheet1.xml", "workbook.xml", "sharedStrings.xml", "workbook.xml.rels"])
        for name in whole.namelist():
            copy.writestr(name, damaged(whole.read(name), pick) if name.endswith(target) else whole.read(name))
    return stream.getvalue()


def answers_or_refuses(read, path):
    try:
        return read(path)
    except od.InputError as error:
        message = str(error)
    assert "offdiag-" not in message


@pytest.mark.parametrize("name", FORMATS)
def test_damage_gives_an_answer_or_an_input_error(saved, name):
    for seed in range(25 * STRESS):
        content = damaged(FORMATS[name], random.Random(seed))
        found = answers_or_refuses(cells, saved(content, f"{seed}-{name}"))
        if found is not None and name.endswith((".gz", ".xlsx")):  # these have checksums
            assert found == CELLS, seed
        elif found is not None and name.endswith(".jsonl"):
            records = [json.loads(line) for line in content.decode(errors="replace").split("\n") if line.strip()]
            expected = Counter((record["actual"], record["predicted"]) for record in records)
            assert sorted(found.values()) == sorted(expected.values()), seed


def test_damage_inside_a_workbook(saved):
    for seed in range(40 * STRESS):
        answers_or_refuses(cells, saved(damaged_inside(FORMATS["data.xlsx"], random.Random(seed)), f"{seed}.xlsx"))


@pytest.mark.parametrize(
    ("content", "read"),
    [
        (b",a,b,Total\na,5,1,6\nb,2,7,9\nTotal,7,8,15\n", od.ConfusionMatrix.from_counts),
        (b"model,TP,FP,FN,TN\na,5,2,1,19\nb,7,3,4,20\n", od.ConfusionMatrix.from_tables),
        (b"actual;predicted;n\na;a;5\na;b;2\nb;b;7\n", lambda path: cells(path, counts="n")),
        (b"actual,p_a,p_b,w\na,.9,.1,1\nb,.2,.8,2.5\n", lambda path: cells(path, weights="w")),
    ],
)
def test_damage_to_other_shapes(saved, content, read):
    for seed in range(20 * STRESS):
        answers_or_refuses(read, saved(damaged(content, random.Random(seed)), f"{seed}.csv"))
