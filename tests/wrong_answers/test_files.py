"""Files that parse, and would be misread."""

import re
import zipfile

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import offdiag as od

HEADER = "actual,predicted\n"
compute, multilabel = od.ConfusionMatrix.compute, od.MultilabelConfusion.compute


def accuracy(report):
    return report["metrics"]["accuracy"]["value"]


@pytest.fixture
def workbook(tmp_path):
    def save(*rows, name="book.xlsx"):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(tmp_path / name)
        return tmp_path / name

    return save


@pytest.mark.parametrize("fault", ["#REF!", "#DIV/0!", "=4+6"])
def test_a_faulty_cell_of_a_matrix_or_a_table_is_named(workbook, saved, refused, fault):
    matrix = workbook([None, "cat", "dog"], ["cat", 50, fault], ["dog", 5, 100])
    assert "cell C2" in refused("report", matrix, "--matrix")
    assert "cell C2" in refused("report", saved(HEADER + "cat,cat\ndog,cat\n"), "--costs", matrix)
    assert "cell B2" in refused("report", saved(HEADER + "a,a\n"), "--relabel", workbook(["from", "to"], ["a", fault]))
    assert "cell B2" in refused("report", workbook(["TP", "FP", "FN", "TN"], [1, fault, 3, 4]))


def test_an_error_among_rows_is_missing(workbook, refused, reported):
    path = workbook(["actual", "predicted"], ["a", "a"], ["#REF!", "#N/A"], ["b", "#VALUE!"])
    assert "missing value" in refused("report", path, "--na", "?")
    found = reported("report", path, "--missing", "drop")
    assert (found["n"], found["set_aside"]["missing"]) == (1, 2)
    scores = workbook(["actual", "score"], [0, 0.1], [1, 0.9], [1, "#DIV/0!"])
    assert reported("threshold", scores, "--missing", "drop")["set_aside"]["missing"] == 1


def test_a_formula_without_a_value_is_refused_where_it_is_read(workbook, refused, reported):
    path = workbook(["actual", "predicted", "score"], [0, 0, 0.1], [1, 1, "=1/2"], ["=A2", "=B2", "=C2"])
    assert "cell A4" in refused("report", path, "--missing", "drop")
    path = workbook(["actual", "predicted", "score"], [0, 0, 0.1], [1, 1, "=1/2"])
    assert "cell C3" in refused("threshold", path, "--missing", "drop")
    assert reported("report", path)["n"] == 2
    assert reported("report", workbook(["TP", "FP", "FN", "TN", "F1"], [0, 0, 3, 4, "#DIV/0!"]))["n"] == 7


@pytest.mark.parametrize(("value", "n"), [("10", 165), ("0", None)])
def test_a_saved_value_is_read_but_a_placeholder_is_not(workbook, tmp_path, refused, reported, value, n):
    with zipfile.ZipFile(workbook([None, "a", "b"], ["a", 50, "=4+6"], ["b", 5, 100])) as source:
        entries = {name: source.read(name).decode() for name in source.namelist()}
    with zipfile.ZipFile(path := tmp_path / "computed.xlsx", "w") as target:
        for name, xml in entries.items():
            target.writestr(name, re.sub(r"</f><v ?(/>|></v>)", f"</f><v>{value}</v>", xml))
    assert reported("report", path, "--matrix")["n"] == n if n else "C2" in refused("report", path, "--matrix")


@pytest.mark.parametrize("word", ["-nan", "-NaN", "-nan(ind)", "#SPILL!", "#CALC!", "#WERT!"])
def test_words_for_no_value(saved, word):
    assert compute(data=saved(f"{HEADER}1,1\n0,{word}\n"), missing="drop").set_aside.missing == 1


def test_signed_nan_and_zero(tmp_path, saved, refused):
    pq.write_table(pa.table({"actual": [0.0, 1, 0], "predicted": [-0.0, 1, -np.nan]}), path := tmp_path / "p.parquet")
    for data in path, od.File(path, na="?"), saved(HEADER + "0.0,-0.0\n-0.0,0\n1,nan\n"):
        matrix = compute(data=data, missing="drop")
        assert (matrix.labels, matrix.accuracy, matrix.set_aside.missing) == ((0, 1), 1, 1)
    assert "'inf' among numbers" in refused("report", saved(HEADER + "0,0\n1,inf\n"))


