"""Groups, for counts that are not one tally and so are made again from each group's own rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import Key
from offdiag.inference.coverage import Covered
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inputs.set_aside import SetAside
from offdiag.metrics.request import Request


class RowGroups(Covered, ABC):
    @property
    @abstractmethod
    def group_key(self) -> Key | None:
        """Each row's group."""

    @property
    @abstractmethod
    def n(self) -> Any: ...

    @abstractmethod
    def of_rows(self, rows: Array, set_aside: SetAside) -> Self:
        """The same for some of the rows, without groups."""

    def score(self, request: Request) -> float:
        return self.estimates([request], None)[0].value

    @property
    def is_grouped(self) -> bool:
        return self.group_key is not None

    @property
    def scopes(self) -> tuple[str, ...]:
        return ("each", "gap") if self.is_grouped else ()

    @cached_property
    def group_names(self) -> list[Any]:
        return [] if self.group_key is None else list(self.group_key.levels.tolist())

    @cached_property
    def _members(self) -> list[Self]:
        assert self.group_key is not None
        order = np.argsort(self.group_key.codes, kind="stable")
        edges = np.searchsorted(self.group_key.codes[order], np.arange(1, len(self.group_names)))
        parts = zip(np.split(order, edges), self.group_names, strict=False)
        return [self.of_rows(rows, self.left_out.of_group(name)) for rows, name in parts]

    def group(self, position: int) -> Self:
        return self._members[position]

    def group_sizes(self) -> Array:
        return np.array([member.n for member in self._members])

    def _per_group(self, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        by_group = [member.estimates(requests, confidence) for member in self._members]
        return [[estimates[i] for estimates in by_group] for i in range(len(requests))]
