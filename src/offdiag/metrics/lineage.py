"""What the formulas for classes in a tree see. Arrays may carry leading axes."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from offdiag.arrays import Array


@dataclass(frozen=True, eq=False)
class Lineage:
    """A confusion matrix's cells, with where their two classes sit in a tree. The root is not counted."""

    applies_to: ClassVar[str] = "a confusion matrix with a hierarchy of its classes"

    counts: Array
    actual_depth: Array
    predicted_depth: Array
    shared_depth: Array
    """How many classes lie on both paths from the root."""
    wrong: Array
    same_family: Array
    """Whether the two classes have one parent, or one is the other's."""

    def total(self, per_cell: Array) -> Array:
        return np.asarray((self.counts * per_cell).sum(axis=-1))
