"""Scored pairs, as people have them: three columns, rows, a table, or what Splink and dedupe give."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key, objects
from offdiag.counting.tally import Tally
from offdiag.counting.values import Scores
from offdiag.errors import InputError, listing, plural
from offdiag.labels.score_columns import usual_score
from offdiag.sources.amounts import bad_amounts
from offdiag.sources.opening import Chooser, is_engine, is_file, opened
from offdiag.sources.roles import squash
from offdiag.sources.shapes import UNNAMED
from offdiag.sources.source import Numbers, Origin, RawCounts
from offdiag.sources.spellings import number_in

_SIDES = ("left", "right")
_ENDINGS = (("l", "r"), ("left", "right"), ("1", "2"), ("a", "b"), ("x", "y"))
_USUAL_IDS = ("uniqueid", "recordid", "recid", "id", "")
_SPLINK_SCORES, _SPLINK_SOURCE = ("match_probability", "match_weight"), "source_dataset"
_SCORE_RULE = "missing or not finite", "Every pair needs a finite score; fix or remove those rows."


@dataclass(frozen=True)
class ScoredPairs:
    left: Key
    right: Key
    scores: Scores
    origin: Origin

    @property
    def ids(self) -> list[Any]:
        return list(dict.fromkeys([*self.left.levels.tolist(), *self.right.levels.tolist()]))


def read_pairs(given: Any, score: str | None, id_names: Sequence[str]) -> ScoredPairs:
    """`id_names` are the truth's columns of ids, after which those of the pairs may be named."""
    if hasattr(given, "as_pandas_dataframe"):  # Splink's own type of frame
        given = given.as_pandas_dataframe()
    columns = _as_columns(given)
    if columns and score is not None:
        raise InputError("score= names a column, and these pairs are no table.")
    with opened(None if columns else given, score) as chooser:
        if not columns:
            scored = _score_column(chooser, score)
            sides = _id_columns(chooser.unused, id_names)
            columns = {role: chooser.named(role, name) for role, name in sides.items()} | {"score": scored}
        raw = chooser.count({**columns, "score": Numbers(columns["score"])})
        _refuse_blanks(raw)
    left, right = (_ids_of(raw, side, len(id_names)) for side in _SIDES)
    _refuse_shared_ids(raw, len(id_names))
    return ScoredPairs(left, right, raw.tally.values["score"], raw.origin)


def _as_columns(given: Any) -> dict[str, Any]:
    """The ids and the scores, unless they are in a table."""
    if isinstance(given, np.ndarray) and given.dtype.names == ("pairs", "score"):  # from dedupe's `score`
        columns = given["pairs"][:, 0], given["pairs"][:, 1], given["score"]
    elif getattr(getattr(given, "index", None), "nlevels", 0) == 2 and given.ndim == 1:
        columns = (*(given.index.get_level_values(level).to_numpy() for level in (0, 1)), given.to_numpy())
    elif isinstance(given, Mapping) and all(isinstance(pair, tuple) for pair in given):
        columns = _of_rows(given.items())
    elif (
        is_file(given)
        or is_engine(given)
        or hasattr(given, "columns")
        or isinstance(given, Mapping)
        or (isinstance(given, np.ndarray) and given.dtype.names)
    ):
        return {}
    elif _is_three_by_three(given, tuple) or _is_three_by_three(given, list):
        raise InputError("These could be three columns or three pairs. Pass a tuple of lists, or a list of tuples.")
    elif isinstance(given, tuple) and len(given) == 3:
        columns = given
    else:
        columns = _of_rows(given.tolist() if isinstance(given, np.ndarray) else given)
    return dict(zip(("left:0", "right:0", "score"), columns, strict=True))


def _is_three_by_three(given: Any, kind: type) -> bool:
    parts = [given, *given] if type(given) in (list, tuple) and len(given) == 3 else []
    return {type(each) for each in parts} == {kind} and {len(each) for each in parts} == {3}


def _of_rows(rows: Iterable[Any]) -> tuple[Any, Any, Any]:
    try:
        triples = [(*row[0], row[1]) if len(row) == 2 and not isinstance(row[0], str) else tuple(row) for row in rows]
    except TypeError:
        triples = [()]
    if any(len(triple) != 3 for triple in triples):
        raise InputError(
            "Give the scored pairs as a tuple of three columns (left ids, right ids, scores), as a list of such rows, "
            "or as a frame or a file."
        )
    left, right, scores = ([triple[place] for triple in triples] for place in range(3))
    return objects(left), objects(right), scores


