import os
from pathlib import Path

import dask.dataframe as dd
import pytest
from sources.engine_checks import *  # noqa: F403
from sources.engine_checks import TABLE

import offdiag as od


@pytest.fixture
def lazy(dask_client):
    return lambda path: dd.read_parquet(path, split_row_groups=True)


def test_a_lost_worker_changes_nothing(dask_client, tmp_path):
    marker = str(tmp_path / "died")

    def die_once(part, partition_info=None):
        if partition_info["number"] == 5 and not Path(marker).exists():
            Path(marker).touch()
            os._exit(1)
        return part

    rows = TABLE.select(["actual", "predicted"]).to_pandas()
    frame = dd.from_pandas(rows, npartitions=8)
    assert len(dask_client.nthreads()) == 2
    found = od.ConfusionMatrix.compute(data=frame.map_partitions(die_once, meta=frame._meta))
    assert Path(marker).exists()
    assert found == od.ConfusionMatrix.compute(data=rows)


def test_series_as_columns(dask_client):
    rows = TABLE.select(["actual", "with_nulls", "w"]).to_pandas()
    rows["actual"] = rows["actual"].astype("category").cat.reorder_categories(["owl", "cat", "dog"], ordered=True)
    found, expected = (
        od.ConfusionMatrix.compute(each["actual"], each["with_nulls"], weights=each["w"], missing="drop")
        for each in (dd.from_pandas(rows, npartitions=3), rows)
    )
    assert found == expected
