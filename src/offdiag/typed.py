"""Text from a command line, in which a comma may part two values or belong to one."""

import csv
from collections.abc import Callable, Iterable
from typing import Any

from offdiag.errors import InputError

_MOST_COMMAS_IN_A_VALUE = 20


class Typed(str):
    """One value, or several between commas. Only the data can tell which, so it is split where that is known."""

    __slots__ = ()

    @property
    def parts(self) -> list[str]:
        """The values if every comma outside CSV's quotes parts two of them."""
        return next(csv.reader([self.replace("\n", " ")], skipinitialspace=True)) or [""]

    def values(self, occurs: Callable[[str], bool]) -> list[str]:
        """The values, of which each that `occurs` in the data is taken whole."""
        if "," in self and occurs(str(self)):
            return [str(self)]
        if '"' in self or "," not in self:
            return self.parts
        pieces, found = self.split(","), []
        while pieces:
            runs = range(min(len(pieces), _MOST_COMMAS_IN_A_VALUE), 1, -1)
            length = next((run for run in runs if occurs(",".join(pieces[:run]).strip())), 1)
            found.append(",".join(pieces[:length]).strip())
            del pieces[:length]
        return found

    def refuse_if_half_known(self, occurs: Callable[[str], bool]) -> None:
        """`Other, unclear` may be one label that this file lacks, and must not be taken for its class `Other`."""
        if ", " in self and '"' not in self and len(set(map(occurs, self.values(occurs)))) > 1:
            raise InputError(
                f"{str(self)!r} may be one label that no row holds, or several. For several, repeat the option; "
                f"""for one, put double quotes inside the shell's, as in '"{self}"'."""
            )


def split_typed(given: Iterable[Any], occurs: Callable[[str], bool]) -> list[Any]:
    """The values of an option, with each `Typed` one split."""
    return [value for item in given for value in (item.values(occurs) if isinstance(item, Typed) else [item])]
