"""Cluster ids, read into a tally. Their values mean nothing: only which items share one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, get_args

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key, objects
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing
from offdiag.kinds.clusterings.keyed import count_keyed, has_own_ids
from offdiag.labels.classes import refuse_lookalikes
from offdiag.labels.counted import CLUSTER_SAMPLE, Counted, labels_in
from offdiag.labels.ledger import USUAL_FIX, Ledger
from offdiag.labels.merging import apart
from offdiag.labels.reader import Holds, Reader
from offdiag.options import AnyOptions, NoiseOption, Options, Sampled, SampledOption, WithinOption
from offdiag.sources.opening import Chooser
from offdiag.sources.source import RawCounts, is_side

CLUSTER_ROLES = ("actual", "predicted")

_USUAL_NOISE = (-1, "")
MADE_UP = "cluster ids"


NO_CLUSTER = "If a blank means that the item is in no cluster, pass noise='' (--noise '')."
SAMPLE_OF_CLUSTERS = (
    "If the truth is known for a sample of whole clusters, pass sampled='clusters' (--sampled clusters) if each had "
    "the same chance, or 'clusters_by_size' if they were found through random records."
)
_PARTLY_LABELLED = (
    f"{SAMPLE_OF_CLUSTERS} Only if single records were drawn at random, without the rest of their clusters, pass "
    "missing='drop' (--missing drop)."
)


class ClusteringOptions(Options, NoiseOption, SampledOption, WithinOption, total=False):
    """The options of `ContingencyTable.compute`."""


def is_noise(tally: Tally, role: str) -> Array | None:
    flags = tally.keys.get(f"noise of {role}")
    return None if flags is None else np.asarray(flags.levels[flags.codes], bool)


class ClusteringReader(Reader):
    """With noise, each side has a key of flags, called "noise of ...".

    With `within`, each id is a tuple that starts with its block, and the key "block" holds the block alone.
    """

    predicts: ClassVar[Holds] = "id"
    takes: ClassVar[type] = ClusteringOptions
    _unnamed: Sequence[str] = ()
    _lacks_truth = False

    def __init__(self, options: AnyOptions, *, compares: bool = False, in_batches: bool = False) -> None:
        super().__init__(options, compares=compares, in_batches=in_batches)
        self.sampled = options.get("sampled")
        if self.sampled not in (None, *get_args(Sampled)):
            raise InputError(f"sampled cannot be {self.sampled!r}. {_PARTLY_LABELLED}")
        # A group holds parts of clusters, whose sizes are not those that they were drawn by.
        unfit = ("weights", "cluster", "strata", *(["by"] if self.sampled == "clusters_by_size" else ()))
        if self.sampled and (given := [name for name in unfit if options.get(name) is not None]):
            raise InputError(f"sampled={self.sampled!r} cannot be used with {given[0]}.")

    def missing_advice(self, role: str) -> str | None:
        return f"{_PARTLY_LABELLED if role == 'actual' else USUAL_FIX} {NO_CLUSTER}" if is_side(role) else None

    def count(self, chooser: Chooser, columns: Mapping[str, Any], weights: Any, counts: Any) -> RawCounts:
        sides = {role: column for role, column in columns.items() if is_side(role)}
        for role, clusters in sides.items():
            _refuse_members(role, clusters)
        if self.sampled and getattr(sides["actual"], "_rest_alone", False):
            raise InputError("Pairs leave out the clusters of one item. Give a sample of clusters as their members.")
        self._unnamed = [role for role, clusters in sides.items() if not has_own_ids(clusters)]
        if self._unnamed and self.in_batches:
            raise InputError(
                "These clusters have no ids of their own, so they cannot be told from those of other batches. "
                "Give each item an id that means the same cluster in every batch."
            )
        if not (keyed := {role: clusters for role, clusters in sides.items() if isinstance(clusters, Mapping)}):
            return chooser.count(columns, (), weights, counts)
        others = {role: column for role, column in columns.items() if role not in keyed}
        raw = count_keyed(chooser, keyed, others, self.options.get("id"), weights, counts)
        return replace(raw, origin=raw.origin.guessing(MADE_UP, "made up")) if self._unnamed else raw

    def screen(self, ledger: Ledger) -> None:
        noise = self.options.get("noise")
        for role, key in labels_in(ledger.tally).items():
            _refuse_lookalikes(key)
            if self.sampled and role == "actual":
                _mark_unlabelled(ledger, () if noise is None or isinstance(noise, bool) else noise)
            elif noise is not None and noise is not False:
                _flag_noise(ledger, role, _USUAL_NOISE if noise is True else noise, role not in self._unnamed)
        if noise is not None and not isinstance(noise, bool):
            ledger.note_absent("noise", noise)
        self._lacks_truth = ledger.tally.missing("actual") is not None

    def settle(self, ledger: Ledger) -> Counted:
        if self.options.get("missing") == "drop" and self._lacks_truth:
            ledger.origin = ledger.origin.noting(
                "To drop the items without a truth is right for a sample of single records. For one of whole "
                "clusters it hides wrong merges: pass sampled= (--sampled)."
            )
        counted = ledger.counted(facts={CLUSTER_SAMPLE: self.sampled} if self.sampled else {})
        return counted.with_cells(_scoped(counted.tally)) if counted.has("within:0") else counted

    def conclude(self, counted: Counted) -> Counted:
        if self.sampled and len(counted.tally) and not unlabelled_levels(counted.tally.keys["actual"].compact()).any():
            raise InputError(
                "Every item has a true cluster, so wrong links to items outside the sample cannot be seen. Give the "
                "prediction for all items, with a blank truth for the others; or if these are all, leave sampled out."
            )
        return counted

    @classmethod
    def check_parts(cls, parts: Sequence[Counted], *, strictly: bool) -> None:
        if any(MADE_UP in part.origin.guesses for part in parts):
            raise apart("clusters that were given as members or pairs have no ids by which to match them")

    @classmethod
    def check_total(cls, total: Counted) -> None:
        for role, key in labels_in(total.tally).items():
            noise = is_noise(total.tally, role)
            if noise is not None and len(both := np.intersect1d(key.codes[noise], key.codes[~noise])):
                raise apart(f"{listing(key.levels[both].tolist(), 3)} is noise in some, and a cluster in others")
            if total.has("block") and not all(type(id) is tuple and len(id) > 1 for id in key.levels.tolist()):
                raise apart("an id lacks its block")


def _refuse_members(role: str, clusters: Any) -> None:
    """Lists of members that are equally long would pass for a grid of ids."""
    if not isinstance(clusters, dict | list | tuple):
        return
    members = next(iter(clusters.values() if isinstance(clusters, dict) else clusters), None)
    if isinstance(members, list | set):
        raise InputError(
            f"{role.partition(':')[0]} holds a {type(members).__name__} where a cluster id belongs. For each cluster's "
            "members use od.Clusters.from_members, and for matched pairs od.Clusters.from_pairs. "
            "A grid of ids must be a NumPy array."
        )


def _refuse_lookalikes(key: Key) -> None:
    if key.levels.dtype == object and len(kinds := set(map(type, key.levels.tolist()))) > 1 and kinds & {int, float}:
        refuse_lookalikes(level for level in key.levels if isinstance(level, int | float | str))


def _flag_noise(ledger: Ledger, role: str, noise: Any, has_ids: bool) -> None:
    key, values = ledger.tally.keys[role], ledger.values(role, noise)
    if not has_ids:  # the names that we made up for the clusters must not be taken for noise
        values = [value for value in values if value is None]
    elif noise is _USUAL_NOISE:
        values.append("-1")
    else:
        ledger.refuse_other_type(role, values)
    flags = Key(key.among(values).view(np.uint8), np.array([False, True]))
    if None in values and key.levels.dtype == object:  # a blank that is noise is no longer missing
        key = replace(key, levels=objects("" if level is None else level for level in key.levels.tolist()))
    ledger.tally = ledger.tally.with_keys({**ledger.tally.keys, role: key, f"noise of {role}": flags})


def _mark_unlabelled(ledger: Ledger, noise: Any) -> None:
    key = ledger.tally.keys["actual"]
    doubtful = [value for value in (-1, "-1", *ledger.values("actual", noise)) if value not in (None, "")]
    if (found := key.among(doubtful)).any():
        raise InputError(
            f"The true id {key.levels[key.codes[found]].tolist()[0]!r} could mean that an item is alone, or that it is "
            "not in the sample. Give each lone item an id of its own, and each of the others a blank."
        )
    if key.levels.dtype == object:
        levels = objects("" if level is None else level for level in key.levels.tolist())
        ledger.tally = ledger.tally.with_keys({**ledger.tally.keys, "actual": replace(key, levels=levels)})


def unlabelled_levels(key: Key) -> Array:
    """Of the true ids of a sample of clusters, those that stand for the items outside it."""
    if key.levels.dtype != object:
        return np.zeros(len(key.levels), bool)
    return np.array([(id[-1] if type(id) is tuple and id else id) == "" for id in key.levels.tolist()], bool)


def _scoped(tally: Tally) -> Tally:
    """Make each id the tuple of its block and itself."""
    blocks = {role: key for role, key in tally.keys.items() if role.startswith("within:")}
    for role in labels_in(tally):
        tally = tally.with_keys({**tally.keys, **blocks}).combine(role, [*blocks, role])
    if len(blocks) > 1:
        return tally.with_keys({**tally.keys, **blocks}).combine("block", list(blocks))
    return tally.with_keys({**tally.keys, "block": blocks["within:0"]})
