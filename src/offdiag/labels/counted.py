"""What every result holds: its cells, its classes, what was set aside, and where it came from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from offdiag.arrays import Array, sum_by
from offdiag.counting.keys import Key
from offdiag.counting.tally import Tally
from offdiag.labels.classes import NO_CLASSES, Classes
from offdiag.labels.ordering import DESIGN_KEYS
from offdiag.labels.set_aside import NOTHING_ASIDE, UNANSWERED, RowsAside
from offdiag.sources.source import NO_ORIGIN, Origin, is_of_a_model, is_side, model_of
from offdiag.sources.spellings import Label, find_spelled

BACKGROUND = "background"
"""The fact that a label stands for no class of interest. Some counts may lack that label."""
EVERY = "period"
"""The fact that the groups are periods of time, or ranges of numbers of this width."""
SIZES, SAMPLED = "stratum sizes", "sampled"
"""The facts about strata: how many items each has in all, and how many were drawn from it, each by its name."""


CLUSTER_SAMPLE = "sample of clusters"
"""The fact of how the true clusters were drawn, if they are a sample. The other items have the true id ""."""


class Packed(Protocol):
    """Cells in a form that is quicker to make and to use than a tally. They have no groups, subjects or models."""

    @property
    def item_count(self) -> int: ...
    @property
    def total(self) -> float: ...
    @property
    def is_weighted(self) -> bool: ...
    def unpacked(self) -> Tally: ...


@dataclass(frozen=True, eq=False)
class Counted:
    """Counts whose labels have been checked. Grouping, adding, equality and saving need nothing else.

    The tally has "actual" and what the models gave, and perhaps the keys "group" and "cluster". Where there are
    classes, they are the levels of every label.
    """

    cells: Tally | Packed
    classes: Classes = NO_CLASSES
    set_aside: RowsAside = NOTHING_ASIDE
    origin: Origin = NO_ORIGIN
    facts: Mapping[str, Any] = field(default_factory=dict)
    """What else the counts mean, such as their "models" or "bins". Counts only add up if these agree."""

    @cached_property
    def tally(self) -> Tally:
        return self.cells if isinstance(self.cells, Tally) else self.cells.unpacked()

    @property
    def n(self) -> float:
        """The number of items, or their total weight."""
        total: float = self.cells.mass.sum().item() if isinstance(self.cells, Tally) else self.cells.total
        return total

    @property
    def item_count(self) -> int:
        return self.cells.item_count

    @property
    def is_weighted(self) -> bool:
        return self.cells.weights is not None if isinstance(self.cells, Tally) else self.cells.is_weighted

    @cached_property
    def background(self) -> int | None:
        return background_of(self.classes, self.facts)

    def has(self, key: str) -> bool:
        return isinstance(self.cells, Tally) and key in self.cells.keys

    def with_cells(self, cells: Tally | Packed) -> "Counted":
        return Counted(cells, self.classes, self.set_aside, self.origin, self.facts)

    def reading(self, paths: Sequence[Path]) -> "Counted":
        return replace(self, origin=self.origin.reading(paths)) if paths else self

    def derived(self, tally: Tally, classes: Classes) -> "Counted":
        """Counts of another kind on the same items, which keep their groups and their subjects."""
        keys = {**tally.keys, **{role: self.tally.keys[role] for role in DESIGN_KEYS if self.has(role)}}
        return Counted(
            tally.merge_equal(keys), classes, self.set_aside, replace(self.origin, totals=()), self.design_facts
        )

    @property
    def design_facts(self) -> dict[str, Any]:
        """The facts about how the items were drawn and grouped, which hold for any other counts of them."""
        return {name: fact for name, fact in self.facts.items() if name in (SIZES, SAMPLED, EVERY, CLUSTER_SAMPLE)}

    def relabelled(self, labels: Sequence[Label], classes: Classes) -> "Counted":
        """`labels` gives each present label its name among the new `classes`. Those that get one name merge."""
        renamed = dict(zip(self.classes.labels, labels, strict=True))
        aside = self.set_aside.mapped(UNANSWERED, lambda label: renamed.get(self.class_of(label), label))
        cells = recoded(self.tally, classes, renamed.__getitem__)
        return replace(self, cells=cells, classes=classes, set_aside=aside)

    def class_of(self, label: Any) -> Any:
        """The class of a row that was set aside with this actual label; the label itself if it is of none."""
        classes = self.classes
        if label is None or label in classes.index:
            return label
        if self.origin.spellings == "merge" or (self.origin.from_text and self.origin.spellings is None):
            label = find_spelled(label, classes.proper)
        if classes.against_rest and label != classes.positive:
            return next(other for other in classes.labels if other != classes.positive)
        return label

    def with_ids(self, role: str, change: Callable[[Any], Any]) -> "Counted":
        """The same counts with each group, subject or cluster id of one key changed."""
        tally = self.tally.merge_equal({**self.tally.keys, role: self.tally.keys[role].mapped(change)})
        return replace(self, cells=tally, set_aside=self.set_aside.mapped(role, change))

    def seen_labels(self) -> list[Label]:
        """The labels that some cell holds, the actual ones first."""
        return [label for key in labels_in(self.tally).values() for label in key.compact().levels.tolist()]

    @cached_property
    def group_names(self) -> list[Any]:
        return list(self.tally.keys["group"].levels.tolist()) if self.has("group") else []

    def group_sizes(self) -> Array:
        return sum_by(self.tally.keys["group"].codes, self.tally.mass, len(self.group_names))

    @cached_property
    def _by_group(self) -> tuple[Array, Array]:
        codes = self.tally.keys["group"].codes
        order = np.argsort(codes, kind="stable")
        return order, np.searchsorted(codes[order], np.arange(len(self.group_names) + 1))

    def cells_of_groups(self, first: int, last: int) -> Tally:
        order, edges = self._by_group
        return self.tally.take(order[edges[first] : edges[last]])

    def group(self, position: int) -> "Counted":
        """One group's counts, with the classes of the whole and its own subjects."""
        own = self.cells_of_groups(position, position + 1)
        part = self.of_cells(own.with_keys({role: key for role, key in own.keys.items() if role != "group"}))
        return replace(
            part,
            set_aside=self.set_aside.of_group(self.group_names[position]),
            origin=self.origin.of_part(),
            facts={name: fact for name, fact in self.facts.items() if name != EVERY},
        )

    def without_group(self, position: int) -> "Counted":
        """The counts of all the other groups together."""
        others = self.tally.take(self.tally.keys["group"].codes != position)
        part = self.of_cells(others.merge_equal({role: key for role, key in others.keys.items() if role != "group"}))
        facts = {name: fact for name, fact in self.facts.items() if name != EVERY}
        return replace(part, set_aside=NOTHING_ASIDE, origin=self.origin.of_part(), facts=facts)

    def of_cells(self, some: Tally) -> "Counted":
        """Some of the cells. Classes stay, used or not, and cluster ids only if they are used."""
        return self.with_cells(some if self.classes.labels else some.compact())

    @property
    def models(self) -> tuple[str, ...]:
        names: tuple[str, ...] = self.facts.get("models", ())
        return names

    def of_model(self, place: int) -> "Counted":
        """One of several models' counts, on the items that they share."""
        tally = self.tally
        if self.has("model"):  # each model has cells of its own, as the first saved format kept clusterings
            own = tally.take(tally.keys["model"].among([place]))
            tally = own.with_keys(
                {role: key.compact() if is_side(role) else key for role, key in own.keys.items() if role != "model"}
            )
        else:
            roles = (
                role for role in (*tally.keys, *tally.values) if not is_of_a_model(role) or model_of(role) == place
            )
            tally = tally.renamed({role: role.partition(":")[0] for role in roles})
        facts = {name: fact for name, fact in self.facts.items() if name != "models"}
        columns = {
            role: name
            for role, name in self.origin.columns.items()
            if not is_of_a_model(role) or model_of(role) == place
        }
        guesses = {what.removesuffix(f":{place}"): found for what, found in self.origin.guesses.items()}
        origin = replace(self.origin.of_part(), columns=columns, guesses=guesses)
        return Counted(tally, self.classes, self.set_aside.of_model(place), origin, facts)

    def holds_the_same_as(self, other: "Counted") -> bool:
        """Equality by value. Sums of weights may differ by rounding, since they depend on the order of adding."""
        mine, theirs = ((c.classes.labels, c.classes.positive, c.set_aside, dict(c.facts)) for c in (self, other))
        one, another = self.tally, other.tally
        if mine != theirs or {*one.keys, *one.values} != {*another.keys, *another.values}:
            return False
        both = Tally.stacked([one, another])
        ranks, size = both.cell_ranks(), len(both)
        first, second = (sum_by(ranks[half], both.mass[half], size) for half in np.s_[: len(one), len(one) :])
        return bool((first == second).all() or (both.weights is not None and np.allclose(first, second, 1e-12, 0)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Counted, (self.cells, self.classes, self.set_aside, self.origin, self.facts)


def background_of(classes: Classes, facts: Mapping[str, Any]) -> int | None:
    """The position of the background, if there is one."""
    return classes.index.get(find_spelled(facts[BACKGROUND], classes.proper)) if BACKGROUND in facts else None


def labels_in(tally: Tally) -> dict[str, Key]:
    """Each side's labels or ids: one for each cell, or for each entry of its lists."""
    found = {role: key for role, key in tally.keys.items() if is_side(role)}
    return (
        found | {role: lists.labels for role, lists in tally.values.items() if is_side(role)} if tally.values else found
    )


def recoded(tally: Tally, classes: Classes, label_of: Callable[[Any], Label]) -> Tally:
    """Make the classes the levels of every label. A level that no cell uses need not be among them."""
    keys, values, merges = dict(tally.keys), dict(tally.values), False
    for role, key in labels_in(tally).items():
        positions = [classes.index.get(label_of(level), -1) for level in key.levels.tolist()]
        unchanged = positions == list(range(len(positions)))
        merges |= not unchanged and len(set(positions)) < len(positions)
        coded = Key(key.codes if unchanged else np.array(positions)[key.codes], classes.levels)
        if role in keys:
            keys[role] = coded
        else:
            values[role] = values[role].with_labels(coded)
    tally = tally.with_values(values) if values else tally
    return tally.merge_equal(keys) if merges else tally.with_keys(keys)
