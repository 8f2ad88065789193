"""Text that is drawn as typed: no mathtext, no TeX, and no empty boxes for what the font lacks."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.ft2font import LoadFlags

from offdiag.render.document import printable

_LONGEST_NAME = 30


@cache
def _has(path: str, character: str) -> bool:
    try:
        return bool(get_font(path).get_char_index(ord(character)))
    except (OSError, RuntimeError):  # a font that was removed, or that FreeType cannot scale
        return False


@cache
def _family_with(character: str) -> str | None:
    # Matplotlib's Last Resort font has every character, as a box.
    upright = sorted({f.name for f in fontManager.ttflist if f.style == "normal" and "Last Resort" not in f.name})
    plain = {f.name: f.fname for f in fontManager.ttflist if f.style == "normal" and f.weight == 400}
    return next((name for name in upright if name in plain and _has(plain[name], character)), None)


@cache
def _advance(path: str, character: str) -> float:
    """A character's width in ems. What a fallback font draws is taken to be wide."""
    if not _has(path, character):
        return 1.1
    font = get_font(path)
    font.set_size(100, 72)
    return font.load_char(ord(character), flags=LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100


class Lettering:
    def __init__(self) -> None:
        usual = FontProperties()
        self._path, self._families = str(findfont(usual)), list(usual.get_family())

    def plain(self, text: str) -> str:
        """The text with an escape for each character that no installed font has."""
        return "".join(map(self._drawable, printable(text)))

    def _drawable(self, character: str) -> str:
        if _has(self._path, character):
            return character
        if (family := _family_with(character)) is None:
            return character.encode("unicode_escape").decode()
        if family not in self._families:
            self._families.append(family)
        return character

    @property
    def style(self) -> dict[str, Any]:
        """Matplotlib's settings for text that has been through `plain`."""
        return {"parse_math": False, "usetex": False, "fontfamily": list(self._families)}

    def width(self, *texts: str) -> float:
        """The width of the widest text, in ems."""
        return max((sum(_advance(self._path, character) for character in text) for text in texts), default=0)

    def names(self, names: Sequence[str]) -> list[str]:
        """Long names lose their middle, unless two would then look alike."""
        short = [n if len(n) <= _LONGEST_NAME else f"{n[: _LONGEST_NAME - 9]}…{n[-8:]}" for n in names]
        uses = Counter(short)
        return [self.plain(cut if uses[cut] == 1 else name) for cut, name in zip(short, names, strict=True)]

    def wrapped(self, text: str, ems: float) -> str:
        lines: list[str] = []
        for word in self.plain(text).split():
            if lines and self.width(f"{lines[-1]} {word}") <= ems:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return "\n".join(lines)
