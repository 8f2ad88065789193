import numpy as np
import pytest
from sklearn import metrics

import offdiag as od

ACTUAL, PREDICTED = np.random.default_rng(0).random((2, 3001, 37)) < np.geomspace(1, 0.0001, 37)


@pytest.mark.parametrize("dtype", [bool, np.uint8, int, float])
@pytest.mark.parametrize("labels", [None, [f"label {k}" for k in range(37, 0, -1)]])
def test_large_tables_give_what_lists_of_labels_do(dtype, labels):
    actual = ACTUAL.astype(dtype)
    fast = od.MultilabelConfusion.compute(actual, np.asfortranarray(PREDICTED, dtype), labels=labels)
    actual[:] = 0
    assert fast.score("micro_f1") == pytest.approx(metrics.f1_score(ACTUAL, PREDICTED, average="micro"))
    listed = od.MultilabelConfusion.compute(ACTUAL, PREDICTED, labels=labels, counts=np.ones(3001, int))
    assert fast == listed
    assert fast.report().to_dict() == listed.report().to_dict()


@pytest.mark.parametrize("odd", [2, -1, 0.5, np.nan])
def test_more_than_marks_is_refused(odd):
    predicted = PREDICTED * 1.0
    predicted[-1, -1] = odd
    with pytest.raises(od.InputError, match="in row 3000"):
        od.MultilabelConfusion.compute(ACTUAL, predicted)
