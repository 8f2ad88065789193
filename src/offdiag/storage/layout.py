"""Whether the counts in a file are those that a kind's reader could have given."""

from typing import get_args

import numpy as np

from offdiag.counting.regions import Regions
from offdiag.counting.values import LabelLists, Scores
from offdiag.labels.counted import CLUSTER_SAMPLE, EVERY, SAMPLED, Counted, labels_in
from offdiag.labels.ordering import DESIGN_KEYS
from offdiag.labels.periods import checked_every
from offdiag.labels.reader import Reader
from offdiag.labels.strata import Strata
from offdiag.options import Sampled
from offdiag.storage.json_values import require

_FURTHER_KEYS = {*DESIGN_KEYS, "block", "model", "noise of actual"}


def check_layout(counted: Counted, reader: type[Reader], *, compares: bool) -> None:
    tally, models, labels = counted.tally, counted.models, counted.classes.labels
    require(type(models) is tuple and set(map(type, models)) <= {str}, "its models have no names")
    require(len(set(models)) == len(models) and bool(models) == compares, "its models are not different ones")
    require(len(models) != 1 or reader.predicts == "id", "its models are not two or more")
    endings = [f":{place}" for place in range(len(models))] if compares and not counted.has("model") else [""]
    given = {reader.role + ending for ending in endings}
    of_lists = {"classes": LabelLists, "regions": Regions}.get(reader.predicts)
    as_values = {"actual", *given} if of_lists else given if "score" in reader.predicts else set()
    if reader.predicts == "class scores" and "actual" in tally.values:
        as_values = {"actual", *given}
    as_keys, noise = {"actual", *given} - as_values, {f"noise of {role}" for role in given}
    if reader.predicts == "links":
        as_keys, as_values = {"actual", "id", "left", "right"}, {"score"}
    further = _FURTHER_KEYS | noise if reader.names_clusters() else set(DESIGN_KEYS)
    as_keys |= {"id"} if of_lists is Regions else set()
    require(
        as_keys <= set(tally.keys) <= as_keys | further and set(tally.values) == as_values,
        "its keys are not those of its type",
    )
    for role, values in tally.values.items():
        require(
            isinstance(values, of_lists or (LabelLists if role == "actual" else Scores)),
            "its values are not those of its type",
        )
        scored, needs_classes = getattr(values, "classes", None), reader.predicts == "class scores" and role != "actual"
        require((scored is not None) == needs_classes, "its scores do not fit its classes")
        require(scored is None or set(scored) == set(labels), "a class has no scores")
    if not reader.names_clusters():
        require(all(tuple(key.levels) == labels for key in labels_in(tally).values()), "its levels are not its labels")
    require(counted.has("stratum") == (SAMPLED in counted.facts), "it does not say how its strata were sampled")
    if counted.has("stratum"):
        strata = Strata.of(counted.tally, counted.facts)
        drawn = np.bincount(strata.of_cell, tally.items, len(strata.sampled))
        require(bool(((drawn <= strata.sampled) & (strata.sampled <= strata.sizes)).all()), "its strata are too small")
    require(counted.facts.get(CLUSTER_SAMPLE) in (None, *get_args(Sampled)), "its clusters were drawn in no known way")
    if EVERY in counted.facts:
        checked_every(counted.facts[EVERY])
    require(reader.predicts != "score" or counted.classes.against_rest, "it has no positive class")
    require(reader.predicts == "class" or not counted.classes.outside, "it has predictions that are no class")
