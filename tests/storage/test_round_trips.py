"""What is saved comes back whole."""

import gzip
import json
from itertools import product
from pathlib import Path

import pandas as pd
import pytest
from storage.saved_examples import EXAMPLES, IN_VERSION_1

import offdiag as od


def findings(counts):
    """Everything that a report says, with each value's type; a saved file names itself as the source."""
    text = json.dumps({**counts.report().to_dict(), "source": None})
    return json.dumps(json.loads(text, parse_float=lambda number: round(float(number), 12)))


@pytest.mark.parametrize("name", EXAMPLES)
def test_loaded_equals_the_original(name, tmp_path):
    original = EXAMPLES[name]()
    original.save(tmp_path / "counts.json")
    loaded = od.load(tmp_path / "counts.json")
    assert type(loaded) is type(original)
    assert findings(loaded) == findings(original)
    assert loaded.to_json() == original.to_json()


@pytest.mark.parametrize(("name", "version"), [*product(IN_VERSION_1, [1]), *product(EXAMPLES, [2])])
def test_every_version_opens(name, version):
    """These files are never written again: a later version gets a folder of its own."""
    loaded, original = od.load(Path(__file__).parent / f"version_{version}" / f"{name}.json"), EXAMPLES[name]()
    if (name, version) == ("ranking", 1):  # it did not keep which items the clusterings share
        assert dict(loaded) == dict(original)
        assert "saved without which items" in loaded.difference().reason
    else:
        assert findings(loaded) == findings(original)
        assert loaded == original


def test_what_version_1_holds():
    matrix = od.load(Path(__file__).parent / "version_1" / "matrix.json")
    assert (matrix.labels, matrix.positive) == (("z", "unused", "a"), "a")
    assert matrix.to_array().tolist() == [[1, 0, 1], [0, 0, 0], [1, 0, 2]]
    assert (matrix.set_aside.missing, matrix.set_aside.ignored, matrix.set_aside.abstained) == (1, 1, 1)


def test_a_file_may_be_reformatted_or_packed(tmp_path):
    original = EXAMPLES["grouped"]()
    text = json.dumps(json.loads(original.to_json()), indent=2).replace("\n", "\r\n")
    (tmp_path / "counts.json.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    assert od.load(tmp_path / "counts.json.gz") == original


def test_counts_never_replace_their_data_but_may_replace_counts(tmp_path):
    data, total = tmp_path / "data.csv", tmp_path / "total.json"
    data.write_text("actual,predicted\na,b\n")
    matrix = od.ConfusionMatrix.compute(data=data)
    with pytest.raises(od.InputError, match="not overwritten"):
        matrix.save(data)
    matrix.save(total)
    (od.load(total) + matrix).save(total)
    assert od.load(total).n == 2


def test_an_id_that_cannot_be_saved_leaves_no_file(tmp_path):
    with pytest.raises(od.InputError, match="frozenset"):
        od.ContingencyTable.compute([frozenset("a")], [1]).save(tmp_path / "counts.json")
    assert not list(tmp_path.iterdir())


def test_ids_that_would_run_together_are_refused():
    with pytest.raises(od.InputError, match="Timestamp"):
        od.ContingencyTable.compute([pd.Timestamp(1), pd.Timestamp(2)], [1, 2]).to_json()
