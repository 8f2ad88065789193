"""Classes merged into others, and classes in a tree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import encode
from offdiag.errors import InputError, listing
from offdiag.labels.classes import Classes, refuse_lookalikes
from offdiag.labels.counted import BACKGROUND, Counted
from offdiag.labels.mappings import read_mapping
from offdiag.labels.set_aside import UNLABELLED
from offdiag.metrics.lineage import Lineage
from offdiag.metrics.metric import Outcome
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Matrix
from offdiag.sources.columns import Categories
from offdiag.sources.spellings import Label, sort_key

MOST_LEVELS = 100


def relabelled(counted: Counted, renamed: Sequence[Label], positive: object = None) -> Counted:
    """`renamed` gives each class's new label; equal ones merge."""
    old, merged = counted.classes, tuple(dict.fromkeys(renamed))
    refuse_lookalikes(merged)
    declared = None
    if old.declared:
        runs = 1 + sum(a != b for a, b in pairwise(renamed))
        declared = Categories(merged, ordered=old.declared.ordered and runs == len(merged))
    classes = Classes.of(merged, declared, positive)
    if positive is None and old.positive is not None and len(merged) > 1:
        classes = Classes.of(merged, declared, renamed[old.index[old.positive]])
    classes, renamed = classes.with_outside(old.others), [*renamed, *old.others]
    examples: dict[tuple[Label, Label], Sequence[str]] = {}
    most = max(map(len, counted.origin.examples.values()), default=0)
    for (actual, predicted), texts in counted.origin.examples.items():
        cell = renamed[old.index[actual]], renamed[old.index[predicted]]
        examples[cell] = [*examples.get(cell, ()), *texts][:most]
    held_out = counted.origin.held_out if positive is None else None  # it is about the positive class
    origin = replace(counted.origin, examples=examples, totals=(), guesses={}, held_out=held_out)
    facts = {name: fact for name, fact in counted.facts.items() if name != "parents"}
    if counted.background is not None:
        facts[BACKGROUND] = renamed[counted.background]
    new = dict(zip(old.labels, renamed, strict=True)) if counted.origin.threshold is None else {}
    counted = counted.relabelled(renamed, classes)
    aside = counted.set_aside.mapped(UNLABELLED, lambda label: new.get(label, label))
    return replace(counted, origin=origin, facts=facts, set_aside=aside)


@dataclass(frozen=True, eq=False)
class Tree:
    """Some classes, each with its way up to a root."""

    classes: Classes
    parents: Mapping[Label, Label | None]

    @cached_property
    def paths(self) -> list[list[Label]]:
        """For each class, the way down to it from below the root."""
        known = {*self.parents, *self.parents.values()}
        if orphans := [label for label in self.classes.proper if label not in known]:
            raise InputError(
                f"The hierarchy does not place {listing(orphans)}. Give each a parent, or none if it is at the top."
            )
        self._refuse_shared_numbers()
        paths = [self._path(label) for label in self.classes.proper]
        rooted = self._names_its_root() and all(len(path) > 1 for path in paths)
        return [path[1:] for path in paths] if rooted else paths

    def _refuse_shared_numbers(self) -> None:
        """Classes and families are often numbered apart, both from 0: then family 4 is not class 4."""
        if None in self.parents.values():
            return
        for child, parent in self.parents.items():
            numbered = isinstance(parent, int) and parent in self.classes.index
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

    def levels(self, counted: Counted) -> list[Counted]:
        """The matrix at each depth, from the top. A class that sits higher stays itself."""
        depths = range(max(map(len, self.paths), default=1))
        plain = replace(counted, classes=replace(self.classes, positive=None, chosen_positive=False))
        above = [relabelled(plain, [path[min(depth, len(path) - 1)] for path in self.paths]) for depth in depths[:-1]]
        return [*above, replace(counted, facts=counted.design_facts)]

    @cached_property
    def _nodes(self) -> Array:
        """(depths, classes): a number for each node on a class's path, and -1 below its end."""
        depth = max(map(len, self.paths), default=1)
        paths = [*self.paths, *([label] for label in self.classes.others)]  # those are in no family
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
        """A metric of the tree as one of the matrix, which gives it intervals and groups."""
        metric = request.metric
        request.refuse_class_or_average("for the whole tree")

        def formula(m: Matrix) -> Outcome:
            return metric.result(self.lineage(m))

        formula.__name__ = metric.name
        return replace(request, metric=replace(metric, formula=formula))


def with_parents(counted: Counted, parents: Any) -> Counted:
    found, paths = read_mapping(parents, counted.classes.proper)
    _ = Tree(counted.classes, found).paths  # so that a broken tree is refused here
    return replace(
        counted.reading(paths),
        facts={**counted.design_facts, "parents": tuple(sorted(found.items(), key=lambda pair: sort_key(pair[0])))},
    )
