"""The share of items that a model answered. Every kind of result has it, beside its own metrics."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import Key, Tally, objects
from offdiag.errors import InputError
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inference.estimator import Target, estimate
from offdiag.inference.tables import tables_of
from offdiag.inputs.classes import Classes
from offdiag.inputs.set_aside import SetAside
from offdiag.metrics.request import Request

_BITS = Classes((0, 1))
_UNKNOWN = "the saved counts do not say what the unanswered rows weigh, or in which groups they are"


def answers_in(tally: Tally, answered: Array | bool = True) -> Tally:
    """A tally's rows by their group and subject, as a matrix whose prediction is 1 where there is an answer."""
    levels, ones = objects(_BITS.labels), np.ones(len(tally), np.uint8)
    design = {role: tally.keys[role] for role in ("group", "cluster") if role in tally.keys}
    return tally.merge_equal({"actual": Key(ones, levels), "predicted": Key(ones & answered, levels), **design})


class Covered:
    """Estimates of any metric: coverage here, and the rest by the kind's own `_estimates` and `_per_group`."""

    @property
    def left_out(self) -> SetAside:
        raise NotImplementedError

    def answers(self) -> Tally:
        """The rows that were counted, as `answers_in` gives them."""
        raise NotImplementedError

    def _estimates(self, requests: Sequence[Request], confidence: Confidence | None) -> list[Estimate]:
        raise NotImplementedError

    def _per_group(self, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        raise NotImplementedError

    def estimates(self, requests: Sequence[Request], confidence: Confidence | None) -> list[Estimate]:
        own = [request for request in requests if request.metric.takes != "Answers"]
        found = iter(self._estimates(own, confidence) if own else ())
        return [self._coverage(r, confidence) if r.metric.takes == "Answers" else next(found) for r in requests]

    def per_group(self: Any, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        """For each request, its estimate in each group."""
        own = [request for request in requests if request.metric.takes != "Answers"]
        found, places = iter(self._per_group(own, confidence) if own else ()), range(len(self.group_names))
        if len(own) < len(requests) and None in self.silent_groups():
            unknown = [Estimate(math.nan, reason=_UNKNOWN)] * len(places)
            return [unknown if r.metric.takes == "Answers" else next(found) for r in requests]
        return [
            [self.group(i)._coverage(r, confidence) for i in places] if r.metric.takes == "Answers" else next(found)
            for r in requests
        ]

    def silent_groups(self) -> list[Any]:
        """The groups in which some row was set aside for want of an answer; None if the group is unknown."""
        if not self.left_out.has_unanswered or (found := self.left_out.answerable()) is None:
            return []
        cells = found[0].take(~found[1])
        return list(cells.keys["group"].compact().levels.tolist()) if "group" in cells.keys else [None]

    def _coverage(self, request: Request, confidence: Confidence | None) -> Estimate:
        if request.label is not None or request.average:
            raise InputError(f"{request.metric.name} is for all items, and takes neither a class nor an average.")
        parts = [self.answers()]
        if (found := self.left_out.answerable()) and len(found[0]):
            parts.append(answers_in(*found))
        shared = [role for role in parts[0].keys if role != "group" and role in parts[-1].keys]
        merged = Tally.merge([part.project(*shared) for part in parts])
        if np.isnan(merged.mass).any():
            return Estimate(math.nan, reason=_UNKNOWN)
        sides = {role: merged.keys[role] for role in ("actual", "predicted")}
        bits = {role: Key(key.levels[key.codes].astype(np.int64), objects(_BITS.labels)) for role, key in sides.items()}
        tables = tables_of(
            merged.with_keys({**merged.keys, **bits}), _BITS, ["predicted"], confidence.seed if confidence else 0
        )
        return estimate(tables, [Target(replace(request, forfeits=False), None)], _BITS.labels, confidence)[0][0]
