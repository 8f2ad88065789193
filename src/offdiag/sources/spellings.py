"""What a piece of text means as a label: `1`, `1.0` and `TRUE` are one class, as are `Spam` and `spam`."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, TypeAlias

from offdiag.errors import InputError, listing

Label: TypeAlias = bool | int | float | str
Spellings: TypeAlias = Literal["merge", "keep"]

_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,100}(?:[.,][0-9]{0,100})?|\.[0-9]{1,100})(?:[eE][+-][0-9]{1,2})?")
_PLAIN_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,99})(?:[.,]0+)?")
_COMMA_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2},000")
_LEADING_ZERO = re.compile(r"0[0-9]")
_TRUTH = {"false": 0, "true": 1}
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_INVISIBLE = "\ufeff\u200b"
_FEW_TEXTS = 1000

_SETTLE = "If they are the same, pass --spellings merge; if they differ, --spellings keep (spellings= in Python)."


def check_spellings(spellings: object) -> None:
    if spellings not in (None, "merge", "keep"):
        raise InputError(f"spellings must be 'merge' or 'keep', not {spellings!r}.")


def tidy(text: str) -> str:
    """The text without padding, and with its accents composed."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text.strip().strip(_INVISIBLE).strip())


def number_in(text: str) -> Decimal | None:
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def is_whole(number: Decimal) -> bool:
    """`number % 1` fails past 28 digits."""
    return number == number.to_integral_value()


def meaning(label: object) -> object:
    """Equal for every spelling of one label."""
    if isinstance(label, float):
        return Decimal(repr(label))
    if not isinstance(label, str):
        return label
    text = " ".join(tidy(label).split()).casefold()
    text = text if text.isascii() else text.translate(_FULL_WIDTH)
    number = number_in(text)
    return _TRUTH.get(text, text) if number is None else number


def spellings_of_one(values: Iterable[object]) -> list[str]:
    """The first texts that may be one label, such as `Yes` and `yes`."""
    texts = frozenset(value for value in values if isinstance(value, str))
    return (_spellings_of_one if len(texts) > _FEW_TEXTS else _remembered_spellings)(texts)


def several_spellings(subject: str, forms: Sequence[object]) -> InputError:
    return InputError(f"{subject} hold {listing(forms)}, which may be one or several. {_SETTLE}")


def refuse_padded_ids(ids: Iterable[object]) -> None:
    """Ids may differ in case alone. But `a` and `a ` are one in a file, and would silently be two elsewhere."""
    texts = [id for id in ids if type(id) is str]
    tidied = list(map(str.strip if "".join(texts).isascii() else tidy, texts))
    if tidied == texts:
        return
    first: dict[str, str] = {}
    for text, plain in zip(texts, tidied, strict=True):
        if first.setdefault(plain, text) != text:
            raise several_spellings("The ids", sorted([first[plain], text]))


def _spellings_of_one(texts: frozenset[str]) -> list[str]:
    meanings = list(map(meaning, texts))
    if len(set(meanings)) == len(texts):
        return []
    alike: dict[object, list[str]] = {}
    for text, meant in sorted(zip(texts, meanings, strict=True), key=lambda pair: pair[0]):
        alike.setdefault(meant, []).append(text)
    return next(forms for forms in alike.values() if len(forms) > 1)


_remembered_spellings = lru_cache(64)(_spellings_of_one)  # batches bring the same few labels again and again


def sort_key(label: object) -> tuple[Any, ...]:
    """Numbers as numbers, also when they are text; then other text."""
    if isinstance(label, tuple):
        return (3, *map(sort_key, label))
    number = number_in(label) if isinstance(label, str) else label
    if isinstance(number, int | float | Decimal):
        return 0, number, str(label)
    return 1 if isinstance(label, str) else 2, str(label)


def find_spelled(text: object, labels: Iterable[Any]) -> Any:
    """The one label that `text` spells; `text` itself if there is none, or more than one."""
    labels = list(labels)
    if text in labels:
        return labels[labels.index(text)]
    wanted = meaning(text)
    matches = [label for label in labels if meaning(label) == wanted]
    return matches[0] if len(matches) == 1 else text


def one_spelling(preferred: Iterable[Any], *, from_text: bool = False) -> Callable[[Any], Any]:
    """A function from any spelling to the first like it in `preferred`. Numbers are spellings only `from_text`."""
    first: dict[object, Any] = {}
    for value in preferred:
        if from_text or isinstance(value, str):
            first.setdefault(meaning(value), value)
    return lambda value: first.get(meaning(value), value) if from_text or isinstance(value, str) else value


