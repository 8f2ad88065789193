"""CoNLL files and JSON Lines, as documents with named columns."""

import os
import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from offdiag.errors import InputError, listing, plural
from offdiag.kinds.spans.sentences import Sentences
from offdiag.kinds.spans.tags import is_tag
from offdiag.sources.edge_names import axis_named_by
from offdiag.sources.files.text import Text
from offdiag.sources.pairing import refuse_unpaired
from offdiag.sources.roles import squash, usual_role

_OF_SPANS = ("spans", "entities", "ents", "nertags", "tags", "ner", "annotations")
_OF_TEXT = ("tokens", "words", "text", "sentence")
_OF_DOCUMENT = ("docid", "documentid", "doc", "document", "sentenceid", "sentid", "id")


@dataclass(frozen=True, eq=False)
class Corpus:
    name: str
    column: Callable[[str], list[Any] | None]
    """Each sentence's value of a field; in a CoNLL file, its words in a column, which is named by its number."""
    sides: Sequence[str | None]
    """The usual columns of tags or spans: the first for the truth, and the last for predictions."""
    where: Callable[[int, int | None], str]
    text: str | None
    """The column of tokens or text."""
    ids: list[Any] | None = None
    lists_every_document: bool = True
    lists: Sequence[str] = ()
    """The fields that could hold tags or spans."""
    all_ids: Sequence[Any] = ()
    """Every column that is named like an id."""

    def sentences(self, name: object, side: int) -> Sentences:
        """The column of that name, or else one of the usual `sides`."""
        if name is None and (name := self.sides[side]) is None:
            raise InputError(
                f"No one field of {self.name} has a usual name for tags or spans. "
                "Name them with --actual and --predicted (the first two arguments in Python)."
            )
        if (found := self.column(str(name))) is None:
            raise InputError(f"{self.name} has no column {name!r}.")
        return Sentences.of(found, self.name, self.where)

    def in_order(self, ids: Sequence[Any]) -> "Corpus":
        """With its documents in the order of some ids. One that it lacks has no spans."""
        own = {id: place for place, id in enumerate(self.ids or ())}
        order = [own.get(id) for id in ids]

        def column(name: str) -> list[Any] | None:
            values = self.column(name)
            return values and [[] if place is None else values[place] for place in order]

        def where(sentence: int, place: int | None) -> str:
            return self.where(order[sentence] or 0, place)

        return replace(self, column=column, where=where, ids=list(ids))


def read_corpus(text: Text, *, is_alone: bool) -> Corpus:
    if not text.content.strip():
        raise InputError(f"{text.name} is empty.")
    is_json = re.match(r'\s*(\[\s*)?\{\s*"', text.content)
    return _of_records(text, is_alone) if is_json else _of_conll(text, is_alone)


def _of_conll(text: Text, is_alone: bool) -> Corpus:
    """Tags are counted from the end of the line, since a token may hold a space."""
    rows: list[list[str]] = []
    lines, starts, is_open = [], [], False
    for number, line in enumerate(text.content.split("\n"), 1):
        fields = line.split()
        if not fields or fields[0] == "-DOCSTART-":
            is_open = False
        elif not (line[0] == "#" and not is_open and not is_tag(fields[-1])):  # a comment before a sentence
            if not is_open:
                starts.append(len(rows))
            rows.append(fields)
            lines.append(number)
            is_open = True
    edges = list(pairwise([*starts, len(rows)]))
    width = statistics.mode(map(len, rows)) if rows else 0
    for fields, number in zip(rows, lines, strict=True):
        # A blank token, such as a no-break space, leaves only the tags.
        if len(fields) < max(width - 1, 1 + is_alone) or (len(fields) < width and not is_tag(fields[0])):
            raise InputError(
                f"In {text.name}, line {number} has {plural(len(fields), 'field')}, and needs "
                f"{max(width, 1 + is_alone)}."
                + (" One file has the true and the predicted tag in its last two columns." if is_alone else "")
            )

    def column(name: str) -> list[Any] | None:
        if not (name.isdecimal() and 1 <= int(name) <= width):
            return None
        place = int(name) - width - 1
        values = (
            [row[place] for row in rows] if place > -width else [" ".join(row[: len(row) - width + 1]) for row in rows]
        )
        return [values[start:end] for start, end in edges]

    def where(sentence: int, place: int | None) -> str:
        return f"line {lines[starts[sentence] + (place or 0)]} of {text.name}"

    sides = [str(width - 1), str(width)] if is_alone else [str(width)]
    return Corpus(text.name, column, sides, where, "1" if width > len(sides) else None)


def _of_records(text: Text, is_alone: bool) -> Corpus:
    if text.content.lstrip().startswith("["):
        records = {f"record {place}": record for place, record in enumerate(text.as_json(), 1)}
    else:
        lines = ((f"line {number}", line) for number, line in enumerate(text.content.split("\n"), 1) if line.strip())
        records = {place: Text(f"{place} of {text.name}".capitalize(), line, ()).as_json() for place, line in lines}
    if strays := [place for place, record in records.items() if not isinstance(record, dict)]:
        raise InputError(f"In {text.name}, {strays[0]} is not an object.")
    places, documents = list(records), list(records.values())
    if {"start", "end"} <= documents[0].keys() and not any(isinstance(each, list) for each in documents[0].values()):
        return _of_lone_spans(text.name, places, documents, is_alone)
    return of_documents(text.name, documents, lambda sentence, _: f"{places[sentence]} of {text.name}", is_alone)


