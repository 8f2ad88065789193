"""Times as people write them, put into periods."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import offdiag as od

RANDOM = np.random.default_rng(0)
TIMES = pd.Series(pd.Timestamp("2025-12-20") + pd.to_timedelta(RANDOM.integers(120 * 86400, size=400), "s"))
TRUE, GUESSED = RANDOM.integers(2, size=(2, 400))


def sizes(by, every):
    groups = od.ConfusionMatrix.compute(TRUE[: len(by)], GUESSED[: len(by)], by=by, every=every).groups
    return {name: group.n for name, group in groups.items()}


@pytest.mark.parametrize(
    ("every", "theirs"), [("hour", "h"), ("day", "D"), ("week", "W"), ("month", "M"), ("quarter", "Q"), ("year", "Y")]
)
def test_periods_are_those_of_pandas(every, theirs):
    assert list(sizes(TIMES, every).values()) == TIMES.dt.to_period(theirs).value_counts().sort_index().tolist()


@pytest.mark.parametrize(
    "written",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%d %H:%M:%S.%f+05:30",
        "%Y/%m/%d %H:%M",
        "%d.%m.%Y, %H:%M",
        "%d/%m/%Y %H:%M",
        "%d/%m/%y %H:%M",
        "%y/%m/%d %H:%M",
        "%m/%d/%y %I:%M:%S %p",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%a %b %d %H:%M:%S %Y",
        "%d/%b/%Y:%H:%M:%S -0700",
    ],
)
def test_as_people_write_them(written):
    assert sizes(TIMES.dt.strftime(written), "hour") == sizes(TIMES, "hour")


def test_other_containers(tmp_path):
    seconds, zoned = TIMES.to_numpy().astype("M8[s]").astype(int), TIMES.dt.tz_localize("Asia/Kolkata")
    for by in (
        seconds,
        seconds * 1000,
        zoned,
        pl.from_pandas(TIMES),
        TIMES.dt.date,
        TIMES.dt.strftime("%Y%m%d").astype(int),
    ):
        assert sizes(by, "day") == sizes(TIMES, "day")
    frame = pd.DataFrame({"label": TRUE, "pred": GUESSED, "at": zoned})
    frame.to_parquet(tmp_path / "a")
    frame.to_csv(tmp_path / "b")
    found = [
        od.ConfusionMatrix.compute(data=data, by="at", every="day") for data in (frame, tmp_path / "a", tmp_path / "b")
    ]
    assert found[0] == found[1] == found[2]


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (["03/04/2026", "05/04/2026"], "the month or the year first"),
        (["13/04/2026", "04/13/2026"], "some not"),
        (["26-03-04", "26-03-15"], "the month or the year first"),
        (["26/03/04", "26/04/02"], "the month or the year first"),
        (["2026-03-04", "soon"], "'soon' among times"),
        (["north", "south"], "one column of times"),
    ],
)
def test_what_is_unclear_is_refused(dates, cause):
    with pytest.raises(od.InputError, match=cause):
        sizes(dates, "week")


def test_numbers_go_into_bins():
    assert sizes([0.3, 0.39, 0.7, -0.01], 0.1) == {-0.1: 1, 0.3: 2, 0.7: 1}
    assert list(sizes(np.array([0.6, 0.7, 0.8, 0.9], "f4"), 0.1)) == [0.6, 0.7, 0.8, 0.9]
    assert sizes([5, 10, 19.9], 10) == {0: 1, 10: 2}


def test_periods_of_other_lengths_do_not_add_up():
    days, weeks = (od.ConfusionMatrix.compute(TRUE, GUESSED, by=TIMES, every=every) for every in ("day", "week"))
    with pytest.raises(od.InputError, match="their period"):
        days + weeks


@pytest.mark.parametrize("by", [TIMES, np.arange(400), RANDOM.random(400)])
def test_a_group_for_each_row_is_refused(by):
    with pytest.raises(od.InputError, match="--every"):
        sizes(by, None)
