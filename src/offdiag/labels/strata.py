"""Samples that were drawn stratum by stratum. An item then stands for its stratum's size over the number sampled."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing, plural
from offdiag.labels.counted import SAMPLED, SIZES, Counted
from offdiag.labels.mappings import speller
from offdiag.sources.columns import read_numbers
from offdiag.sources.numbers import parse_counts
from offdiag.sources.opening import is_file
from offdiag.sources.small_tables import read_two_columns
from offdiag.sources.spellings import sort_key

MOST_STRATA = 10_000
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


def read_stratum_sizes(given: Any) -> tuple[tuple[tuple[Any, float], ...], tuple[Path, ...]]:
    """Each stratum's name with its size, and the files that were read."""
    paths: tuple[Path, ...] = ()
    if hasattr(given, "items") and not hasattr(given, "columns"):
        pairs = list(given.items())
    elif is_file(given) or hasattr(given, "columns"):
        header, pairs, paths = read_two_columns(
            given, "The sizes of strata take", ("stratum", "strata", "class"), ("size", "n", "count", "pixels")
        )
        pairs = [*([tuple(header)] if header and header[1][:1].isdigit() else ()), *pairs]
        pairs = [pair for pair in pairs if pair != (None, None)]
    else:
        raise InputError("stratum_sizes is a dict from each stratum to its size, or a frame or file of two columns.")
    names = [name.item() if isinstance(name, np.generic) else name for name, _ in pairs]
    if doubtful := [size for _, size in pairs if paths and _THOUSANDS_OR_DECIMALS.fullmatch(size or "")]:
        raise InputError(f"The size {doubtful[0]!r} may be thousands or have decimals. Write it without the point.")
    if paths:
        sizes = parse_counts(
            [size for _, size in pairs], lambda place: f"the size of {names[place]!r}", decimal_comma=False
        )
    else:
        sizes = read_numbers([size for _, size in pairs], "stratum_sizes")
    if bad := [name for name, size in zip(names, sizes.tolist(), strict=True) if not 0 <= size < 1e18 or name is None]:
        raise InputError(f"A stratum needs a name, and a size from 0 up; {listing(bad)} has none.")
    return tuple(
        sorted(zip(names, sizes.astype(float).tolist(), strict=True), key=lambda pair: sort_key(pair[0]))
    ), paths


def sizes_by_name(sizes: Iterable[tuple[Any, float]], names: Sequence[Any]) -> dict[Any, float]:
    """The sizes under the names that the rows have for their strata, which a file may spell otherwise."""
    spell, found = speller(names), dict[Any, float]()
    for name, size in sizes:
        if (name := spell(name) if isinstance(name, str) else name) in found:
            raise InputError(f"The stratum {name!r} has two sizes.")
        found[name] = size
    return found


def weighed(counted: Counted) -> Counted:
    """The counts of a whole sample, with the weights that its strata give them."""
    sampled = _sampled(counted)
    if len(sampled) > MOST_STRATA:
        raise InputError(f"There are {len(sampled):,} strata, past the limit of {MOST_STRATA:,}.")
    counted = replace(counted, facts={**counted.facts, SAMPLED: tuple(sampled.items())})
    if SIZES not in counted.facts:
        if not counted.is_weighted:
            raise InputError(
                "Strata need their sizes, as stratum_sizes= (--stratum-sizes), or else each item's weight."
            )
        return counted
    if counted.is_weighted:
        raise InputError("The sizes of the strata give each item its weight, so leave out either those or the weights.")
    sizes = sizes_by_name(counted.facts[SIZES], list(sampled))
    if unsized := [name for name in sampled if name not in sizes]:
        raise InputError(
            f"stratum_sizes (--stratum-sizes) has no size for {listing(unsized)}. It lists {listing(sizes)}."
        )
    if unsampled := [name for name, size in sizes.items() if size and name not in sampled]:
        raise InputError(
            f"No item was sampled from {listing(unsampled)}, so nothing is known of that stratum. Sample it, merge it "
            "with another, or leave it out of the sizes to estimate the rest. A row of totals has to go."
        )
    for name, count in sampled.items():
        if count > sizes[name]:
            raise InputError(
                f"{plural(count, 'item')} were sampled from the stratum {name!r}, whose size is {sizes[name]:g}. "
                "Give each size as a number of items, not as a share or an area."
            )
    return _with_weights(counted, {name: sizes[name] / count for name, count in sampled.items()})


def as_drawn(counted: Counted) -> Counted:
    """Undo `weighed`, so that the parts of a sample can be added and weighed together."""
    if SAMPLED not in counted.facts:
        return counted
    if dict(counted.facts[SAMPLED]) != _sampled(counted):
        raise InputError("A group of a stratified sample cannot be added to another. Add the wholes, and then take it.")
    facts = {name: fact for name, fact in counted.facts.items() if name != SAMPLED}
    return replace(_with_weights(counted, None) if SIZES in facts else counted, facts=facts)


def _sampled(counted: Counted) -> dict[Any, int]:
    """A row that was not checked is as if it had not been drawn. One that is ignored or unanswered was drawn."""
    parts, aside = [counted.tally.with_values({})], counted.set_aside.cells
    if aside is not None:
        parts.append(aside.take(aside.keys["reason"].among(["ignored"]) | ~aside.keys["silent"].among([None])))
    cells = Tally.merge([part.project("stratum") for part in parts if "stratum" in part.keys])
    key = cells.keys["stratum"]
    found = zip(key.levels[key.codes].tolist(), cells.items.tolist(), strict=True)
    return dict(sorted((pair for pair in found if pair[1] and pair[0] is not None), key=lambda pair: sort_key(pair[0])))


def _with_weights(counted: Counted, weights: Mapping[Any, float] | None) -> Counted:
    def changed(tally: Tally) -> Tally:
        if weights is None:
            return tally.with_amounts([tally.items])
        key = tally.keys["stratum"]
        each = np.array([weights.get(name, 0.0) for name in key.levels.tolist()])[key.codes]
        return tally.with_amounts([tally.items, tally.items * each, tally.items * each**2])

    aside = counted.set_aside
    return replace(
        counted,
        cells=changed(counted.tally),
        set_aside=aside if aside.cells is None else replace(aside, cells=changed(aside.cells)),
    )


@dataclass(frozen=True, eq=False)
class Strata:
    """The strata of a tally, which may hold only some of the sample, as a group does."""

    of_cell: Array
    sampled: Array
    sizes: Array
    """Infinite where only the items' weights were given."""

    @classmethod
    def of(cls, tally: Tally, facts: Mapping[str, Any]) -> "Strata":
        sampled, key = dict(facts[SAMPLED]), tally.keys["stratum"]
        place = {name: place for place, name in enumerate(sampled)}
        sizes = sizes_by_name(facts[SIZES], list(sampled)) if SIZES in facts else dict.fromkeys(sampled, np.inf)
        of_cell = np.array([place.get(name, 0) for name in key.levels.tolist()], np.int64)[key.codes]
        return cls(of_cell, np.array(list(sampled.values()), float), np.array([sizes[name] for name in sampled], float))