def test_columns_that_differ_by_case(tmp_path):
    columns = {"nested": [{"Label": 1}] * 2, "label": ["a", "b"], "Label": ["b", "a"], "pred": ["a", "b"]}
    pq.write_table(pa.table(columns), path := tmp_path / "p.parquet")
    assert [compute(name, "pred", data=path).accuracy for name in ("label", "Label")] == [1, 0]
    with pytest.raises(od.InputError, match="Label_1"):
        compute("Label", "pred", data=duckdb.read_parquet(str(path)))


STRAY = 'text,actual,predicted\n"he said hi,a,a\nfoo,a,b\nbar,b,a\nthe 5",b,b\nok,a,a\n'


@pytest.mark.parametrize("mark", ",\t;")
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("command", ["report", "report --examples text", "clusters", "report --multilabel"])
def test_stray_quotes_do_not_swallow_rows(saved, refused, mark, end, command):
    assert "line 2" in refused(*command.split(), saved(STRAY.replace(",", mark).replace("\n", end)))


def test_nor_among_many_rows_or_scores_or_in_a_mapping(saved, refused):
    rows = "x,0,0.5\ny,1,0.7\n" * 500
    assert "line 1002" in refused("threshold", saved(f'text,actual,score\n{rows}"a,0,0.1\nb",1,0.3\n{rows}'))
    mapping = saved('from,to\na,"x\nb,y"\n', "mapping.csv")
    assert "spans several rows" in refused("report", saved(HEADER + "a,b\n"), "--relabel", mapping)


@pytest.mark.parametrize("options", [[], ["--examples", "text"]])
def test_texts_of_several_lines_are_read(saved, reported, options):
    texts = ["Dear Ann, Bo, Cy\nthanks", "one, two, three\nfour, five, six\nseven", "a\n\nb,c", "1,000,000\nok"]
    frame = pd.DataFrame({"text": texts, "actual": list("abab"), "predicted": list("abba")})
    assert reported("report", saved(frame.to_csv(index=False)), *options)["n"] == 4
    assert reported("report", saved('text\tactual\tpredicted\n"Jaws" is great\ta\ta\nno\tb\ta\n'), *options)["n"] == 2


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [("support", 60, 105), ("errors", 10, 5), ("TP", 50, 100), ("Anzahl", 60, 105), ("Fehler", 10, 5), ("ok", 50, 100)],
)
def test_other_columns_of_a_matrix_are_no_classes(saved, refused, reported, name, first, second):
    path = saved(f",{name},cat,dog\ncat,{first},50,10\ndog,{second},5,100\n")
    assert name in refused("report", path, "--matrix")
    for frame in pd.read_csv(path, index_col=0), pd.read_csv(path, index_col=0).T:
        with pytest.raises(od.InputError, match=name):
            od.ConfusionMatrix.from_counts(frame)
    assert reported("report", path, "--matrix", "--labels", f"cat,dog,{name}")["n"] == 165 + first + second


def test_a_class_may_be_only_predicted(saved, reported):
    assert reported("report", saved(",cat,dog,fox\ncat,50,10,7\ndog,5,100,9\n"), "--matrix")["n"] == 181


@pytest.mark.parametrize(
    "content", ['"","0","1"\n"1",50,10\n"2",5,100\n', ",1,2\n0,50,10\n1,5,100\n", ",1,0\n0,5,1\n1,2,9\n"]
)
def test_row_numbers_are_no_classes(saved, refused, content):
    assert "only number them" in refused("report", saved(content), "--matrix")


def test_nor_in_a_frame_unless_it_is_a_crosstab():
    with pytest.raises(od.InputError, match="only number them"):
        od.ConfusionMatrix.from_counts(pd.DataFrame([[50, 10], [5, 100]], columns=[1, 2]))
    assert od.ConfusionMatrix.from_counts(pd.crosstab(np.array([1, 2]), np.array([1, 0]))).accuracy == 0.5


def test_shares_are_no_counts_by_any_route():
    with pytest.raises(od.InputError, match="shares"):
        od.ConfusionMatrix.from_counts([[0.9, 0.1], [0.25, 0.75]])


@pytest.mark.parametrize("last", ["Total,Total", "Total,", "TOTAL:,4", "Grand Total,4", "Gesamt,Gesamt"])
@pytest.mark.parametrize("command", ["report", "clusters", "report --multilabel"])
def test_a_total_among_rows_is_refused(saved, refused, last, command):
    assert "line 5" in refused(*command.split(), saved(f"{HEADER}a,a\nb,a\nb,b\n{last}\n"))


