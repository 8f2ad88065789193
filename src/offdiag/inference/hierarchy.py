"""Classes merged into others, and classes in a tree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import encode
from offdiag.errors import InputError, listing
from offdiag.inference.classification import Classification
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inputs.accounting import recode
from offdiag.inputs.classes import Classes, refuse_lookalikes
from offdiag.inputs.columns import Categories
from offdiag.inputs.labelled import CLASS_ROLES
from offdiag.inputs.spellings import Label
from offdiag.metrics.metric import Result
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Matrix
from offdiag.metrics.structures import Lineage

MOST_LEVELS = 100


def relabelled(subject: Classification, renamed: Sequence[Label], positive: Label | None = None) -> Classification:
    """`renamed` gives each class's new label; equal ones merge."""
    old, merged = subject.classes, tuple(dict.fromkeys(renamed))
    refuse_lookalikes(merged)
    declared = None
    if old.declared:
        runs = 1 + sum(a != b for a, b in pairwise(renamed))
        declared = Categories(merged, ordered=old.declared.ordered and runs == len(merged))
    classes = Classes.of(merged, declared, positive)
    if positive is None and old.positive is not None and len(merged) > 1:
        classes = Classes.of(merged, declared, renamed[old.index[old.positive]])
    classes, renamed = classes.with_outside(old.others), [*renamed, *old.others]
    tally = recode(subject.tally, {role: list(renamed) for role in CLASS_ROLES}, classes)
    examples: dict[tuple[Label, Label], Sequence[str]] = {}
    most = max(map(len, subject.origin.examples.values()), default=0)
    for (actual, predicted), texts in subject.origin.examples.items():
        cell = renamed[old.index[actual]], renamed[old.index[predicted]]
        examples[cell] = [*examples.get(cell, ()), *texts][:most]
    return replace(subject, tally=tally, classes=classes, origin=replace(subject.origin, examples=examples, totals=()))


@dataclass(frozen=True, eq=False)
class Tree:
    subject: Classification
    parents: Mapping[Label, Label | None]

    @cached_property
    def paths(self) -> list[list[Label]]:
        """For each class, the way down to it from below the root."""
        known = {*self.parents, *self.parents.values()}
        if orphans := [label for label in self.subject.classes.proper if label not in known]:
            raise InputError(
                f"The hierarchy does not place {listing(orphans)}. Give each a parent, or none if it is at the top."
            )
        self._refuse_shared_numbers()
        paths = [self._path(label) for label in self.subject.classes.proper]
        rooted = self._names_its_root() and all(len(path) > 1 for path in paths)
        return [path[1:] for path in paths] if rooted else paths

    def _refuse_shared_numbers(self) -> None:
        """Classes and families are often numbered apart, both from 0: then family 4 is not class 4."""
        if None in self.parents.values():
            return
        for child, parent in self.parents.items():
            numbered = isinstance(parent, int) and parent in self.subject.classes.index
            if numbered and self.parents.get(parent, parent) != parent:  # type: ignore[arg-type]
                raise InputError(
                    f"{parent!r} is the parent of {child!r}, and also a class with a parent of its own. If families "
                    f"have their own numbers, name them apart, as in 'family {parent}'. If it is one and the same "
                    "class, also list a class at the top with no parent."
                )

    def _path(self, label: Label) -> list[Label]:
        path = [label]
        while (parent := self.parents.get(path[-1])) is not None:
            if len(path) >= MOST_LEVELS:
                raise InputError(
                    f"The parents of {label!r} go round in a circle, or over {MOST_LEVELS} levels: {listing(path, 5)}."
                )
            if parent == path[-1]:  # a family at the top, and perhaps a class that is named like it
                return [parent, label] if len(path) == 1 else path[::-1]
            path.append(parent)
        return path[::-1]

    def _names_its_root(self) -> bool:
        """One node above all the families would give every error some credit."""
        paths = list(map(self._path, self.parents))
        return len({path[0] for path in paths}) == 1 and max(map(len, paths)) > 2

    @cached_property
    def levels(self) -> list[Classification]:
        """The matrix at each depth, from the top. A class that sits higher stays itself."""
        depths = range(max(map(len, self.paths), default=1))
        plain = replace(self.subject, classes=replace(self.subject.classes, positive=None, chosen_positive=False))
        above = [relabelled(plain, [path[min(depth, len(path) - 1)] for path in self.paths]) for depth in depths[:-1]]
        return [*above, self.subject]

    @cached_property
    def _nodes(self) -> Array:
        """(depths, classes): a number for each node on a class's path, and -1 below its end."""
        depth = max(map(len, self.paths), default=1)
        paths = [*self.paths, *([label] for label in self.subject.classes.others)]  # those are in no family
        codes = encode([tuple(path[: d + 1]) for d in range(depth) for path in paths]).codes.astype(np.int64)
        return np.where(np.arange(depth)[:, None] < [len(path) for path in paths], codes.reshape(depth, -1), -1)

    def lineage(self, matrix: Matrix) -> Lineage:
        depths = (self._nodes >= 0).sum(axis=0)
        actual, predicted = depths[matrix.rows], depths[matrix.columns]
        shared = np.zeros(len(actual), np.int64)
        for nodes in self._nodes:
            shared += (nodes[matrix.rows] == nodes[matrix.columns]) & (nodes[matrix.rows] >= 0)
        siblings = (shared > 0) & (shared >= np.maximum(actual, predicted) - 1)
        return Lineage(matrix.counts, actual, predicted, shared, matrix.rows != matrix.columns, siblings)

    def on_matrix(self, request: Request) -> Request:
        """A metric of the tree as one of the matrix, which gives it intervals and groups. Others pass through."""
        metric = request.metric
        if metric.takes != "Lineage":
            return request
        if request.label is not None or request.average:
            raise InputError(f"{metric.name} is for the whole tree, and takes neither a class nor an average.")

        def formula(m: Matrix) -> Result:
            return metric.result(self.lineage(m))

        formula.__name__ = metric.name
        return replace(request, metric=replace(metric, formula=formula))

    def score(self, request: Request) -> float:
        return self.subject.score(self.on_matrix(request))

    def estimates(self, requests: Sequence[Request], confidence: Confidence | None) -> list[Estimate]:
        return self.subject.estimates(list(map(self.on_matrix, requests)), confidence)
