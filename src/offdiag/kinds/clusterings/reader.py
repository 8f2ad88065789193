"""Cluster ids, read into a tally. Their values mean nothing: only which items share one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key, objects
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing
from offdiag.kinds.clusterings.keyed import count_keyed, has_own_ids
from offdiag.labels.classes import refuse_lookalikes
from offdiag.labels.counted import Counted, labels_in
from offdiag.labels.ledger import Ledger
from offdiag.labels.merging import apart
from offdiag.labels.reader import Reader
from offdiag.options import NoiseOption, Options, WithinOption
from offdiag.sources.opening import Chooser
from offdiag.sources.source import RawCounts, is_side

CLUSTER_ROLES = ("actual", "predicted")

_USUAL_NOISE = (-1, "")
_MADE_UP = "cluster ids"


class ClusteringOptions(Options, NoiseOption, WithinOption, total=False):
    """The options of `ContingencyTable.compute`."""


def is_noise(tally: Tally, role: str) -> Array | None:
    flags = tally.keys.get(f"noise of {role}")
    return None if flags is None else np.asarray(flags.levels[flags.codes], bool)


class ClusteringReader(Reader):
    """With noise, each side has a key of flags, called "noise of ...".

    With `within`, each id is a tuple that starts with its block, and the key "block" holds the block alone.
    """

    predicts = "id"
    takes = ClusteringOptions
    _unnamed: Sequence[str] = ()
    missing_advice = " If a blank means that the item is in no cluster, pass noise='' (--noise '')."

    def count(self, chooser: Chooser, columns: Mapping[str, Any], weights: Any, counts: Any) -> RawCounts:
        sides = {role: column for role, column in columns.items() if is_side(role)}
        for role, clusters in sides.items():
            _refuse_members(role, clusters)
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
        return replace(raw, origin=raw.origin.guessing(_MADE_UP, "made up")) if self._unnamed else raw

    def screen(self, ledger: Ledger) -> None:
        noise = self.options.get("noise")
        for role, key in labels_in(ledger.tally).items():
            _refuse_lookalikes(key)
            if noise is not None and noise is not False:
                _flag_noise(ledger, role, _USUAL_NOISE if noise is True else noise, role not in self._unnamed)
        if noise is not None and not isinstance(noise, bool):
            ledger.note_absent("noise", noise)

    def settle(self, ledger: Ledger) -> Counted:
        counted = ledger.counted()
        return counted.with_cells(_scoped(counted.tally)) if counted.has("within:0") else counted

    @classmethod
    def check_parts(cls, parts: Sequence[Counted], *, strictly: bool) -> None:
        if any(_MADE_UP in part.origin.guesses for part in parts):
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


def _scoped(tally: Tally) -> Tally:
    """Make each id the tuple of its block and itself."""
    blocks = {role: key for role, key in tally.keys.items() if role.startswith("within:")}
    for role in labels_in(tally):
        tally = tally.with_keys({**tally.keys, **blocks}).combine(role, [*blocks, role])
    if len(blocks) > 1:
        return tally.with_keys({**tally.keys, **blocks}).combine("block", list(blocks))
    return tally.with_keys({**tally.keys, "block": blocks["within:0"]})