class Vocabulary:
    """The label for each spelling in some columns of text that share their classes."""

    def __init__(self, columns: Mapping[str, Sequence[str]], spellings: Spellings | None) -> None:
        """`columns` gives each column's distinct texts, the most frequent first."""
        self._keep = spellings == "keep"
        self._shown: dict[object, str] = {}
        for name, texts in columns.items():
            if spellings is None:
                _refuse_lossy_merge(name, texts)
            for text in texts:
                self._shown.setdefault(self._meaning(text), text)
        shown = self._shown.values()
        self._truths = bool(shown) and all(text.casefold() in _TRUTH for text in shown)
        self._truths |= set(self._shown) == {0, 1} and any(text.casefold() in _TRUTH for text in shown)
        self._truths &= not self._keep

    def _meaning(self, text: str) -> object:
        return text if self._keep else meaning(text)

    def label(self, text: object) -> Any:
        """The label for a text of the file, or for one typed in an option. Words stay as they were typed."""
        key = self._meaning(tidy(text if isinstance(text, str) else str(text)))
        shown = self._shown.get(key, tidy(str(text)))
        if self._keep:
            return int(shown) if _PLAIN_WHOLE.fullmatch(shown) and shown.lstrip("-").isdigit() else shown
        if isinstance(key, str) or _LEADING_ZERO.match(shown):
            return shown
        assert isinstance(key, int | Decimal)
        if self._truths and key in (0, 1):
            return bool(key)
        if isinstance(key, int) and not all(isinstance(other, int | Decimal) for other in self._shown):
            return shown  # "true" among other words is a word
        return int(key) if key == int(key) else float(key)


def _refuse_lossy_merge(column: str, texts: Sequence[str]) -> None:
    alike: dict[object, list[str]] = {}
    for text in dict.fromkeys(texts):
        if _COMMA_THOUSANDS.fullmatch(text):
            raise InputError(
                f"Column {column!r} holds {text!r}, whose comma may be decimal or group thousands. "
                "If it is decimal, pass --spellings merge; to take labels as written, --spellings keep."
            )
        alike.setdefault(meaning(text), []).append(text)
    for forms in alike.values():
        if len(forms) > 1 and not _are_one_whole_number(forms):
            raise InputError(f"Column {column!r} holds {listing(forms)}, which may be one label or several. {_SETTLE}")


def _are_one_whole_number(forms: Sequence[str]) -> bool:
    """Programs write 1 as 1.0 or TRUE. But 250.0 and 250.00 can be two codes, and 1.000 can be a thousand."""
    if not all(_PLAIN_WHOLE.fullmatch(form) or form.casefold() in _TRUTH for form in forms):
        return False
    zeros = {len(form.replace(",", ".").partition(".")[2]) for form in forms} - {0}
    return len(zeros) < 2 and 3 not in zeros


def refuse_twin_numbers(subject: str, ids: Sequence[object]) -> None:
    present = set(ids)
    for id in ids:
        match = isinstance(id, str) and id.endswith("0") and _PLAIN_WHOLE.fullmatch(id)
        if match and match[1] != id and match[1] in present:
            raise InputError(f"{subject} {match[1]!r} and {id!r}, which may be one id or two. {_SETTLE}")


def read_ids(column: str, texts: Sequence[str | None], spellings: Spellings | None) -> list[Any]:
    """Ids of clusters, groups or subjects: text as typed, or integers if all are. `7.0` is 7, never via a float."""
    if spellings != "keep" and all(text is None or text.lower() in ("true", "false") for text in texts):
        return [None if text is None else text.lower() == "true" for text in texts]
    if spellings == "merge":
        vocabulary = Vocabulary({column: [text for text in texts if text is not None]}, spellings)
        return [None if text is None else vocabulary.label(text) for text in texts]
    if spellings is None:
        refuse_twin_numbers(f"Column {column!r} holds", texts)
    wholes: list[int | None] = []
    for text in texts:
        match = None if text is None else _PLAIN_WHOLE.fullmatch(text)
        if text is not None and (match is None or (match[1] != text and (spellings or match[1] + ".0" != text))):
            return list(texts)
        wholes.append(int(match[1]) if match else None)
    return wholes
