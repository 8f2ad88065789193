"""Tags or spans, from lists, arrays, frames and files."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import objects
from offdiag.counting.regions import Regions
from offdiag.errors import InputError, plural
from offdiag.kinds.matched.reader import PER_ITEM, Items, RegionReader
from offdiag.kinds.matrix.reader import LONGEST_EXAMPLE
from offdiag.kinds.spans.files import (
    Corpus,
    aligned,
    of_documents,
    read_corpus,
    refuse_doubtful_predictions,
    refuse_doubtful_truth,
)
from offdiag.kinds.spans.sentences import Sentences
from offdiag.kinds.spans.tags import SCHEME, entities_of, is_tag, marks_only_where_needed
from offdiag.labels.classes import as_labels
from offdiag.labels.counted import Counted
from offdiag.labels.merging import apart
from offdiag.labels.mistyped import as_found
from offdiag.labels.suspects import PADDING
from offdiag.options import DataOption, DesignOptions, Option, Rules, StrictOption, TokensOption
from offdiag.sources.files.file import File
from offdiag.sources.files.text import Text, read_text
from offdiag.sources.memory import Alignment, MemorySource
from offdiag.sources.opening import as_file, is_engine, is_file, named_predictions
from offdiag.sources.roles import stems
from offdiag.sources.source import NO_ORIGIN, Origin
from offdiag.typed import split_typed

_FEWEST_TO_TELL = 10


class SpanOptions(DataOption, DesignOptions, Rules, StrictOption, TokensOption, total=False):
    """The options of `SpanConfusion.compute`."""

    labels: Annotated[
        Iterable[object] | None,
        Option(
            "The tag that each id stands for, in order; or else every type of entity.",
            "labels",
            None,
            "It may be a dict.",
        ),
    ]


class SpanReader(RegionReader):
    takes = SpanOptions
    item = "sentence"
    columns = ({"start", "end", "marks"},) * 2

    def facts(self) -> dict[str, Any]:
        if not isinstance(strict := self.options.get("strict") or False, bool):
            raise InputError(f"strict must be True or False, not {strict!r}.")
        return {"strict": strict}

    def models(self, predicted: Any) -> dict[str, Any]:
        files = self.options.get("data")
        if predicted is None and is_file(files):
            names = stems([text.name for text in self._texts])[1:]
            return dict.fromkeys(names)
        return named_predictions(predicted) if files is not None else super().models(predicted)

    @cached_property
    def _file(self) -> File:
        return as_file(self.options.get("data"))

    def read(self, actual: Any, predicted: Any) -> Counted:
        with self._file if is_file(self.options.get("data")) else nullcontext():  # a pipe can be read only once
            return super().read(actual, predicted)

    @cached_property
    def _texts(self) -> list[Text]:
        return read_text(self._file)

    @cached_property
    def _tag_names(self) -> dict[Any, Any]:
        labels = self.options.get("labels")
        if isinstance(labels, Mapping):  # a model's id2label, perhaps as JSON had it
            return {int(id) if str(id).isdecimal() else id: tag for id, tag in labels.items()}
        listed = split_typed(as_labels(labels), lambda _: False)
        return (
            dict(enumerate(listed))
            if any(is_tag(label) and label[1:2] in ("-", "_") for label in listed)
            or (listed and all(map(is_tag, listed)))
            else {}
        )

    def for_the_rows(self) -> dict[str, Any]:
        return {"labels": None} if self._tag_names else {}

    def items(self, actual: Any, predictions: Sequence[Any]) -> Items:
        data, tokens = self.options.get("data"), self.options.get("tokens")
        corpora, origin = [], NO_ORIGIN
        self._refuse_other_indexes(actual, predictions)
        if is_file(data) and (table := _as_table(self._file)):
            data, origin = table
        if data is None and not all(map(_is_path, (actual, *predictions))):
            sides = [Sentences.of(actual, "actual"), *(Sentences.of(each, "predicted") for each in predictions)]
        else:
            if data is None or is_file(data):
                texts = self._texts if data is not None else read_text(File([actual, *predictions]))
                actual, *predictions = [None] * len(texts) if data is None else [actual, *predictions]
                if len(texts) not in (1, 1 + len(predictions)):
                    raise InputError("Spans are read from one file with both sides, or from one for each side.")
                corpora = aligned([read_corpus(text, is_alone=len(texts) == 1) for text in texts])
                origin = Origin(" against ".join(text.name for text in texts), paths=texts[0].paths)
            else:
                corpora = [_of_table(data)]
            if len(corpora) == 1 and actual is not None and str(actual) in map(str, predictions):
                raise InputError(f"Column {actual!r} is named for both the truth and the predictions.")
            for other, name in zip(corpora[1:], predictions, strict=False):
                if name is None:
                    refuse_doubtful_predictions(corpora[0], other)
            if len(corpora) > 1 and actual is None:
                refuse_doubtful_truth(corpora[0])
            others = corpora[1:] or corpora * len(predictions)
            sides = [
                corpora[0].sentences(actual, 0),
                *(c.sentences(name, -1) for c, name in zip(others, predictions, strict=True)),
            ]
            if tokens is True or isinstance(tokens, str):
                tokens = corpora[0].column(tokens if isinstance(tokens, str) else corpora[0].text or "") or True
        lacking = {row for side in sides for row in side.absent}
        regions, signs, kept = self._regions([side.without(lacking) for side in sides])
        truth, *predicted = (
            replace(found, absent=np.isin(np.arange(found.size), side.absent)) if side.absent else found
            for found, side in zip(regions, sides, strict=True)
        )
        if tokens is not None and tokens is not False:
            truth, *predicted = (_with_text(side, tokens, kept) for side in (truth, *predicted))
        origin = replace(origin, guesses={SCHEME: frozenset(signs)})
        first = corpora[0] if corpora else None
        return Items(
            truth,
            predicted,
            first.ids if first else None,
            None,
            first.column if first else lambda _: None,
            origin,
            (lambda row: first.where(row, None)) if first else None,
        )

    def _refuse_other_indexes(self, actual: Any, predictions: Sequence[Any]) -> None:
        alignment = Alignment()
        columns = [("actual", actual), *(("predicted", each) for each in predictions)]
        for role, column in (*columns, *((name, self.options.get(name)) for name in (*PER_ITEM, "tokens"))):
            alignment.add(role, column, ())

    def _regions(self, sides: Sequence[Sentences]) -> tuple[list[Regions], set[str], Array | None]:
        """Each side's entities, the signs of their scheme, and which tokens were kept if some were ignored."""
        truth = sides[0]
        for side in sides[1:]:
            _refuse_unequal(truth, side)
        if all(side.are_spans for side in sides):
            return [side.spans() for side in sides], set(), None
        tags, lengths, kept = [side.tags(self._tag_names) for side in sides], truth.lengths, None
        ignored = as_labels(as_found(self.options.get("ignore"), tags[0].levels.tolist()))
        if PADDING in tags[0].levels.tolist() and PADDING not in ignored:
            raise InputError(
                "The true tags hold -100, which marks padding. Set it aside with ignore=-100 (--ignore=-100)."
            )
        if "O" in ignored:
            raise InputError("O is the background, which joins no average as it is. Leave it out of ignore.")
        ignored += [self._tag_names.get(id) for id in ignored]
        if (padding := tags[0].among(ignored)).any():
            kept = np.flatnonzero(~padding)
            tags, lengths = (
                [each.take(kept).trimmed() for each in tags],
                np.bincount(truth.owners[kept], minlength=len(lengths)),
            )
        found = [
            entities_of(each, lengths, lambda place, side=side: side.at(place if kept is None else int(kept[place])))  # type: ignore[misc]
            for each, side in zip(tags, sides, strict=True)
        ]
        signs = {sign for _, own in found for sign in own} | {f"true {sign}" for sign in found[0][1]}
        return [regions for regions, _ in found], signs, None if kept is None else ~padding

    def conclude(self, counted: Counted) -> Counted:
        truth, signs = counted.tally.values["actual"], counted.origin.guesses.get(SCHEME, ())
        if (
            counted.facts["strict"]
            and marks_only_where_needed(signs)
            and np.count_nonzero(truth.columns["marks"]) >= _FEWEST_TO_TELL
        ):
            raise InputError(
                "The truth is in IOB1 or IOE1, where I- starts an entity, so strict would drop them. Leave it out."
            )
        return counted

    @classmethod
    def check_total(cls, total: Counted) -> None:
        super().check_total(total)
        places = [(regions.columns["start"], regions.columns["end"]) for regions in total.tally.values.values()]
        are_placed = all(((start >= 0) & (start < end) & (end < 2**31)).all() for start, end in places)
        if not isinstance(total.facts.get("strict"), bool) or not are_placed:
            raise apart("their spans have no place")


