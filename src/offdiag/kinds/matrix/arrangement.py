"""An order of classes in which those that are confused sit together. It only ever looks at occupied cells."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from offdiag.arrays import Array, largest

_LARGEST_BLOCK = 5
_WEAKEST_LINK = 0.4
_MOST_LINKS = 50_000


def _links(rows: Array, columns: Array, mass: Array, count: int) -> list[tuple[int, int, float]]:
    """Pairs of classes with their errors in both directions, the heaviest first."""
    wrong = (rows != columns) & (mass > 0)
    low, high = np.minimum(rows, columns)[wrong].astype(np.int64), np.maximum(rows, columns)[wrong]
    pairs, places = np.unique(low * count + high, return_inverse=True)
    weights = np.bincount(places, mass[wrong].astype(float), len(pairs))
    order = largest(weights, _MOST_LINKS)
    return list(zip(*(part.tolist() for part in (*np.divmod(pairs[order], count), weights[order])), strict=True))


class _Chains:
    """Runs of classes. Joining two turns each so that the linked classes end up close."""

    def __init__(self, count: int) -> None:
        self.of = [[member] for member in range(count)]

    def join(self, one: int, other: int) -> None:
        if len(self.of[one]) < len(self.of[other]):
            one, other = other, one
        long, short = self.of[one], self.of[other]
        if long is short:
            return
        at_end = 2 * long.index(one) >= len(long) - 1
        if (2 * short.index(other) > len(short) - 1) == at_end:
            short.reverse()
        place = len(long) if at_end else 0
        long[place:place] = short
        for member in short:
            self.of[member] = long

    def distinct(self, members: Iterable[int]) -> list[list[int]]:
        return list({id(self.of[member]): self.of[member] for member in members}.values())


def _blocks(links: list[tuple[int, int, float]], count: int, most: int) -> _Chains:
    """Small sets of classes, each held together by links not much weaker than its strongest."""
    chains, strongest = _Chains(count), [0.0] * count
    for one, other, weight in links:
        top = max(strongest[one], strongest[other], weight)
        if len(chains.of[one]) + len(chains.of[other]) <= most and weight >= _WEAKEST_LINK * top:
            chains.join(one, other)
            for member in chains.of[one]:
                strongest[member] = top
    return chains


def worst_blocks(rows: Array, columns: Array, mass: Array, count: int, most: int) -> list[list[int]]:
    """The up to `most` classes of the largest errors, in blocks, those with the largest first."""
    wrong = np.flatnonzero((rows != columns) & (mass > 0))
    wrong = wrong[np.lexsort((columns[wrong], rows[wrong]))]
    wrong, chosen = wrong[largest(mass[wrong], _MOST_LINKS)], dict[int, None]()
    for pair in zip(rows[wrong].tolist(), columns[wrong].tolist(), strict=True):
        if len(chosen.keys() | pair) <= most:
            chosen.update(dict.fromkeys(pair))
    if not len(wrong) or len(chosen) < most - 1 or most >= count:  # one more class alone would have nothing to show
        chosen.update(dict.fromkeys(islice((each for each in range(count) if each not in chosen), most - len(chosen))))
    links = [link for link in _links(rows, columns, mass, count) if chosen.keys() >= set(link[:2])]
    return _blocks(links, count, min(_LARGEST_BLOCK, most)).distinct(chosen)


def confused_together(rows: Array, columns: Array, mass: Array, count: int) -> list[int]:
    """Every class: the blocks, chained by the links between them."""
    links = _links(rows, columns, mass, count)
    chains = _blocks(links, count, _LARGEST_BLOCK)
    for limit in (4 * _LARGEST_BLOCK, 16 * _LARGEST_BLOCK, count):
        for one, other, _ in links:
            if len(chains.of[one]) + len(chains.of[other]) <= limit:
                chains.join(one, other)
    return [member for chain in chains.distinct([*(link[0] for link in links), *range(count)]) for member in chain]
