"""The records with their true clusters, and of the scored pairs those that join two clusters."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from offdiag.counting.keys import Key, objects
from offdiag.counting.links import Merges
from offdiag.counting.tally import Tally
from offdiag.counting.values import Scores
from offdiag.errors import InputError, plural
from offdiag.kinds.clusterings.keyed import refuse_respelled
from offdiag.kinds.clusterings.reader import NO_CLUSTER, SAMPLE_OF_CLUSTERS, ClusteringReader
from offdiag.kinds.linkage.pairs import ScoredPairs, codes_among, read_pairs, text_of
from offdiag.labels.counted import Counted
from offdiag.labels.merging import apart
from offdiag.labels.ordering import in_order
from offdiag.options import LinkageOptions
from offdiag.reports import words
from offdiag.sources.columns import library_of
from offdiag.sources.opening import Chooser, opened
from offdiag.sources.source import RawCounts

MOST_RECORDS = 90_000_000  # their pairs are then exact as floats
LINK_KEYS = ("id", "left", "right")


@dataclass(frozen=True, eq=False)
class Linked:
    """As a tally, each record is a cell. It holds at most one of the merging links, and else one to itself."""

    records: Tally
    """In the order of their ids."""
    merges: Merges
    precision: str
    is_weighted = False

    @classmethod
    def of(cls, tally: Tally) -> "Linked":
        ids, scores = Key.stacked([tally.keys[role] for role in LINK_KEYS]), tally.values["score"]
        if len(ids.levels) != len(tally) or (tally.items != 1).any() or not np.isfinite(scores.numbers).all():
            raise apart("their links are not those of their records")
        own, left, right = (
            in_order(Tally({"id": ids}, np.ones(len(ids.codes), int)), "id").keys["id"].codes.reshape(3, -1)
        )
        keys = {role: key for role, key in tally.keys.items() if role not in LINK_KEYS[1:]}
        return cls(_by_id(Tally(keys, tally.items)), Merges.of(left, right, scores.numbers, len(own)), scores.precision)

    @property
    def item_count(self) -> int:
        return len(self.records)

    @property
    def total(self) -> float:
        return self.item_count

    def unpacked(self) -> Tally:
        merges, ids = self.merges, self.records.keys["id"]
        holders = merges.by_place(ids.codes)[merges.middles]
        left, right, scores = ids.codes.copy(), ids.codes.copy(), np.zeros(len(ids.codes))
        left[holders], right[holders], scores[holders] = merges.left, merges.right, merges.scores
        keys = {**self.records.keys, "left": Key(left, ids.levels), "right": Key(right, ids.levels)}
        return self.records.with_keys(keys).with_values({"score": Scores(scores, self.precision)})


def _by_id(records: Tally) -> Tally:
    records = in_order(records, "id")
    ids = records.keys["id"]
    if len(ids.levels) < records.item_count:
        repeated = ids.levels[np.bincount(ids.codes, records.items) > 1].tolist()
        raise InputError(
            f"{plural(len(repeated), 'id')} repeat, such as {repeated[0]!r}. Each record needs its own; if ids hold "
            "only within a source, name both columns, as in --id source_dataset,unique_id."
        )
    return records if (ids.codes[1:] > ids.codes[:-1]).all() else records.take(ids.codes.argsort())


class LinkageReader(ClusteringReader):
    predicts = "links"
    takes = LinkageOptions
    keeps_items = True

    def linked(self, truth: Any, given: Any, score: str | None) -> Counted:
        data, id = self.options.get("data"), self.options.get("id")
        names = [] if data is None or id is None else [id] if isinstance(id, str) else list(map(str, id))  # type: ignore[arg-type]
        pairs = read_pairs(given, score, names)
        with opened(data, truth, *names, spellings=self.options.get("spellings")) as chooser:
            counted = self.finish(self.checked(self._records(chooser, truth, names, pairs)))
        parts = [role for role in counted.tally.keys if role.startswith("id:")]
        records = (
            counted.tally.combine("id", parts)
            if len(parts) > 1
            else counted.tally.renamed({role: role.removesuffix(":0") for role in counted.tally.keys})
        )
        if len(records) > MOST_RECORDS:
            raise InputError(f"There are {len(records):,} records, past the limit of {MOST_RECORDS:,}.")
        records = _by_id(records)
        as_text = counted.origin.from_text or pairs.origin.from_text or bool(counted.origin.paths)
        left, right = (
            codes_among(ids, records.keys["id"].levels, as_text=as_text) for ids in (pairs.left, pairs.right)
        )
        merges = Merges.of(left, right, pairs.scores.numbers.astype(float, copy=False), len(records))
        origin = replace(counted.origin, columns={**counted.origin.columns, **pairs.origin.columns})
        origin = origin.noting(f"Scored pairs{words.of_origin(pairs.origin)}: {len(left):,}.")
        cells = Linked(records, merges, pairs.scores.precision)
        return replace(counted, cells=cells, origin=origin.reading(pairs.origin.paths))

    def _records(self, chooser: Chooser, truth: Any, names: Sequence[str], pairs: ScoredPairs) -> RawCounts:
        if chooser.has_table and not names:
            raise InputError(
                "Name the column that holds the records' ids, as the pairs give them, with --id (id= in Python)."
            )
        ids = {f"id:{place}": chooser.named(f"id:{place}", name) for place, name in enumerate(names)}
        truth = chooser.required({"actual": chooser.named("actual", truth)})["actual"]
        if isinstance(truth, Mapping) and len(names) > 1:
            raise InputError("Beside members or pairs, the records' ids must be in one column.")
        if not ids:
            ids["id:0"] = self._own_ids(chooser, truth, pairs)
        self.options = {**self.options, "id": ids["id:0"]}
        return self.count(chooser, {"actual": truth, **ids}, None, None)

    def _own_ids(self, chooser: Chooser, truth: Any, pairs: ScoredPairs) -> Any:
        if (given := self.options.get("id")) is not None:
            return given
        if not isinstance(truth, Mapping):
            return (
                truth.index
                if library_of(truth) == "pandas"
                else np.arange(len(truth) if isinstance(truth, Sized) else 0)
            )
        if not (self.sampled or getattr(truth, "_rest_alone", False)):
            return objects(truth)
        texts = set(map(text_of, truth)) if pairs.origin.from_text or getattr(truth, "_paths", None) else set()
        others = [id for id in pairs.ids if id not in truth and text_of(id) not in texts]
        refuse_respelled(truth, set(others))
        if self.sampled and others:
            raise InputError(
                "To estimate for all the records, it must be known which they are. List their ids with id= (--id)."
            )
        if not self.sampled:
            chooser.notes.append(
                "Only the records that the truth or a pair names are counted; to count all, give their ids."
            )
        return objects([*truth, *{text_of(id): id for id in others}.values()])

    def missing_advice(self, role: str) -> str | None:
        return f"{SAMPLE_OF_CLUSTERS} {NO_CLUSTER}" if role == "actual" else "Each record needs an id."

    @classmethod
    def check_parts(cls, parts: Sequence[Counted], *, strictly: bool) -> None:
        raise apart("a chain of links may run from one part to another. Sweep all the pairs together")