def _is_path(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def _as_table(file: File) -> tuple[Any, Origin] | None:
    """A Parquet file, whose lists are no text."""
    with file:
        staging = file._open_staging()
        if all(each.kind != "parquet" for each in staging.files):
            return None
        if len(staging.files) > 1:
            raise InputError("In Parquet, spans are read from one file with both sides.")
        import pyarrow.parquet

        try:
            return pyarrow.parquet.read_table(staging.files[0].path), Origin(staging.files[0].name, paths=staging.paths)
        except (OSError, pyarrow.ArrowException) as error:
            raise InputError(f"Cannot read {staging.files[0].name}: {error}") from None


def _of_table(data: Any) -> Corpus:
    if is_engine(data):
        raise InputError("Spans are matched in memory. Collect the frame first.")
    table = MemorySource(data)
    documents = [dict(zip(table.columns, record, strict=True)) for record in table.records(None)]
    documents = [{key: v.to_list() if hasattr(v, "to_list") else v for key, v in each.items()} for each in documents]
    return replace(of_documents("data", documents, lambda row, _: f"row {row} (counting from 0)", True), ids=None)


def _refuse_unequal(truth: Sentences, other: Sentences) -> None:
    shared = min(len(truth.lengths), len(other.lengths))
    if len(truth.values) and len(other.values) and truth.are_spans != other.are_spans:
        raise InputError("One side has tags and the other has spans. Give both in one form.")
    if not (truth.are_spans and other.are_spans) and (differ := truth.lengths[:shared] != other.lengths[:shared]).any():
        first = int(differ.argmax())
        raise InputError(
            f"The sentence at {truth.where(first, None)} has {plural(truth.lengths[first], 'tag')}, and that at "
            f"{other.where(first, None)} has {other.lengths[first]:,}. Both sides need a tag for each token."
        )
    if len(truth.lengths) != len(other.lengths):
        longer = truth if len(truth.lengths) > shared else other
        raise InputError(
            f"The truth has {plural(len(truth.lengths), 'sentence')}, and the predictions have {len(other.lengths):,}: "
            f"that at {longer.where(shared, None)} has no partner."
        )


def _with_text(regions: Regions, tokens: Any, kept: Array | None) -> Regions:
    """Spans in a list of tokens go by token, and those in a text by character."""
    sentences = list(tokens) if isinstance(tokens, Iterable) and not isinstance(tokens, str) else None
    if sentences is None or len(sentences) != regions.size:
        raise InputError(
            "There are no tokens for the examples. They take a list of tokens, or a text, for each sentence."
        )
    if kept is not None and sum(map(len, sentences)) == len(kept):
        flags = iter(kept.tolist())
        sentences = [[token for token in sentence if next(flags)] for sentence in sentences]
    places = zip(
        regions.cells.tolist(), *(regions.columns[end].astype(int).tolist() for end in ("start", "end")), strict=True
    )
    pieces = (sentences[row][start:end] for row, start, end in places)
    texts = objects(
        (piece if isinstance(piece, str) else " ".join(map(str, piece)))[:LONGEST_EXAMPLE] for piece in pieces
    )
    return replace(regions, columns={**regions.columns, "text": texts})
