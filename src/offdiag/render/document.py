"""What a report says, as plain strings that each renderer escapes for itself."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple, Self, TypeAlias

if TYPE_CHECKING:
    from offdiag.render.figures import Atlas, Figure, Slider, View

# Control characters, line separators, direction overrides and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    """One letter for each column: l or r."""
    spanner: str = ""
    """A heading over every column but the first."""
    meanings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For a page, paragraphs that explain the metrics named in the header or the first column."""
    sortable: bool = False
    lists_errors: bool = False
    """Whether it has the first errors of the atlas beside it, of which a filter then finds all."""

    def pruned(self) -> "Table":
        """This table without the columns that are empty in every row."""
        kept = [i for i in range(len(self.header)) if not self.rows or any(row[i] for row in self.rows)]
        header, *rows = ([row[i] for i in kept] for row in (self.header, *self.rows))
        return replace(self, header=header, rows=rows, align="".join(self.align[i] for i in kept))


class Caution(str):
    """A sentence without which the numbers could mislead. It reaches the reader in every format."""

    __slots__ = ()


class Command(str):
    """A line to paste into a shell, which is never wrapped."""

    __slots__ = ()


class Named(str):
    """The name of a class, a group or the like. On a page it opens, wherever it stands alone."""

    family: str
    name: str
    """What it is known by, if it is written with more here."""

    def __new__(cls, text: str, family: str = "class", name: str | None = None) -> Self:
        named = super().__new__(cls, text)
        named.family, named.name = family, str(text) if name is None else name
        return named


When: TypeAlias = Literal["start", "given", "repriced", "moved", "changed"]
"""The states of a page with a slider: as it opens; with the report's costs; with others; with the slider away from the
choice; and any but the first."""


class Slot(NamedTuple):
    """A text that a page replaces: a `key` of the slider's texts, or a cost, at one of its stops."""

    stop: Literal["shown", "chosen"] | int
    key: str
    text: str = ""


class Live(str):
    """A text whose slots follow the slider and the costs of a page."""

    parts: Sequence[str | Slot]

    def __new__(cls, *parts: str | Slot) -> Self:
        live = super().__new__(cls, "".join(part if isinstance(part, str) else part.text for part in parts))
        live.parts = parts
        return live


class Panel(NamedTuple):
    """What a name opens to."""

    name: Named
    blocks: "Sequence[PageBlock]"


class Only(NamedTuple):
    """A block that a page shows in one state."""

    when: When
    block: "PageBlock"


Block: TypeAlias = str | Table
PageBlock: TypeAlias = "Block | Figure | Atlas | Slider | Only | Panel"
Maker: TypeAlias = Callable[["View"], "Figure"]


@dataclass(frozen=True)
class Section:
    """A part of a report. One without blocks and a title shows only on a page, which is made when asked for."""

    blocks: Sequence[Block]
    title: str = ""
    heading: str = ""
    """On a page, in place of the title."""
    on_page: Callable[[], Sequence[PageBlock]] | None = None
    """What a page shows in place of the pictures and the blocks."""
    leads: bool = False
    """Whether it holds findings, the sentences with which a page opens."""
    figures: Mapping[str, Maker] = field(default_factory=dict)
    """Its pictures, by kind."""

    def page_blocks(self) -> Sequence[PageBlock]:
        from offdiag.render.figures import View

        return self.on_page() if self.on_page else [*(make(View()) for make in self.figures.values()), *self.blocks]


def findings(sentences: Callable[[], Sequence[Block | Only]]) -> Section:
    """Findings for the page alone."""
    return Section([], on_page=sentences, leads=True)


@dataclass(frozen=True)
class Document:
    title: str
    sections: Sequence[Section]

    @property
    def figures(self) -> dict[str, Maker]:
        """The first picture of each kind."""
        found: dict[str, Maker] = {}
        for section in self.sections:
            found |= {kind: maker for kind, maker in section.figures.items() if kind not in found}
        return found


def printable(text: str) -> str:
    """With whatever would steer a terminal, or break a line, written as its escape."""
    return _UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], text)
