"""From a tag on each token to entities, as conlleval reads them."""

import re
from collections.abc import Callable, Collection

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key, encode
from offdiag.counting.regions import Regions
from offdiag.errors import InputError

_TAG = re.compile(r"([BIESLU])(?:[-_](.+))?", re.DOTALL)
_SAME = {"L": "E", "U": "S"}
_UNTYPED = "entity"

OPENS_INSIDE, ENDS_INSIDE = 1, 2
"""The bits of an entity's "marks": that its first tag is no B- or S-, and that its last is no E- or S-."""

SCHEME = "tags"
"""What an origin keeps of the tags, so that the scheme is that of all the data. It has the signs of both sides, and
those of the truth again, after the word "true"."""


def is_tag(text: object) -> bool:
    return isinstance(text, str) and (text == "O" or bool(_TAG.fullmatch(text)))


def entities_of(tags: Key, lengths: Array, where: Callable[[int], str]) -> tuple[Regions, set[str]]:
    """`tags` are those of all the sentences, one after the other. It also gives the signs of their scheme."""
    levels = tags.levels.tolist()
    if bad := [level for level in levels if not is_tag(level)]:
        hint = " For ids, list their tags with labels=." if not isinstance(bad[0], str) else ""
        raise InputError(
            f"{bad[0]!r} at {where(int(tags.among(bad[:1]).argmax()))} fits no scheme. A tag is O, or one of B, I, E, "
            f"S, L and U with its type, as in B-PER.{hint}"
        )
    parts = [
        ("O", None) if level == "O" else (_SAME.get(level[0], level[0]), level[2:] or _UNTYPED) for level in levels
    ]
    types = encode([name for _, name in parts])
    inside = np.flatnonzero(~tags.among(["O"]))
    codes = tags.codes[inside]
    prefix, kind = np.array([ord(first) for first, _ in parts], np.uint8)[codes], types.codes[codes]
    opens, closes = ((prefix == ord(mark)) | (prefix == ord("S")) for mark in "BE")
    edges = np.append(0, np.cumsum(lengths))
    sentence = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[inside]
    follows = np.zeros(len(inside), bool)  # whether the token before is of the same type
    follows[1:] = (np.diff(inside) == 1) & (sentence[1:] == sentence[:-1]) & (kind[1:] == kind[:-1])
    first = np.flatnonzero(opens | ~follows | np.roll(closes, 1))
    last = np.append(first[1:], len(inside))[: len(first)] - 1
    offset = edges[sentence[first]]
    columns = {
        "start": inside[first] - offset,
        "end": inside[last] + 1 - offset,
        "marks": OPENS_INSIDE * ~opens[first] + ENDS_INSIDE * ~closes[last],
    }
    signs = {first for first, _ in parts} & {"E", "S"} | ({"any B"} if opens.any() else set())
    signs |= {"free B"} if (opens & ~follows).any() else set()
    signs |= {"free E"} if (closes & ~np.roll(follows, -1)).any() else set()
    labels = Key(kind[first], types.levels).compact()
    return Regions(
        len(lengths), sentence[first].astype(np.int64), labels, {name: c.astype(float) for name, c in columns.items()}
    ), signs


def required_marks(signs: Collection[str]) -> int:
    """Which ends of an entity the scheme marks: the start in IOB, the end in IOE, and both in IOBES and BILOU."""
    own = {sign.removeprefix("true ") for sign in signs if sign.startswith("true ")} or set(signs)
    if not {"E", "S"} & own:
        return OPENS_INSIDE
    return OPENS_INSIDE | ENDS_INSIDE if "any B" in own else ENDS_INSIDE


def marks_only_where_needed(signs: Collection[str]) -> bool:
    """Whether the truth could be IOB1 or IOE1, which mark an end only between two entities of one type."""
    return not {"true free B", "true free E"} & set(signs)