def of_documents(
    name: str, documents: Sequence[Mapping[str, Any]], where: Callable[[int, int | None], str], is_alone: bool
) -> Corpus:
    keys = list(dict.fromkeys(key for document in documents for key in document))

    def column(key: str) -> list[Any] | None:
        return [document.get(key) for document in documents] if key in keys else None

    lists = [key for key in keys if any(isinstance(d.get(key), list | tuple | np.ndarray) for d in documents[:100])]
    lists = [key for key in lists if squash(key) not in _OF_TEXT]
    roles = {key: usual_role(key) or axis_named_by(key) for key in lists}
    predicted = [key for key in lists if roles[key] == "predicted"]
    actual = [key for key in lists if roles[key] == "actual"] or [key for key in lists if squash(key) in _OF_SPANS]
    found = [actual, predicted] if is_alone else [predicted or actual or lists, actual or predicted or lists]
    sides = [each[0] if len(each) == 1 else None for each in found]
    id = _first(keys, _OF_DOCUMENT)
    ids = (id and column(id)) or None
    all_ids = [column(key) for key in sorted(keys) if squash(key) in _OF_DOCUMENT]
    sides = sides if is_alone else sides[::-1]
    return Corpus(name, column, sides, where, _first(keys, _OF_TEXT), ids, lists=lists, all_ids=all_ids)


def _of_lone_spans(name: str, places: Sequence[str], spans: Sequence[Mapping[str, Any]], is_alone: bool) -> Corpus:
    """A span on each line, with the id of its document."""
    if is_alone:
        raise InputError(
            f"{name} has a span on each line, so it is one side. Name the truth and the predictions as two files."
        )
    id, documents = _first(spans[0], _OF_DOCUMENT), dict[Any, list[int]]()
    for place, span in enumerate(spans):
        if id and not isinstance(span.get(id), str | int):
            raise InputError(f"In {name}, {places[place]} has no {id!r}.")
        documents.setdefault(span[id] if id else 0, []).append(place)
    members = list(documents.values())

    def column(key: str) -> list[Any] | None:
        return [[spans[place] for place in own] for own in members] if key == "spans" else None

    def where(sentence: int, place: int | None) -> str:
        return f"{places[members[sentence][place or 0]]} of {name}"

    return Corpus(name, column, ["spans"], where, None, list(documents), lists_every_document=False)


def _first(keys: Iterable[str], usual: Sequence[str]) -> str | None:
    named = {squash(key): key for key in keys}
    return next((named[name] for name in usual if name in named), None)


def refuse_doubtful_truth(truth: Corpus) -> None:
    """One of several CoNLL files may hold both sides itself."""
    last = truth.sides[0] or ""
    if last.isdecimal() and (before := truth.column(str(int(last) - 1))):
        tags, others = (set(chain.from_iterable(column)) for column in (truth.column(last) or (), before))
        if all(map(is_tag, others)) and tags & others - {"O"}:
            raise InputError(
                f"The last two columns of {truth.name} both hold its tags, so it may have the truth and a model's. "
                f"Judge it alone, or name the truth's column, as in --actual {int(last) - 1} (the first argument in "
                "Python)."
            )


def refuse_doubtful_predictions(truth: Corpus, other: Corpus) -> None:
    """A model's file may keep the truth's field beside a new one."""
    taken, added = other.sides[-1], [name for name in other.lists if name not in truth.lists]
    if taken in truth.lists and added:
        raise InputError(
            f"{other.name} has the truth's field {taken!r}, and also {listing(added)}. Name that of the predictions "
            "with --predicted (the second argument in Python)."
        )


def aligned(corpora: Sequence[Corpus]) -> list[Corpus]:
    """With their sentences in one order: that of their ids if all have such, and else the one that they have."""
    first = corpora[0]
    if len(set(map(str, first.ids or ()))) < len(first.ids or ()) and all(c.all_ids == first.all_ids for c in corpora):
        corpora = [replace(corpus, ids=None) for corpus in corpora]  # they name documents, and the rows are sentences
        first = corpora[0]
    if all(corpus.ids is not None for corpus in corpora):
        listed = [[str(id) for id in corpus.ids or ()] for corpus in corpora]
        complete = [ids for ids, corpus in zip(listed, corpora, strict=True) if corpus.lists_every_document]
        ids = dict.fromkeys(chain(*(complete or listed)))
        for own, corpus in zip(listed, corpora, strict=True):
            repeated = [id for id, uses in Counter(own).items() if uses > 1]
            absent = ids.keys() - own if corpus.lists_every_document else set[str]()
            refuse_unpaired(
                corpus.name, len(repeated), min(repeated, default=None), len(absent), min(absent, default=None)
            )
            if unknown := set(own) - ids.keys():
                raise InputError(f"{corpus.name} has spans of the document {min(unknown)!r}, which the others lack.")
        corpora = [replace(corpus, ids=own).in_order(list(ids)) for corpus, own in zip(corpora, listed, strict=True)]
    elif first.ids is not None and any(corpus.ids is not None for corpus in corpora[1:]):
        lacking = next(corpus.name for corpus in corpora if corpus.ids is None)
        raise InputError(f"{lacking} has no ids, by which the other files are paired. Give all of them ids, or none.")
    elif lone := [corpus.name for corpus in corpora if not corpus.lists_every_document]:
        raise InputError(f"{lone[0]} has a span on each line, so the other file needs each document's id too.")
    first, *others = corpora
    texts = first.column(first.text) if first.text else None
    for other in others:
        theirs = other.column(other.text) if other.text else None
        for sentence, (one, another) in enumerate(zip(texts or (), theirs or (), strict=False)):
            if one != another and type(one) is type(another):
                place = len(os.path.commonprefix([one, another])) if isinstance(one, list) else 0  # noqa: RUF071
                raise InputError(
                    f"The text differs between {first.where(sentence, min(place, len(one) - 1))} and "
                    f"{other.where(sentence, min(place, len(another) - 1))}. Both sides need the same sentences."
                )
    return list(corpora)
