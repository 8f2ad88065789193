"""Copies of a sample, each without one block of its subjects or items, for the delete-a-group jackknife."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from offdiag.arrays import Array, sum_by
from offdiag.counting.tally import Tally
from offdiag.intervals.design import Design
from offdiag.labels.strata import Strata

MOST_BLOCKS, _FEWEST_BLOCKS = 200, 20
_CHUNK = 1 << 19


def affordable_blocks(work: int, budget: int = 2_000_000) -> int:
    """Fewer blocks for a larger sample, where `work` is the number of values in one copy."""
    return int(np.clip(budget // max(work, 1), _FEWEST_BLOCKS, MOST_BLOCKS))


def blocks_of_subjects(subjects: Array, seed: int, most: int = MOST_BLOCKS) -> tuple[Array, int]:
    """Each cell's block, and how many there are. A subject is dealt whole into one."""
    count = int(subjects.max(initial=-1)) + 1
    blocks = min(count, most)
    return np.random.default_rng(seed).permutation(count)[subjects] % max(blocks, 1), blocks


@dataclass(frozen=True, eq=False)
class Blocks:
    """`block[i]` holds the fraction `share[i]` of the tally's cell `cell[i]`."""

    tally: Tally
    count: int
    block: Array
    cell: Array
    share: Array
    stratum: Array
    """Each cell's stratum; 0 for all if there are none."""
    factors: Array | None
    """(blocks, strata): what the rest of a stratum is multiplied by, so that it stands for the stratum again."""

    @classmethod
    def dealt(cls, tally: Tally, design: Design, seed: int, most: int = MOST_BLOCKS) -> "Blocks":
        """Without subjects, the cells must be in an order of their own for one seed to give one result."""
        random = np.random.default_rng(seed)
        if design.subjects is None:
            count, block, cell, share = _deal_items(tally, random, most)
        else:
            block, count = blocks_of_subjects(design.subjects, seed, most)
            cell, share = np.arange(len(tally)), np.ones(len(tally))
        strata = design.strata
        if strata is None or (design.subjects is not None and np.isinf(strata.sizes).any()):
            return cls(tally, count, block, cell, share, np.zeros(len(tally), np.int64), None)
        size = len(strata.sampled)
        gone = np.bincount(block * size + strata.of_cell[cell], share * tally.items[cell], count * size)
        return cls(
            tally, count, block, cell, share, strata.of_cell, _factors(gone.reshape(count, size), strata, random)
        )

    def counts(self, place: Array, size: int) -> Iterator[Array]:
        """The copies as (blocks, size) in chunks, with each of the tally's cells added to its `place`."""
        kinds, kind = (
            np.unique(self.stratum * size + place, return_inverse=True)
            if self.factors is not None
            else (np.arange(size), place)
        )
        whole, step = np.bincount(kind, self.tally.mass, len(kinds)), max(1, _CHUNK // max(len(kinds), 1))
        for first in range(0, self.count, step):
            height = min(step, self.count - first)
            inside = (self.block >= first) & (self.block < first + height)
            cells = self.cell[inside]
            gone = np.bincount(
                (self.block[inside] - first) * len(kinds) + kind[cells],
                self.share[inside] * self.tally.mass[cells],
                height * len(kinds),
            )
            rest = whole - gone.reshape(height, -1)
            rest[rest <= whole * 1e-12] = 0  # what is left of a cell is only rounding
            if self.factors is None:
                yield rest * (whole.sum() / np.maximum(rest.sum(axis=1, keepdims=True), 1e-300))
            else:
                yield sum_by(kinds % size, rest * self.factors[first : first + height, kinds // size], size)

    def _rests(self) -> Iterator[tuple[Array, Any]]:
        """For each copy, the share of each cell that is left, and what that is multiplied by."""
        for block in range(self.count):
            inside = self.block == block
            rest = 1 - np.bincount(self.cell[inside], self.share[inside], len(self.tally))
            yield rest, 1 if self.factors is None else self.factors[block, self.stratum]

    def masses(self) -> Iterator[Array]:
        """Each copy as the mass of every cell."""
        return (self.tally.mass * np.where(rest > 1e-9, rest, 0) * factor for rest, factor in self._rests())

    def tallies(self) -> Iterator[Tally]:
        tally = self.tally
        are_whole = self.factors is None and not (tally.mass % 1).any()
        for rest, factor in self._rests():
            amounts = [np.ceil(tally.items * rest - 1e-6).astype(np.int64)]
            if tally.weights is not None:
                weighted = tally.weights * rest * factor, tally.mass_squared * rest * factor**2
                amounts += [np.round(each) if are_whole else each for each in weighted]
            yield tally.with_amounts(amounts).take(rest > 1e-9)


def _deal_items(tally: Tally, random: "np.random.Generator", most: int) -> tuple[int, Array, Array, Array]:
    """A weighted cell is dealt as its effective number of items."""
    with np.errstate(all="ignore"):
        sizes = (
            tally.items
            if tally.weights is None
            else np.nan_to_num(tally.mass**2 / tally.mass_squared + 1e-6).round().astype(np.int64)
        )
    count = int(min(most, sizes.sum()))
    large = np.flatnonzero(sizes > count)
    small = random.permutation(np.repeat(np.arange(len(sizes)), np.where(sizes > count, 0, sizes)))
    dealt = random.multinomial(sizes[large], np.full(max(count, 1), 1 / max(count, 1)))
    # Dealing in turn is random only if it takes in every item. Else the small cells would be spread too evenly.
    of_small = random.integers(count, size=len(small)) if len(large) else np.arange(len(small)) % max(count, 1)
    block = np.concatenate([of_small, np.tile(np.arange(count), len(large))])
    cell = np.concatenate([small, np.repeat(large, count)])
    return count, block, cell, np.concatenate([np.ones(len(small)), dealt.ravel()]) / sizes[cell]


def _factors(gone: Array, strata: Strata, random: "np.random.Generator") -> Array:
    """`gone` has each block's items by stratum. Those in other groups, and those never sampled, are dealt too."""
    count = len(gone)

    def dealt(items: Array) -> Array:
        return random.multinomial(np.maximum(items, 0).round().astype(np.int64), np.full(count, 1 / count)).T

    gone = gone + dealt(strata.sampled - gone.sum(axis=0))
    factors = strata.sampled / np.maximum(strata.sampled - gone, 1e-9)
    if np.isinf(strata.sizes).any():
        return np.asarray(factors)
    rest = strata.sizes - gone - dealt(strata.sizes - strata.sampled)
    return np.asarray(factors * rest / strata.sizes * strata.sizes.sum() / rest.sum(axis=1, keepdims=True))
