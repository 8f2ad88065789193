"""Entities beside seqeval, in every scheme and format."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from seqeval import metrics, scheme

import offdiag as od

compute = od.SpanConfusion.compute
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def noise(seed, prefixes="BI", sentences=40):
    random, tags = np.random.default_rng(seed), ["O", "O", *(f"{p}-{kind}" for p in prefixes for kind in ("A", "B-x"))]
    actual = [random.choice(tags, random.integers(9)).tolist() for _ in range(sentences)]
    return actual, [[tag if random.random() < 0.7 else str(random.choice(tags)) for tag in row] for row in actual]


ACTUAL, PREDICTED = noise(0)
EXPECTED = compute(ACTUAL, PREDICTED)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("prefixes", "strictly"),
    [
        ("BI", None),
        ("BIES", None),
        ("IE", None),
        ("BI", scheme.IOB2),
        ("BIES", scheme.IOBES),
        ("BILU", scheme.BILOU),
        ("IE", scheme.IOE2),
    ],
)
def test_random_tags(seed, prefixes, strictly):
    actual, predicted = noise(seed, prefixes)
    theirs = metrics.classification_report(
        actual, predicted, output_dict=True, mode=strictly and "strict", scheme=strictly
    )
    found = compute(actual, predicted, strict=bool(strictly))
    for ours, name in (("precision", "precision"), ("recall", "recall"), ("f1", "f1-score")):
        assert found.score(f"micro_{ours}") == pytest.approx(theirs["micro avg"][name])
        assert found.score(f"macro_{ours}") == pytest.approx(theirs["macro avg"][name])
        assert found.per_class(ours) == pytest.approx({kind: theirs[kind][name] for kind in ("A", "B-x")})
    causes, table = found.causes(), np.asarray(found.matrix)
    assert sum(causes.values()) - causes["spurious"] == table[:-1].sum()
    assert sum(causes.values()) - causes["missed"] == table[:, :-1].sum()


@pytest.mark.parametrize(
    "tags",
    [
        "I-A I-A B-A O I-B",
        "B-A I-A B-A O B-B",
        "I-A E-A I-A O I-B",
        "I-A E-A E-A O E-B",
        "B-A E-A S-A O S-B",
        "B-A L-A U-A O U-B",
    ],
)
def test_every_scheme_gives_the_same_entities(tags):
    found = compute([tags.split()], [tags.split()])
    assert [each.true_place for each in found.examples(cause="right")] == [(0, 2), (2, 3), (4, 5)]
    assert found.report().to_dict()["stray"] == {"actual": 0, "predicted": 0}


def test_stray_tags_are_counted_and_iob1_is_not_dropped():
    assert compute([["B-A", "O"]], [["O", "I-A"]]).report().to_dict()["stray"] == {"actual": 0, "predicted": 1}
    with pytest.raises(od.InputError, match="IOB1"):
        compute([["I-A", "O"]] * 10, [["I-A", "O"]] * 10, strict=True)


def test_each_cause_with_nested_spans_and_text():
    text = "Bank of New York met Ann Lee in Rome on Friday"
    actual = [(0, 16, "ORG"), (8, 16, "LOC"), (21, 28, "PER"), (32, 36, "LOC"), (40, 46, "DAY")]
    predicted = [(0, 16, "ORG"), (0, 16, "ORG"), (8, 16, "ORG"), (21, 24, "PER"), (29, 36, "PER")]
    found = compute([actual], [predicted], tokens=[text])
    assert set(found.causes().values()) == {1}
    assert found.examples(cause="wrong boundary") == [
        od.Span(0, "PER", "PER", "wrong boundary", (21, 28), (21, 24), "Ann Lee", "Ann")
    ]
    assert [each.true_text for each in found.examples(("LOC", "ORG"))] == ["New York"]
    assert "Rome" not in compute([actual], [predicted]).to_json()


def test_padded_ids():
    tags = sorted({tag for row in ACTUAL + PREDICTED for tag in row})
    actual, predicted = np.full((40, 16), -100), np.zeros((40, 16), int)
    for row, sides in enumerate(zip(ACTUAL, PREDICTED, strict=True)):
        for table, side in zip((actual, predicted), sides, strict=True):
            table[row, : 2 * len(side) : 2] = [tags.index(tag) for tag in side]  # every other piece is no word's first
    for labels in (tags, {str(id): tag for id, tag in enumerate(tags)}):
        assert compute(actual, predicted, labels=labels, ignore=-100) == EXPECTED
        assert compute(actual.tolist(), predicted.tolist(), labels=labels, ignore=-100) == EXPECTED
    with pytest.raises(od.InputError, match="ignore=-100"):
        compute(actual, predicted, labels=tags)
    with pytest.raises(od.InputError, match="labels="):
        compute(actual, predicted, ignore=-100)


def conll(*sides):
    sentences = (
        ["\t".join([token, *tags]) for token, *tags in zip(["#", "New York", *"abcdefg"], *rows, strict=False)]
        for rows in zip(*sides, strict=True)
    )
    return f"-DOCSTART-{' O' * len(sides)}\n\n" + "\n\n".join(
        "# id 7\n" + "\n".join(lines) for lines in sentences if lines
    )


def records(**fields):
    return "".join(json.dumps(dict(zip(fields, row, strict=True))) + "\n" for row in zip(*fields.values(), strict=True))


def spans(tags):
    return [
        [[start, end + 1, kind] for kind, start, end in metrics.sequence_labeling.get_entities(row)] for row in tags
    ]


def test_files(saved, reported):
    ids = list(range(40))

    def lone(tags):
        return "".join(
            json.dumps({"doc_id": id, "start": s, "end": e, "label": kind}) + "\n"
            for id, row in enumerate(spans(tags))
            for s, e, kind in row
        )

    as_dicts = [[dict(zip(("start", "end", "type"), span, strict=True)) for span in row] for row in spans(PREDICTED)]
    for contents in (
        [conll(ACTUAL, PREDICTED).replace("\n", "\r\n")],
        [conll(ACTUAL), conll(PREDICTED).encode("utf-16")],
        [records(ner_tags=ACTUAL, pred_tags=PREDICTED)],
        [records(gold=spans(ACTUAL), predicted=as_dicts)],
        [records(id=ids, spans=spans(ACTUAL)), records(id=ids[::-1], entities=as_dicts[::-1])],
        [lone(ACTUAL), lone(PREDICTED)],
    ):
        paths = [saved(content, f"{place}.txt") for place, content in enumerate(contents)]
        assert reported("spans", *paths)["causes"] == compute(data=paths).causes() == EXPECTED.causes()
    assert compute(*paths).causes() == EXPECTED.causes()


def test_several_models_and_examples(saved, reported):
    path = saved(conll(ACTUAL, PREDICTED, ACTUAL), "all.conll")
    apart = [
        saved(conll(side), f"{name}.conll") for name, side in (("gold", ACTUAL), ("old", PREDICTED), ("new", ACTUAL))
    ]
    for found in (reported("spans", path, "--actual", "2", "--predicted", "3,4"), reported("spans", *apart)):
        assert [model["metrics"]["micro_f1"]["value"] for model in found["models"]] == [1, EXPECTED.score("f1")]
    assert "# New York" in {
        each["true_text"] for each in reported("spans", *apart[:2], "--examples", "--cause", "right")["examples"]
    }


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
def test_frames(frame):
    data = frame({"labels": ACTUAL, "predictions": PREDICTED, "site": ["a", "b"] * 20})
    assert compute(data=data, by="site").groups["b"] == compute(ACTUAL[1::2], PREDICTED[1::2])


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (["a O O\nb PER O\n"], "'PER' at line 2 of 0.txt fits no scheme"),
        (["a O O\n\nb O\nc O O\n"], "line 3 has 2 fields"),
        (["a O\nb O\n\nc O\n", "a O\n\nb O\nc O\n"], "line 2 of 0.txt"),
        (["O\nO\n\nO\n", "O\n\nO\nO\n"], "line 1 of 0.txt has 2 tags"),
        (["a O\n\nb O\n", "a O\n"], "line 3 of 0.txt has no partner"),
        (['{"gold": [[3, 3, "A"]], "pred": []}\n'], "at line 1 of 0.txt is no span"),
        (['{"gold": [], "pred": []}\n{"gold": []}\n'], "line 2 of 0.txt"),
        (['{"id": 1, "spans": []}\n', '{"id": 2, "spans": []}\n'], "lacks 1 id"),
    ],
)
def test_bad_files_name_the_line(saved, refused, contents, cause):
    assert cause in refused("spans", *(saved(content, f"{place}.txt") for place, content in enumerate(contents)))
