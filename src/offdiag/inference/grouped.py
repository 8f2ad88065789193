"""A tally with its history, and its groups if it has any."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from offdiag.arrays import Array, sum_by
from offdiag.counting.tally import Tally
from offdiag.inference.coverage import Covered, answers_in
from offdiag.inputs.names import read_names
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.source import Origin
from offdiag.inputs.spellings import Label


@dataclass(frozen=True, eq=False)
class GroupedTally(Covered):
    tally: Tally
    set_aside: SetAside = field(default=SetAside(), kw_only=True)
    origin: Origin = field(default=Origin(), kw_only=True)

    @property
    def n(self) -> Any:
        return self.tally.mass.sum().item()

    @property
    def left_out(self) -> SetAside:
        return self.set_aside

    def answers(self) -> Tally:
        return answers_in(self.tally)

    def group_history(self, position: int) -> dict[str, Any]:
        set_aside = self.set_aside.of_group(self.group_names[position])
        return {"set_aside": set_aside, "origin": Origin(paths=self.origin.paths)}

    @property
    def rows(self) -> int:
        return int(self.tally.rows.sum())

    @property
    def is_grouped(self) -> bool:
        return "group" in self.tally.keys

    @property
    def scopes(self) -> tuple[str, ...]:
        """What a requirement may be about, besides the whole."""
        return ("each", "gap") if self.is_grouped else ()

    def named(self, names: Any, labels: Sequence[Label]) -> tuple[Self, dict[Label, str]]:
        called, paths = read_names(names, labels)
        return self.reading(paths), called

    def reading(self, paths: Sequence[Path]) -> Self:
        """With more files among the inputs, which a report must not overwrite."""
        return replace(self, origin=replace(self.origin, paths=(*self.origin.paths, *paths))) if paths else self

    @cached_property
    def group_names(self) -> list[Any]:
        return list(self.tally.keys["group"].levels.tolist())

    def group_sizes(self) -> Array:
        return sum_by(self.tally.keys["group"].codes, self.tally.mass, len(self.group_names))

    @cached_property
    def _by_group(self) -> tuple[Tally, Array]:
        tally = self.tally.sorted("group")
        return tally, np.searchsorted(tally.keys["group"].codes, np.arange(len(self.group_names) + 1))

    def groups_tally(self, first: int, last: int) -> Tally:
        """The cells of a run of groups."""
        tally, edges = self._by_group
        return tally.take(np.arange(edges[first], edges[last]))

    def group_tally(self, position: int) -> Tally:
        part = self.groups_tally(position, position + 1)
        return part.with_keys({role: key for role, key in part.keys.items() if role != "group"})