def test_so_it_is_in_a_frame_and_as_bare_sums(saved, refused, reported):
    path = saved(f"{HEADER}a,a\nb,a\nTotal,Total\n")
    with pytest.raises(od.InputError, match="total"):
        compute(data=pd.read_csv(path))
    assert [reported("report", path, *way)["n"] for way in (["--ignore", "Total"], ["--labels", "a,b,Total"])] == [2, 3]
    assert reported("report", saved(HEADER + "TOTAL,TOTAL\nTOTAL,DATE\nDATE,DATE\n"))["n"] == 3
    assert "sums" in refused("report", saved("id," + HEADER + "x,1,1\nx,0,1\n" * 4 + "Total,4,8\n"))
    counts = "site,actual,predicted,n\nx,a,a,3\ny,a,b,4\nTotal,a,a,3\nTotal,a,b,4\n"
    assert "counted twice" in refused("report", saved(counts), "--count", "n", "--by", "site")


@pytest.mark.parametrize("mark", " /+")
def test_labels_between_other_marks(saved, refused, reported, mark):
    path = saved(HEADER + "clear primary,primary clear\nhaze primary,haze\nwater,water\n".replace(" ", mark))
    assert f"--delimiter {mark!r}" in refused("report", path, "--multilabel")
    assert reported("report", path, "--delimiter", mark)["metrics"]["micro_f1"]["value"] == pytest.approx(8 / 9)
    with pytest.raises(od.InputError, match="delimiter"):
        multilabel(data=pd.read_csv(path))


def test_lists_as_r_writes_them_and_labels_with_a_space(saved, refused):
    path = saved(HEADER + '"c(""a"", ""b"")",a\ncharacter(0),"c(""b"", ""a"")"\n')
    assert multilabel(data=path).per_class("recall") == {"a": 1, "b": 0}
    assert "--multilabel" in refused("report", path)
    assert "--multilabel" in refused("report", saved(HEADER + "a|b,b|a\n"))
    assert multilabel(data=saved(HEADER + "New York,New York\nRome,\n")).labels == ("New York", "Rome")


def test_empty_rows_at_the_end_are_no_items(saved):
    assert multilabel(data=saved(HEADER + "a|b,a\n,\nb,b\n,\n ,\n\n,\n")).n == 3


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "a|b,a\nNaN,NaN\nb,\n",
        '{"actual": "a|b", "predicted": "a"}\n{"actual": null, "predicted": null}\n{"actual": "b", "predicted": ""}\n',
        '{"actual": "a|b", "predicted": "a"}\n{"actual": ""}\n{"actual": "b", "predicted": ""}\n',
        '{"actual": ["a"], "predicted": ["a"]}\n{"actual": []}\n{"actual": ["b"], "predicted": []}\n',
    ],
)
def test_no_value_is_not_no_labels(saved, refused, content):
    assert "missing value in 1 row, first at line" in refused("report", saved(content), "--multilabel")
    tags = multilabel(data=saved(content), missing="drop")
    assert (tags.n, tags.set_aside.missing) == (2, 1)


@pytest.mark.parametrize(
    ("encoding", "labels"), [("shift_jis", ["三", "姉"]), ("gbk", ["且", "球"]), ("cp1252", ["É", "ñ"])]
)
def test_an_encoding_is_never_guessed(saved, refused, reported, encoding, labels):
    path = saved((HEADER + ",".join(labels) + "\n").encode(encoding))
    assert "--encoding" in refused("report", path)
    names = saved(f"id,name\n{labels[0]},{labels[1]}\n".encode(encoding), "names.csv")
    found = reported("report", path, "--encoding", encoding, "--names", names)
    assert (found["labels"], accuracy(found), found["classes"][0]["name"]) == (labels, 0, labels[1])
    lines = saved((f'{{"actual": "{labels[0]}", "predicted": "x"}}\n' * 2).encode(encoding), "data.jsonl")
    assert "--encoding" in refused("report", lines)