def _score_column(chooser: Chooser, given: str | None) -> str:
    columns = chooser.source.columns
    name = given or next((each for each in _SPLINK_SCORES if each in columns), None) or usual_score(columns, None)
    if name is None:
        raise InputError(f"Name the pairs' scores with score= (--score). Their columns are {listing(columns, 30)}.")
    if number_in(name) is not None and list(columns) != [str(place + 1) for place in range(len(columns))]:
        raise InputError(
            "The pairs seem to have no header. Give the scores' place, as in --score 3; in Python, also pass "
            "od.File(path, header=False)."
        )
    return str(chooser.named("score", name))


def _id_columns(columns: Sequence[str], id_names: Sequence[str]) -> dict[str, str]:
    """By role. Splink's column of sources is read too, also where the truth's ids lack it."""
    names = [name for name in columns if not UNNAMED.fullmatch(name)]
    by_letters = {squash(name): name for name in names}

    def both(stem: str) -> list[str]:
        forms = (form for one, other in _ENDINGS for form in ((stem + one, stem + other), (one + stem, other + stem)))
        return next(([by_letters[each] for each in form] for form in forms if set(form) <= by_letters.keys()), [])

    found = [both(squash(name)) for name in id_names] or [[]]
    if len(found) == 1:
        found[0] = found[0] or (names if len(names) == 2 else next(filter(None, map(both, _USUAL_IDS)), []))
        found += filter(None, [both(squash(_SPLINK_SOURCE))])
    if not all(found):
        wanted = " and ".join(f"{name}_l and {name}_r" for name in id_names or ["id"])
        raise InputError(f"The pairs need columns of ids, such as {wanted}. They have {listing(columns, 30)}.")
    return {f"{side}:{part}": each[place] for place, side in enumerate(_SIDES) for part, each in enumerate(found)}


def _refuse_blanks(raw: RawCounts) -> None:
    for role, key in raw.tally.keys.items():
        if key.levels.dtype == object and key.among([None, ""]).any():
            raise InputError(f"A pair lacks its {role.partition(':')[0]} id, first at {raw.locate(role, [None, ''])}.")
    scores = raw.tally.values["score"].numbers
    if not np.isfinite(scores).all():
        left, right = (
            key.levels[key.codes[~np.isfinite(scores)]].tolist()
            for key in map(raw.tally.keys.__getitem__, ("left:0", "right:0"))
        )
        raise bad_amounts("The pairs' scores", len(left), f"the pair of {left[0]!r} and {right[0]!r}", _SCORE_RULE)


def _ids_of(raw: RawCounts, side: str, parts: int) -> Key:
    keys = [raw.tally.keys[f"{side}:{part}"] for part in range(max(parts, 1))]
    return keys[0] if len(keys) == 1 else Key.of_tuples(keys)


def _refuse_shared_ids(raw: RawCounts, parts: int) -> None:
    """Splink tells records apart by their source and their id."""
    if parts > 1 or "left:1" not in raw.tally.keys:
        return
    ids, sources = (Key.stacked([raw.tally.keys[f"{side}:{part}"] for side in _SIDES]) for part in (0, 1))
    uses = Tally.count({"id": ids, "source": sources}).keys["id"]
    if len(uses.codes) > len(uses.levels):
        raise InputError(
            f"The id {uses.levels.tolist()[np.bincount(uses.codes).argmax()]!r} is in several sources of the pairs. "
            f"Give the truth both columns, as in --id {_SPLINK_SOURCE},unique_id (a list as id= in Python)."
        )


def codes_among(ids: Key, known: Array, *, as_text: bool) -> Array:
    """The place of each of `ids` among the `known` ones, which are in order. Beside a file, 7 is also "7"."""
    if ids.levels.dtype.kind == known.dtype.kind == "i" and len(known):
        is_range = int(known[-1]) - int(known[0]) == len(known) - 1
        places = (ids.levels - known[0] if is_range else known.searchsorted(ids.levels)).clip(0, len(known) - 1)
        places = np.where(known[places] == ids.levels, places, -1)
    else:
        by_value = {id: place for place, id in enumerate(known.tolist())}
        places = np.array([by_value.get(id, -1) for id in ids.levels.tolist()], np.int64)
        if as_text and len(lacking := np.flatnonzero(places < 0)):
            by_text = {text_of(id): place for id, place in by_value.items()}
            places[lacking] = [by_text.get(text_of(id), -1) for id in ids.levels[lacking].tolist()]
    if len(unknown := ids.levels[places < 0].tolist()):
        raise InputError(
            f"The pairs name {plural(len(unknown), 'record')} that the truth lacks, such as {unknown[0]!r}; its ids "
            f"are {listing(known[:4].tolist(), 3)}. It needs a row for every record, with a blank for those outside a "
            "sample."
        )
    return places.astype(np.int32)[ids.codes]


def text_of(id: Any) -> Any:
    return tuple(map(str, id)) if isinstance(id, tuple) else str(id)
