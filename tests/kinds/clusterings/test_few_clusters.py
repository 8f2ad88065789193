"""Exact-cluster scores rest on the clusters, however many items those hold."""

import pytest
from statsmodels.stats.proportion import proportion_confint

import offdiag as od


def test_one_of_four_large_clusters_is_uncertain():
    table = od.ContingencyTable.compute([0, 1, 1, 2, 3], [0, 1, 2, 2, 1], counts=[500] * 5)
    found = table.interval("exact_cluster_recall")
    assert (found.low, found.high) == pytest.approx((0.0513 / 4, proportion_confint(1, 4, method="wilson")[1]), 1e-3)