@pytest.mark.parametrize("encoding", ["nonsense", "hex"])
def test_an_unknown_encoding(saved, refused, encoding):
    assert "no encoding" in refused("report", saved(HEADER + "a,a\n"), "--encoding", encoding)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (HEADER + 'a,"a\nb,b\nb,a"\n', []),
        (HEADER + '"[a, b]","[a, c]"\n', []),
        (HEADER + "cat,0\ndog,1\n", []),
        (HEADER + "".join(f"1,0.{digits}1\n" for digits in range(99)), []),
        ("actual,predicted,n\na,a,5\nb,b,7\nAll,All,12\n", ["--count", "n"]),
        (",a,b,Gesamt\na,5,1,6\nb,2,7,9\n", ["--matrix"]),
        (",a,b\na,0.9,0.1\nb,0.2,0.8\n", ["--matrix"]),
    ],
)
def test_keeping_spellings_switches_off_no_other_guard(saved, refused, content, options):
    path = saved(content)
    assert refused("report", path, *options, "--spellings", "keep") == refused("report", path, *options)


@pytest.mark.parametrize(
    "content",
    [
        'actual,predicted,text\na,a,"quoted\nb,c,plain\nb,b,of 5"\na,a,x\n',
        'text,actual,predicted\n"quoted,a,a\nplain,c,c\nof 5",b,b\nx,a,a\n',
    ],
)
def test_stray_quotes_are_refused_whichever_labels_they_swallow(content, saved, refused):
    assert "quote" in refused("report", saved(content))


@pytest.mark.parametrize(
    "content",
    [
        "id,actual,predicted\n1,1,1\n2,1,1\n3,1,1\n4,0,0\nTotal,3,3\n",
        "actual,predicted\n" + "1,1\n0,0\n" * 80 + "Total,80\n",
    ],
)
def test_a_row_of_totals_is_refused_wherever_its_word_stands(content, saved, refused):
    assert "Remove th" in refused("report", saved(content))


@pytest.mark.parametrize("title", ["index", "idx"])
def test_row_numbers_are_not_labels(title, saved, refused):
    refused("report", saved(f"{title},predicted\n" + "".join(f"{row},{row % 2}\n" for row in range(20))))


def test_a_list_that_ends_in_zero_is_no_decimal(saved, reported):
    path = saved("actual,predicted\n0,1\n1,1\n2,2\n255,0\n")
    assert reported("report", path, "--ignore", "255,0")["n"] == 2
    assert reported("report", saved("actual,predicted\n0,1\n1,1\n"), "--labels", "1,0")["labels"] == [1, 0]


@pytest.mark.parametrize(
    ("first", "second", "options", "cause"),
    [
        ("1,0\n2,1\n3,0\n", "1,0\n3,0\n3,0\n", ["--no-header"], "Choose with --actual"),
        ("index,file,label\n0,x,0\n1,y,1\n", "index,file,pred\n0,y,1\n1,x,0\n", [], "--id file"),
    ],
)
def test_files_whose_rows_cannot_safely_be_paired(saved, refused, first, second, options, cause):
    assert cause in refused("report", saved(first, "a.csv"), saved(second, "b.csv"), *options)


def test_orders_that_nobody_meant(tmp_path, saved, refused):
    (tmp_path / "parts").mkdir()
    for part in range(2):
        pd.DataFrame({"predicted": [part]}).to_parquet(tmp_path / "parts" / f"{part}.parquet")
    assert "no order" in refused("report", saved("0\n1\n", "y_true.txt"), tmp_path / "parts")
    pd.DataFrame({"actual": [0, 0, 1]}).iloc[[2, 0, 1]].to_parquet(tmp_path / "a.parquet")
    pd.DataFrame({"predicted": [0, 0, 1]}).to_parquet(tmp_path / "b.parquet")
    assert "index" in refused("report", tmp_path / "a.parquet", tmp_path / "b.parquet")


def test_a_submission_is_not_the_truth_for_its_columns_name(saved, reported):
    paths = saved("id,fraud\n1,1\n2,0\n", "solution.csv"), saved("id,label\n1,1\n2,1\n", "submission.csv")
    assert reported("report", *paths)["columns"] == {"actual": "fraud", "predicted": "label"}


def test_what_the_edges_of_a_table_say(saved, refused, reported):
    frame = pd.DataFrame([[50, 5], [10, 100]], columns=["true_0", "true_1"])
    for given in (frame, saved(frame.to_csv(index=False))):
        assert od.ConfusionMatrix.from_counts(given).recall == 100 / 105
    assert "labels or counts" in refused("clusters", saved("a,b,c\n9,1,0\n0,7,2\n"), "--matrix")
    found = reported("clusters", saved("cluster,a,b\n0,9,1\n1,0,7\n2,3,3\n"), "--matrix", "--metrics", "purity")
    assert found["metrics"]["purity"]["value"] == 19 / 23
