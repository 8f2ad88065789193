"""How several files belong together. Where none has both the truth and a prediction, they lie side by side."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from offdiag.errors import InputError
from offdiag.sources.files.joined import JoinedById, JoinedByPosition, SideBySide
from offdiag.sources.files.relation import Relation
from offdiag.sources.roles import is_named_like_an_id, squash, usual_role
from offdiag.sources.shapes import UNNAMED, counts_up, may_lack_header
from offdiag.sources.spellings import number_in

_SAMPLED_IDS = 200
_OF_TRUTH = re.compile(
    r"true|truth|gold|actual|solution|answer|reference|label|target|(?<![a-z])(gt|ref|y_?test)(?![a-z])"
)
_OF_PREDICTIONS = re.compile(r"pred|submi|output|guess|hypothes|y_?hat|prob|score|logit|(?<![a-z])hyp(?![a-z])")
_NEW_LABEL_BY_CHANCE = 0.1


def side_by_side(
    tables: Sequence[Relation], ids: Sequence[str], wanted: Collection[str], header: bool | None
) -> SideBySide | None:
    """The files as one table, or None if their rows follow one another."""
    if len(tables) < 2:
        return None
    if ids:
        return JoinedById(tables, ids)
    id = _shared_id(tables, wanted)
    if not _are_halves(tables, id, wanted):
        return None
    joined: SideBySide
    if id is not None:
        _refuse_other_id(tables, id)
        joined = JoinedById(tables, [id])
        joined.notes.append(f"The files' rows are paired by their column {id!r}.")
        return joined
    if sum(len(table.columns) > 1 and table.has_names for table in tables) > 1:
        return None
    _refuse_doubtful_order(tables)
    bare = [table for table in tables if not table.has_names and table.file.kind != "parquet"]
    if header is None and bare:
        _refuse_possible_header(bare, tables)
    joined = JoinedByPosition(tables)
    headers = f", and the first line of {' and '.join(table.name for table in bare)} is no header" if bare else ""
    joined.notes.append(f"The files' rows are paired by position{headers}.")
    return joined


def _shared_id(tables: Sequence[Relation], wanted: Collection[str]) -> str | None:
    """The column that all have, and that is named like an id or else comes first and does not repeat."""
    if not all(len(table.columns) > 1 and (table.has_names or not table.file.array) for table in tables):
        return None
    shared = [
        name
        for name in tables[0].columns
        if name not in wanted and not usual_role(name) and all(squash(name) in map(squash, t.columns) for t in tables)
    ]
    named = list(filter(is_named_like_an_id, shared))
    if len(named) == 1:
        return named[0]
    if (first := tables[0].columns[0]) not in shared:
        return None
    for table in tables:
        ids = _sample_of(table, first)
        if table.has_names and may_lack_header(table.columns, table.records(_SAMPLED_IDS)):
            return None
        # pandas' index names the items only if it was kept on both sides, which cannot be seen once it is shuffled.
        if len(set(ids)) < len(ids) or (UNNAMED.fullmatch(first) and not counts_up(ids)):
            return None
    return first


def _sample_of(table: Relation, name: str) -> list[str]:
    place = list(map(squash, table.columns)).index(squash(name))
    return [str(record[place]) for record in table.records(_SAMPLED_IDS)]


def _refuse_other_id(tables: Sequence[Relation], id: str) -> None:
    """A column that only numbers the rows must not pair them against one that names the items."""
    if not all(counts_up(_sample_of(table, id)) for table in tables):
        return
    for name in (name for name in tables[0].columns if all(squash(name) in map(squash, t.columns) for t in tables)):
        first, *others = (_sample_of(table, name) for table in tables)
        names_items = is_named_like_an_id(name) or (len(first) > 9 and not any(map(number_in, first)))
        if names_items and len(set(first)) == len(first) and any(other != first for other in others):
            raise InputError(
                f"The rows could be paired by {id!r} or by {name!r}, which differ. Choose with --id {name}."
            )


def _refuse_doubtful_order(tables: Sequence[Relation]) -> None:
    for table in tables:
        if table.file.parts and len(table.file.parts.paths) > 1:
            raise InputError(f"The parts of {table.name} have no order, so its rows need an id to be paired by (--id).")
    frames = [table for table in tables if table.has_names and table.file.kind == "parquet"]
    for table in frames if len(frames) > 1 else ():
        if any(UNNAMED.fullmatch(name) and not counts_up(_sample_of(table, name)) for name in table.columns):
            raise InputError(
                f"{table.name} has an index in an order of its own, so its rows may not be in that of the other file. "
                "Save both with a column of ids, or this one with index=False."
            )


def _are_halves(tables: Sequence[Relation], id: str | None, wanted: Collection[str]) -> bool:
    """Whether no file could be read by itself, and they are not just shards with columns of unusual names."""
    wanted, sides = list(map(squash, wanted)), []
    for table in tables:
        names = [name for name in table.columns if id is None or squash(name) != squash(id)]
        roles = set(map(usual_role, names)) - {None}
        found = [name for name in wanted if name in map(squash, names)]
        if len(names) > 1 and (len(roles) > 1 or len(found) > 1):
            return False
        sides.append((len(names) == 1 or (not table.has_names and table.file.kind == "parquet"), roles, found))
    if all(len(found) > 1 for *_, found in sides) and id is not None:
        return False  # one column is named for both sides, which is refused with a hint
    return any(is_alone for is_alone, *_ in sides) or any(side != sides[0] for side in sides)


def _refuse_possible_header(bare: Sequence[Relation], tables: Sequence[Relation]) -> None:
    """A first line that no other repeats, among labels that nearly all recur, may be a header or a rare class."""
    heads = [[str(record[0]).strip() for record in table.records(200)] for table in bare]
    doubtful = {head[0] for head in heads if number_in(head[0]) is None}.difference(*(head[1:] for head in heads))
    if not doubtful:
        return
    uses = Counter[str]()
    for table in (table for table in tables if len(table.columns) == 1):
        for text, count in table.run("SELECT trim(c0::VARCHAR), count(*) FROM {table} GROUP BY 1"):
            uses[text] += count
    uses.subtract(head[0] for head in heads)
    rare = sum(count <= len(tables) for count in uses.values())
    if (unseen := sorted(text for text in doubtful if not uses[text])) and (
        rare * len(tables) < _NEW_LABEL_BY_CHANCE * uses.total()
    ):
        raise InputError(
            f"The first line, {unseen[0]!r}, occurs nowhere else, so it may be a header or a rare class. "
            "Say which with --header or --no-header (header= of od.File)."
        )


def implied_sides(table: Relation) -> list[str]:
    """The column of the truth, and then each one of predictions, where only their places or their files tell."""
    if not isinstance(table, SideBySide):
        return table.columns if not table.has_names and len(table.columns) == 2 and not table.file.array else []
    roles = [usual_role(name.rpartition(":")[2]) for names in table.parts.values() for name in names]
    if "actual" in roles and "predicted" in roles:
        return []
    found = {file: _only_side(names) for file, names in table.parts.items()}

    def likeness_to_truth(file: str) -> tuple[int, ...]:
        role, name = usual_role((found[file] or "").rpartition(":")[2]), file.casefold()
        by_name = -1 if _OF_PREDICTIONS.search(name) else int(bool(_OF_TRUTH.search(name)))
        return found[file] is not None and role != "predicted", by_name, role == "actual"

    truth = found.pop(max(found, key=likeness_to_truth))
    return [truth, *filter(None, found.values())] if truth else []


def _only_side(names: Sequence[str]) -> str | None:
    """A file's one column, or its one with a usual name, or its one that other files have too."""
    for candidates in (
        [name for name in names if not UNNAMED.fullmatch(name.rpartition(":")[2])],
        [name for name in names if usual_role(name.rpartition(":")[2]) == "predicted"],
        [name for name in names if usual_role(name.rpartition(":")[2])],
        [name for name in names if ":" in name],
    ):
        if len(candidates) == 1:
            return candidates[0]
    return None
