"""One changed import is enough."""

import sys
from pathlib import Path

import pytest
from sklearn import metrics

import offdiag.sklearn as ours
from offdiag.sklearn.borrowed import BORROWED


def test_every_name_is_ours_or_theirs_as_the_manual_lists_it():
    manual = (Path(__file__).parents[2] / "docs" / "sklearn.md").read_text(encoding="utf-8")
    for name in metrics.__all__:
        assert (getattr(ours, name) is getattr(metrics, name)) == (name not in ours.__all__)
    assert [name for name in (*ours.__all__, *BORROWED) if f"`{name}`" not in manual and name[0] not in "IU"] == []
    assert not hasattr(ours, "no_such_score")


def test_without_scikit_learn(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.metrics", None)
    with pytest.raises(ImportError, match="pip install scikit-learn"):
        _ = ours.make_scorer
    assert not hasattr(ours, "no_such_score")
