"""Groups, subjects and ids in an order of their own, so that nothing depends on the order of the rows."""

from collections.abc import Mapping

import numpy as np

from offdiag.counting.keys import Key, encode
from offdiag.counting.tally import Tally
from offdiag.sources.spellings import sort_key

DRAWN_BY = ("cluster", "stratum")
DESIGN_KEYS = ("group", *DRAWN_BY)


def design_keys(keys: Mapping[str, Key]) -> dict[str, Key]:
    """The `by` keys as one called "group", and any of "cluster" and "stratum", each with its levels in order."""
    by = [key for role, key in keys.items() if role.startswith("by:")]
    found = {"group": by[0] if len(by) == 1 else Key.of_tuples(by)} if by else {}
    return {role: _sorted(key) for role, key in (found | {r: keys[r] for r in DRAWN_BY if r in keys}).items()}


def in_order(tally: Tally, *names: str) -> Tally:
    """The tally with the levels of some keys sorted."""
    keys = {**tally.keys, **{name: _sorted(tally.keys[name]) for name in names}}
    merges = any(len(keys[name].levels) < len(tally.keys[name].levels) for name in names)
    return tally.merge_equal(keys) if merges else tally.with_keys(keys)


def _sorted(key: Key) -> Key:
    if key.levels.dtype.kind == "i":
        ordered, ranks = np.unique(key.levels, return_inverse=True)
        return Key(ranks[key.codes], ordered)
    levels = key.levels.tolist()
    coded = encode([*sorted(levels, key=sort_key), *levels])
    return Key(coded.codes[len(levels) :].astype(np.int64)[key.codes], coded.levels)
