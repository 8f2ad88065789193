"""Cluster ids, read into a tally. Their values mean nothing: only which items share one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import Key, Tally, objects
from offdiag.errors import InputError
from offdiag.inputs import shapes, suspects
from offdiag.inputs.accounting import Ledger, Missing
from offdiag.inputs.classes import refuse_lookalikes
from offdiag.inputs.columns import IntoColumn
from offdiag.inputs.keyed import count_keyed, has_own_ids
from offdiag.inputs.opening import IntoData, opened
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.source import Origin

CLUSTER_ROLES = ("actual", "predicted")

_USUAL_NOISE = (-1, "")
_IF_NOISE = " If a blank means that the item is in no cluster, pass noise='' (--noise '')."


class Clustered(NamedTuple):
    """The keys are "actual", "predicted:0", ...; with noise, also a flag for each, called `noise of ...`.

    With `within`, each id is a tuple that starts with its block, and the key "block" holds the block alone.
    """

    tally: Tally
    set_aside: SetAside
    origin: Origin

    def against(self, place: int) -> "Clustered":
        """The true clustering against one of the predicted ones, which becomes "predicted"."""
        role = f"predicted:{place}"
        kept = [name for name in self.tally.keys if "predicted:" not in name or name.endswith(role)]
        tally = self.tally.project(*kept)
        renamed = {name.replace(role, "predicted"): key for name, key in tally.keys.items()}
        return self._replace(tally=tally.with_keys(renamed), set_aside=self.set_aside.of_model(place))


def is_noise(tally: Tally, role: str) -> Array | None:
    flags = tally.keys.get(f"noise of {role}")
    return None if flags is None else np.asarray(flags.levels[flags.codes], bool)


def read_clusterings(
    data: IntoData,
    true: Any,
    predictions: Sequence[Any],
    *,
    id: IntoColumn = None,
    noise: Any = None,
    within: IntoColumn = None,
    weights: IntoColumn = None,
    counts: IntoColumn = None,
    missing: Missing = "error",
    by: IntoColumn = None,
) -> Clustered:
    given = {"actual": true, **{f"predicted:{place}": column for place, column in enumerate(predictions)}}
    for role, clusters in given.items():
        _refuse_members(role, clusters)
    with opened(data, *given.values(), id=id, names_items=True) as chooser:
        keyed = {role: clusters for role, clusters in given.items() if isinstance(clusters, Mapping)}
        keys = {role: chooser.named(role, column) for role, column in given.items() if role not in keyed}
        weights, times = chooser.named("weights", weights), chooser.named("counts", counts)
        others = chooser.several("within", within) | chooser.several("by", by)
        keys = chooser.required(keys)
        if keyed:
            counted = count_keyed(chooser, keyed, keys | others, id, weights, times)
        else:
            counted = chooser.count(keys | others, (), weights, times)
        if chooser.has_table and counts is None:
            shapes.refuse_unused_counts(chooser, counted.tally)
        ledger = Ledger(counted)
        for role in given:
            _refuse_lookalikes(ledger.tally.keys[role])
            if noise is not None and noise is not False:
                _flag_noise(ledger, role, _USUAL_NOISE if noise is True else noise, has_own_ids(given[role]))
        if noise is not None and not isinstance(noise, bool):
            ledger.set_aside_by("noise", noise)
            ledger.refuse_mistyped()
        suspects.refuse_totals(ledger.tally, counted, "rename it")
        ledger.settle_missing(missing, _IF_NOISE)
    ledger.settle_groups()
    origin = replace(ledger.origin, made_up_ids=not all(map(has_own_ids, given.values())))
    return Clustered(_scoped(ledger.tally, list(given)), ledger.set_aside, origin)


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
    elif key.levels.dtype == object or any(isinstance(value, str) and value for value in values):
        ledger.refuse_other_type(role, values)
    flags = Key(key.among(values).view(np.uint8), np.array([False, True]))
    if None in values and key.levels.dtype == object:  # a blank that is noise is no longer missing
        key = replace(key, levels=objects("" if level is None else level for level in key.levels.tolist()))
    ledger.tally = ledger.tally.with_keys({**ledger.tally.keys, role: key, f"noise of {role}": flags})


def _scoped(tally: Tally, sides: Sequence[str]) -> Tally:
    """Make each id the tuple of its block and itself."""
    blocks = {role: key for role, key in tally.keys.items() if role.startswith("within:")}
    for role in sides if blocks else ():
        tally = tally.with_keys({**tally.keys, **blocks}).combine(role, [*blocks, role])
    if len(blocks) > 1:
        return tally.with_keys({**tally.keys, **blocks}).combine("block", list(blocks))
    return tally.with_keys({**tally.keys, "block": blocks["within:0"]}) if blocks else tally
