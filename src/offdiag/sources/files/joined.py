"""Files side by side, with their rows paired by id or by position."""

from collections import Counter
from collections.abc import Sequence

from offdiag.errors import InputError, plural
from offdiag.sources.columns import Categories
from offdiag.sources.files.relation import ColumnType, Relation
from offdiag.sources.pairing import refuse_unpaired
from offdiag.sources.roles import find_named, stems


class SideBySide(Relation):
    """The ids, and then the other columns of each file. One that several have is called `file:column`."""

    def __init__(self, tables: Sequence[Relation], ids: Sequence[Sequence[int]]) -> None:
        """`ids` has the places of each file's id columns."""
        super().__init__(tables[0].staging, tables[0].file)
        self.name = " joined with ".join(table.name for table in tables)
        self._tables, self._ids = tables, ids
        self._kept = [[p for p in range(len(t.columns)) if p not in skip] for t, skip in zip(tables, ids, strict=True)]
        uses = Counter(table.columns[place] for table, kept in zip(tables, self._kept, strict=True) for place in kept)
        self.parts = {
            stem: [name if uses[name] == 1 else f"{stem}:{name}" for name in (table.columns[place] for place in kept)]
            for stem, table, kept in zip(stems([table.name for table in tables]), tables, self._kept, strict=True)
        }
        self._alias = self.name_columns(
            [*(tables[0].columns[place] for place in ids[0]), *(n for names in self.parts.values() for n in names)]
        )
        self.decimal_comma = any(table.decimal_comma for table in tables)
        self.notes = [note for table in tables for note in table.notes]
        self._recovered = False
        self._build()

    def _build(self) -> None:
        """Set `relation` from those of the files, which change when one is mended."""
        raise NotImplementedError

    @property
    def _kept_columns(self) -> list[str]:
        return [f"s{side}.c{place}" for side, kept in enumerate(self._kept) for place in kept]

    def recover(self, cause: str) -> None:
        if self._recovered:
            super().recover(cause)
        for table in self._tables:
            table.run("SELECT max(COLUMNS(*)::VARCHAR) FROM {table}")
        self._recovered = True
        self._build()

    def unpad(self) -> bool:
        changed = [table.unpad() for table in self._tables]
        self._build()
        return any(changed)

    def _home(self, place: int) -> tuple[Relation, int]:
        """The file that a column came from, and its place there."""
        homes = ((table, own) for table, kept in zip(self._tables, self._kept, strict=True) for own in kept)
        return [*((self._tables[0], own) for own in self._ids[0]), *homes][place]

    def column_type(self, place: int) -> ColumnType:
        table, own = self._home(place)
        return table.column_type(own)

    def categories(self, place: int) -> Categories | None:
        table, own = self._home(place)
        return table.categories(own)

    def files_of(self, places: Sequence[int]) -> list[tuple[Relation, dict[int, int]]]:
        homes = {place: self._home(place) for place in places}
        return [
            (table, {place: own for place, (home, own) in homes.items() if home is table}) for table in self._tables
        ]

    def records(self, most: int | None) -> list[Sequence[str | None]]:
        """The files' first rows side by side, unpaired: they serve only to tell what kind each column is."""
        heads = [table.records(most) for table in self._tables]
        return [
            [
                *(rows[0][place] for place in self._ids[0]),
                *(row[place] for row, kept in zip(rows, self._kept, strict=True) for place in kept),
            ]
            for rows in zip(*heads, strict=False)
        ]


