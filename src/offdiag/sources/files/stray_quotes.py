"""Two stray quotes make valid CSV of the rows between them. Such lines look like rows, and those of a text do not."""

from collections.abc import Callable, Sequence

from offdiag.arrays import sum_by
from offdiag.counting.tally import Tally
from offdiag.errors import InputError
from offdiag.sources.files.relation import Relation, SpanningRow
from offdiag.sources.source import is_side
from offdiag.sources.spellings import number_in, tidy

_LIKELY = 0.01


def refuse_stray_quotes(table: Relation, spanning: Sequence[SpanningRow], tally: Tally, roles: Sequence[str]) -> None:
    """Each line of `spanning` has a field for each of `roles`."""
    known = {tidy(text) for role, key in tally.keys.items() if is_side(role) for text in key.levels.tolist()}
    tests = [_fits(tally, role, known) for role in roles]
    for row in spanning:
        like_rows = sum(all(fits(field) for fits, field in zip(tests, line, strict=True)) for line in row.lines)
        if like_rows > 1 and 2 * like_rows > row.line_count:
            raise InputError(
                f"In {table.name}, a quote at {table.place(row.row)} is not closed for {row.line_count} lines, which "
                'look like rows of their own. Remove it, or write the value in quotes and its own quote as "". '
                "If those lines are one text, save the table as Parquet or JSON Lines."
            )


def _fits(tally: Tally, role: str, known: set[str]) -> Callable[[str], bool]:
    """The test of whether a field could be a value of a column."""
    key = tally.keys[role]
    rows = sum_by(key.codes, tally.items, len(key.levels))
    # The share of values that occur once is the chance that a further row brings a new one (Good and Turing).
    expects_new = (rows == 1).sum() + 1 >= _LIKELY * rows.sum()
    are_numbers = {number_in(tidy(text)) is not None for text in key.levels[:100].tolist()}
    are_padded = {text[:1] == " " for text in key.levels[:100].tolist()}

    def fits(field: str) -> bool:
        if (field[:1] == " ") not in are_padded:  # prose has a space after its commas
            return False
        return tidy(field) in known or bool(
            expects_new and field and (number_in(tidy(field)) is not None) in are_numbers
        )

    return fits
