import gzip
import io
import json
import sys

import pandas as pd
import pyarrow as pa
import pytest
from sources.files.samples import (
    CELLS,
    FORMATS,
    HEADER,
    RECORDS,
    TABLE,
    as_lines,
    as_parquet,
    as_workbook,
    cells,
    printed_cells,
)

import offdiag as od


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_counts(saved, name):
    assert cells(saved(FORMATS[name], name)) == CELLS


@pytest.mark.parametrize("name", FORMATS)
def test_standard_input_is_recognised_by_its_content(monkeypatch, reported, name):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMATS[name])))
    assert printed_cells(reported("report")) == CELLS


def test_several_files_of_different_formats_add_up(saved):
    paths = [saved(content, name) for name, content in FORMATS.items()]
    assert cells(paths) == {cell: count * len(paths) for cell, count in CELLS.items()}


def test_columns_of_several_files_are_matched_by_name(saved):
    paths = [saved(HEADER + "a,b\n", "1.csv"), saved("Predicted;x;Actual\nb;1;a\n", "2.csv")]
    assert cells(paths) == {("a", "b"): 2}


def test_a_file_without_the_column_is_named(saved, refused):
    assert "2.csv has no column" in refused("report", saved(HEADER + "a,b\n"), saved("actual,x\na,b\n", "2.csv"))


def test_one_file_is_not_counted_twice(saved, refused):
    path = saved(HEADER + "a,b\n")
    assert "named twice" in refused("report", path, path)


def test_every_member_of_a_gzip_file_is_read(saved):
    assert cells(saved(gzip.compress(HEADER.encode()) + gzip.compress(b"a,b\n") * 2)) == {("a", "b"): 2}


@pytest.mark.parametrize("orient", ["split", "records", "index", "columns", "table"])
def test_json_as_pandas_writes_it(saved, orient):
    assert cells(saved(pd.DataFrame(RECORDS).to_json(orient=orient), "data.json")) == CELLS


def test_json_records_under_a_key(saved):
    assert cells(saved(json.dumps({"model": "m", "results": RECORDS}), "data.json")) == CELLS


def test_one_json_line_with_a_list_among_its_fields(saved):
    assert cells(saved(as_lines([{"actual": "a", "predicted": "b", "top": [1, 2]}]), "data.jsonl")) == {("a", "b"): 1}


def test_json_numbers_keep_every_digit(saved):
    big = 10**30
    assert cells(saved(as_lines([{"actual": big, "predicted": big + 1}] * 2), "data.jsonl")) == {(big, big + 1): 2}


def test_parquet_types_compare_by_value(saved):
    content = as_parquet({"actual": [True, False, True], "predicted": pa.array([1, 0, 0], pa.float32())})
    assert cells(saved(content, "data.parquet")) == {(1, 1): 1, (0, 0): 1, (1, 0): 1}


def test_parquet_strings_stored_as_bytes(saved):
    content = as_parquet({"actual": ["é".encode()], "predicted": ["é"], "image": [b"\xff\xd8"]})
    assert cells(saved(content, "data.parquet")) == {("é", "é"): 1}


def test_a_sheet_is_chosen_and_never_guessed(saved, reported, refused):
    path = saved(as_workbook(Old=[TABLE[0], ("x", "y")], New=TABLE), "data.xlsx")
    assert printed_cells(reported("report", path, "--sheet", "new")) == CELLS
    assert "'Old', 'New'. Choose one with --sheet" in refused("report", path)
    assert "no sheet 'Other'" in refused("report", path, "--sheet", "Other")


def test_empty_sheets_do_not_need_a_choice(saved):
    assert cells(saved(as_workbook(Sheet1=[], Sheet2=TABLE), "data.xlsx")) == CELLS


def test_sheet_is_refused_for_other_files(saved, refused):
    assert "--sheet is for workbooks" in refused("report", saved(FORMATS["data.csv"]), "--sheet", "a")


def test_a_stream_can_be_used_twice_inside_a_block():
    with od.File(io.BytesIO(FORMATS["data.csv"])) as file:
        assert file.columns == ["actual", "predicted"]
        assert cells(file) == CELLS


@pytest.mark.parametrize("name", ["p[1].csv", "p*.csv", "p?.csv", "{p1,p2}.csv", "my p (é).csv", "it's; --.csv"])
def test_the_file_that_was_named_is_read(saved, name):
    saved(HEADER + "x,x\n", "p1.csv")
    assert cells(saved(FORMATS["data.csv"], name)) == CELLS


def test_a_folder_named_like_a_partition_changes_nothing(saved):
    assert cells(saved(FORMATS["data.parquet"], "actual=x/data.parquet")) == CELLS


@pytest.mark.parametrize("name", ['a" FROM x; --', "it's", "{table}", "c1", "*", "$1"])
def test_column_names_never_become_sql(saved, name):
    frame = pd.DataFrame({name: ["a", "b"], "guess": ["b", "b"]})
    lines = frame.to_json(orient="records", lines=True)
    for path in saved(frame.to_csv()), saved(frame.to_parquet(), "data.parquet"), saved(lines, "data.jsonl"):
        assert cells(path, actual=name, predicted="guess") == {("a", "b"): 1, ("b", "b"): 1}
