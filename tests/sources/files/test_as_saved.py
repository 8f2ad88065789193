import csv
import random
import unicodedata

import pandas as pd
import pytest
from sources.files.samples import CELLS, HEADER, RECORDS, ROWS, TABLE, as_csv, as_workbook, cells

import offdiag as od

CLEAN = as_csv()
NUMBERED = [(str(number), *row) for number, row in enumerate(ROWS, 1)]

FORMS = {
    "semicolons": as_csv(delimiter=";"),
    "bars": as_csv(delimiter="|"),
    "sep line": "sep=;\r\n" + as_csv(delimiter=";"),
    "odd sep line": "sep=~\n" + as_csv(delimiter="~"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "BOM and quotes": as_csv(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "CRLF": as_csv(lineterminator="\r\n"),
    "CR": as_csv(lineterminator="\r"),
    "doubled CR": as_csv(lineterminator="\r\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 3),
    "no last line end": CLEAN.rstrip(),
    "end-of-file mark": CLEAN + "\x1a",
    "end-of-file mark on the last row": CLEAN.rstrip() + "\x1a",
    "UTF-16": as_csv(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "UTF-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "title": "Results\n\n" + CLEAN,
    "title with a comma": "Results, model 3\n" + CLEAN,
    "padded title": "Results;\n;\n" + as_csv(delimiter=";"),
    "comments": "# run 7, seed 1\n# of Monday\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,\n  \n"),
    "empty columns": as_csv([("", row[0], "", row[1], "", "") for row in TABLE]),
    "trailing commas": HEADER + as_csv([(*row, "") for row in ROWS]),
    "pandas index": pd.DataFrame(RECORDS).to_csv(),
    "R's write.csv": as_csv([("", *TABLE[0]), *NUMBERED], quoting=csv.QUOTE_ALL),
    "R's write.table": as_csv([TABLE[0], *NUMBERED], quoting=csv.QUOTE_ALL, delimiter=" "),
    "header case": CLEAN.replace(HEADER, "ACTUAL,Predicted\n"),
    "usual names": CLEAN.replace(HEADER, "y_true,Y Pred\n"),
    "padding": CLEAN.replace(",", " ,  ").replace("\n", "\u00a0\n"),
    "padded quotes": as_csv(quoting=csv.QUOTE_ALL).replace(",", "  ,  "),
    "quotes padded with tabs": as_csv(quoting=csv.QUOTE_ALL).replace(",", ",\t"),
    "decomposed accents": CLEAN.replace("é", unicodedata.normalize("NFD", "é"), 2),
    "workbook with a title": as_workbook(a=[("Results",), (), *((None, *row) for row in TABLE)]),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_result(saved, form):
    assert cells(saved(FORMS[form])) == CELLS


@pytest.mark.parametrize(
    ("form", "note"),
    [("title", "Skipped 1 line above the header"), ("empty rows", "empty rows")],
)
def test_the_report_says_what_was_assumed(saved, form, note):
    assert note in " ".join(str(od.ConfusionMatrix.compute(data=saved(FORMS[form])).report()).split())


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_first_accent_that_comes_late(saved, encoding):
    content = (HEADER + "a,a\n" * 300_000 + "café,a\n").encode(encoding)
    assert cells(od.File(saved(content), encoding=encoding)) == {("a", "a"): 300_000, ("café", "a"): 1}


@pytest.mark.parametrize("shift", range(3))
def test_utf8_on_one_long_line(saved, shift):
    content = "[" + " " * shift + ",".join(['{"actual":"%s","predicted":"€"}' % ("€" * 500)] * 1500) + "]"
    assert cells(saved(content, "data.json")) == {("€" * 500, "€"): 1500}


@pytest.mark.parametrize("seed", range(25))
def test_valid_utf8_is_never_taken_for_something_else(saved, seed):
    pick = random.Random(seed)
    alphabet = pick.sample("éÃ©ß€™µ§¤猫ガ뿌Жש😀✅№℃^~", 3)
    label = "".join(pick.choices(alphabet, k=pick.choice([1, 2, 5, 40])))
    rows = pick.choice([1, 50, 3000])
    content = "actual,predicted,note\n" + f"{label},x,charset=windows-1252\n" * rows
    assert cells(saved(content)) == {(label, "x"): rows}


@pytest.mark.parametrize("label", ["é", "É", "ß", "€", "ñu", "Ærø", "½", "Straße™", "naïve façade"])
def test_windows_1252(saved, label):
    assert cells(od.File(saved(f"{HEADER}{label},x\n".encode("cp1252")), encoding="cp1252")) == {(label, "x"): 1}


@pytest.mark.parametrize(
    ("delimiter", "first", "second"),
    [
        (",", "1200.5", "2"),
        (",", "1.2005e3", "2.0"),
        (",", "1,200.5", "2"),
        (",", "1200,5", "2"),
        (";", "1200,5", "2"),
        (";", "1200.5", "2"),
        (";", "1.200,5", "2"),
        (";", "1\u202f200,5", "2,000"),
        ("\t", " 1200,5 ", "2"),
    ],
)
def test_numbers_in_any_notation(saved, delimiter, first, second):
    content = as_csv([("actual", "predicted", "w"), ("a", "a", first), ("a", "b", second)], delimiter=delimiter)
    assert cells(saved(content), weights="w") == {("a", "a"): 1200.5, ("a", "b"): 2}


@pytest.mark.parametrize(("delimiter", "number"), [(",", "1,500"), (",", "1 500"), (";", "1500,0"), (",", "1.500E+03")])
def test_counts_in_any_notation(saved, delimiter, number):
    content = as_csv([("actual", "predicted", "n"), ("a", "a", number), ("a", "b", 2)], delimiter=delimiter)
    assert cells(saved(content), counts="n") == {("a", "a"): 1500, ("a", "b"): 2}


@pytest.mark.parametrize(
    ("delimiter", "number", "option"),
    [(",", "1,500", "--weight"), (";", "1.500", "--weight"), (";", "1.500", "--count"), ("\t", "1.000", "--count")],
)
def test_a_number_that_reads_two_ways_is_not_guessed(saved, refused, delimiter, number, option):
    content = as_csv([("actual", "predicted", "w"), ("a", "b", 2), ("a", "a", number)], delimiter=delimiter)
    assert f"'{number}' at line 3 of data.csv could be a decimal" in refused("report", saved(content), option, "w")