class JoinedById(SideBySide):
    def __init__(self, tables: Sequence[Relation], ids: Sequence[str]) -> None:
        super().__init__(tables, [[_id_place(table, id) for id in ids] for table in tables])

    def _build(self) -> None:
        self._sides = [
            f"(SELECT {_whole_id(places)} AS id, * FROM {table.relation} "
            f"WHERE CASE WHEN trim(c{places[0]}::VARCHAR) <> '' THEN true ELSE {table.is_filled} END) s{side}"
            for side, (table, places) in enumerate(zip(self._tables, self._ids, strict=True))
        ]
        count = len(self._ids[0])
        ids = ["id"] if count == 1 else [f"split_part(id, chr(31), {place + 1})" for place in range(count)]
        joins = "".join(f" JOIN {side} USING (id)" for side in self._sides[1:])
        self.relation = f"(SELECT {', '.join([*ids, *self._kept_columns])} FROM {self._sides[0]}{joins}) {self._alias}"

    def check_ids(self) -> None:
        sides = range(len(self._tables))
        uses = ", ".join(f"count(*) FILTER (side = {side}) AS n{side}" for side in sides)
        faults = [f"n{side} {test}" for side in sides for test in ("> 0 AND id = ''", "> 1", "= 0")]
        shown = "min(replace(id, chr(31), ', '))"
        summary = ", ".join(f"count(*) FILTER ({fault}), {shown} FILTER ({fault})" for fault in faults)
        odd = " OR ".join([*(f"n{side} <> 1" for side in sides), "id = ''"])

        def query() -> str:
            stacked = " UNION ALL ".join(f"SELECT id, {side} AS side FROM {self._sides[side]}" for side in sides)
            return f"SELECT {summary} FROM (SELECT id, {uses} FROM ({stacked}) GROUP BY id HAVING {odd})"

        (found,) = self.attempt(lambda: self.staging.database.rows(query(), "Matching ids"))
        for side, table in enumerate(self._tables):
            if found[6 * side]:
                place = table.first(f"{_whole_id(self._ids[side])} = ''")
                raise InputError(f"Some rows have no id, first at {place}. Every row needs one to be paired.")
        for side, table in enumerate(self._tables):
            refuse_unpaired(table.name, *found[6 * side + 2 : 6 * side + 6])

    def first(self, condition: str) -> str | None:
        ids = ", ".join(f"c{place}" for place in range(len(self._ids[0])))
        ((found,),) = self.run(f"SELECT min(concat_ws(', ', {ids})) FROM {{table}} WHERE {condition}")
        return None if found is None else f"the id {found!r}"


class JoinedByPosition(SideBySide):
    def __init__(self, tables: Sequence[Relation]) -> None:
        super().__init__(tables, [[] for _ in tables])
        self.has_empty_rows = all(table.has_empty_rows for table in tables)
        self.name = " beside ".join(table.name for table in tables)

    def _build(self) -> None:
        sides = (f"(FROM {table.relation}) s{side}" for side, table in enumerate(self._tables))
        self.relation = f"(SELECT {', '.join(self._kept_columns)} FROM {' POSITIONAL JOIN '.join(sides)}) {self._alias}"

    def check_ids(self) -> None:
        lengths = [table.run("SELECT count(*) FROM {table}")[0][0] for table in self._tables]
        if len(set(lengths)) > 1:
            lengths = [
                table.last_filled_row() if table.has_empty_rows else n
                for table, n in zip(self._tables, lengths, strict=True)
            ]
            self.has_empty_rows = True
        if len(set(lengths)) > 1:
            found = " and ".join(f"{t.name} has {plural(n, 'row')}" for t, n in zip(self._tables, lengths, strict=True))
            raise InputError(f"The rows cannot be paired by position: {found}. Each needs one for every item.")
        self._build()

    def place(self, row: int) -> str:
        return self._tables[0].place(row)


def _id_place(table: Relation, id: str) -> int:
    try:
        return table.columns.index(find_named(id, table.columns, "id"))
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from None


def _whole_id(places: Sequence[int]) -> str:
    """The id of several columns as one text, which is empty if any of them is."""
    ids = list(map(_id, places))
    if len(ids) == 1:
        return ids[0]
    return f"CASE WHEN '' IN ({', '.join(ids)}) THEN '' ELSE concat_ws(chr(31), {', '.join(ids)}) END"


def _id(place: int) -> str:
    """An id as text, with `7.0` as 7."""
    text = f"nfc_normalize(trim(coalesce(c{place}::VARCHAR, ''), ' \t\u00a0'))"
    return rf"CASE WHEN ends_with({text}, '.0') THEN regexp_replace({text}, '^(-?[0-9]+)\.0$', '\1') ELSE {text} END"
