"""Adding counts that were made apart, by the values of their labels and ids."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from offdiag.counting.label_sets import SetTally
from offdiag.counting.scores import ScoreTally
from offdiag.counting.tally import Key, Tally, objects
from offdiag.errors import InputError, listing
from offdiag.inference.classification import Classification
from offdiag.inference.clustering import Clustering
from offdiag.inference.comparison import Models
from offdiag.inference.multilabel import Multilabel
from offdiag.inference.sweep import Sweep
from offdiag.inputs.accounting import grouped_keys, in_order, recode, refuse_mixed
from offdiag.inputs.classes import Classes, merge_categories, refuse_lookalikes
from offdiag.inputs.clustered import CLUSTER_ROLES, is_noise
from offdiag.inputs.labelled import CLASS_ROLES, EXAMPLES_PER_CELL
from offdiag.inputs.multilabel import LabelledSets
from offdiag.inputs.reduced import as_rows
from offdiag.inputs.scored import ScoredRows, two_sides
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.source import Origin
from offdiag.inputs.spellings import Label, refuse_spellings_of_one, sort_key

_OPTION_OF_KEY = {"group": "by=", "cluster": "cluster=", "block": "within=", "noise of actual": "noise="}


def apart(why: str) -> InputError:
    return InputError(f"These counts do not belong together: {why}.")


def the_same(values: Iterable[Any], what: str) -> Any:
    distinct = list(dict.fromkeys(values))
    if len(distinct) > 1:
        raise apart(f"they differ in {what}, {listing(distinct, 3)}")
    return distinct[0]


def _history(parts: Sequence[Any]) -> dict[str, Any]:
    """What all the parts say of where they came from."""
    origins: list[Origin] = [part.origin for part in parts]
    first = origins[0]
    origin = Origin(
        columns={
            role: name for role, name in first.columns.items() if all(o.columns.get(role) == name for o in origins)
        },
        notes=tuple(dict.fromkeys(note for o in origins for note in o.notes)),
        paths=tuple(dict.fromkeys(path for o in origins for path in o.paths)),
        examples=_examples(origins),
        keeps_spellings=any(o.keeps_spellings for o in origins),
        absent=frozenset.intersection(*(o.absent for o in origins)),
        totals=tuple(stamp for o in origins for stamp in o.totals),
        threshold=first.threshold if all(o.threshold == first.threshold for o in origins) else None,
    )
    return {"set_aside": reduce(add, (part.set_aside for part in parts), SetAside()), "origin": origin}


def _examples(origins: Iterable[Origin]) -> dict[tuple[Any, Any], list[str]]:
    pooled: defaultdict[tuple[Any, Any], set[str]] = defaultdict(set)
    for origin in origins:
        for cell, texts in origin.examples.items():
            pooled[cell].update(texts)
    return {cell: sorted(texts, key=sort_key)[:EXAMPLES_PER_CELL] for cell, texts in pooled.items()}


def _all_or_none(made_with: Iterable[bool], option: str) -> None:
    if len(set(made_with)) > 1:
        raise apart(f"some were made with {option}, and some without")


def _refuse_lookalike_ids(key: Key) -> None:
    if key.levels.dtype == object:
        refuse_lookalikes(level for level in key.levels.tolist() if isinstance(level, int | float | str))


def _tally(tallies: Sequence[Tally]) -> Tally:
    tallies = [tally for tally in tallies if len(tally)] or tallies[:1]
    for key, option in _OPTION_OF_KEY.items():
        _all_or_none((key in tally.keys for tally in tallies), option)
    merged = Tally.merge(tallies)
    for name in merged.keys.keys() & {"group", "cluster"}:
        _refuse_lookalike_ids(merged.keys[name])
        merged = in_order(merged, name)
    return merged


def joined_classes(parts: Sequence[Classes], seen: Iterable[Label]) -> Classes:
    """`seen` holds the labels that occur; one that was only implied, as 1 is by 0, is inferred again."""
    chosen = [classes.positive for classes in parts if classes.chosen_positive]
    positive = the_same(chosen, "their positive class") if chosen else None
    classes = Classes.of(seen, merge_categories([classes.declared for classes in parts]), positive)
    declared_mixed = any(len({isinstance(label, str) for label in part.labels}) > 1 for part in parts)
    (refuse_lookalikes if declared_mixed else refuse_mixed)(classes.labels)
    return classes


def _labelled(parts: Sequence[Classification | Models]) -> tuple[Tally, Classes]:
    tally = _tally([part.tally for part in parts])
    found = {role: key.levels.tolist() for role, key in tally.keys.items() if role not in ("group", "cluster")}
    others = sorted({str(label) for part in parts for label in part.classes.others})
    answers = [replace(part.classes, labels=part.classes.proper, outside=0) for part in parts]
    seen = (label for labels in found.values() for label in labels if label not in others)
    classes = joined_classes(answers, seen).with_outside(others)
    return recode(tally, found, classes), classes


def _matrices(parts: Sequence[Classification]) -> Classification:
    if any(part.classes.has_abstentions or part.classes.from_clusters for part in parts):
        raise apart("a matrix from a comparison or from matched clusters is not a plain count; add what it came from")
    if all(map(_is_for_or_against, parts)) and len({part.classes.positive for part in parts}) == 1:
        classes = _two_sides([(part.classes, _holds_negatives(part)) for part in parts])
        tally = _tally([matrix_renamed(part, classes).tally for part in parts])
        found = {role: tally.keys[role].levels.tolist() for role in CLASS_ROLES}
        return Classification(recode(tally, found, classes), classes, **_history(parts))
    return Classification(*_labelled(parts), **_history(parts))


def _is_for_or_against(matrix: Classification) -> bool:
    """Whether it stands for one class against the rest, so that the name of the rest may differ between parts."""
    labels, positive = matrix.classes.labels, matrix.classes.positive
    is_binary = len(labels) == 2 and positive is not None
    return is_binary and (matrix.origin.threshold is not None or f"not {positive}" in labels)


def _holds_negatives(matrix: Classification) -> bool:
    return bool(matrix.tally.rows[~matrix.tally.keys["actual"].among([matrix.classes.positive])].any())


def _two_sides(parts: Sequence[tuple[Classes, bool]]) -> Classes:
    """From each part's classes, and whether it holds negatives; without any, its name for them was a guess."""
    named = [classes for classes, holds_negatives in parts if holds_negatives] or [parts[0][0]]
    labels = tuple(dict.fromkeys(label for classes in named for label in classes.labels))
    return two_sides(replace(named[0], labels=labels))


def _renaming(old: Classes, new: Classes) -> dict[Label, Label]:
    """Of two pairs of classes, positive to positive and negative to negative."""
    same_order = (old.labels[0] == old.positive) == (new.labels[0] == new.positive)
    return dict(zip(old.labels, new.labels if same_order else new.labels[::-1], strict=True))


def matrix_renamed(matrix: Classification, classes: Classes) -> Classification:
    """A matrix of a positive and a negative class, under the names of two others."""
    names = list(_renaming(matrix.classes, classes).values())
    return replace(matrix, tally=recode(matrix.tally, dict.fromkeys(CLASS_ROLES, names), classes), classes=classes)


def sweep_renamed(sweep: Sweep, classes: Classes) -> Sweep:
    """Likewise for a sweep, whose rows, if it has any, are of two classes."""
    if rows := sweep.grouped_rows:
        names = _renaming(sweep.classes, classes)
        rows = replace(rows, classes=classes, spellings={value: names[old] for value, old in rows.spellings.items()})
    return replace(sweep, classes=classes, grouped_rows=rows)


def _comparisons(parts: Sequence[Models]) -> Models:
    names = the_same((tuple(part.names) for part in parts), "their models")
    return Models(*_labelled(parts), list(names), **_history(parts))


def _clusterings(parts: Sequence[Clustering]) -> Clustering:
    if any(part.origin.made_up_ids for part in parts):
        raise apart("clusters that were given as members or pairs have no ids by which to match them")
    tally = _tally([part.tally for part in parts])
    for role in CLUSTER_ROLES:
        key, noise = tally.keys[role], is_noise(tally, role)
        _refuse_lookalike_ids(key)
        if noise is not None and len(both := np.intersect1d(key.codes[noise], key.codes[~noise])):
            raise apart(f"{listing(key.levels[both].tolist(), 3)} is noise in some, and a cluster in others")
    return Clustering(tally, **_history(parts))


def _rankings(parts: Sequence[Mapping[str, Clustering]]) -> dict[str, Clustering]:
    the_same((tuple(sorted(part)) for part in parts), "their clusterings")
    return {name: _clusterings([part[name] for part in parts]) for name in parts[0]}


def _sweeps(parts: Sequence[Sweep]) -> Sweep:
    history, filled = _history(parts), [part for part in parts if part.tally.rows] or parts[:1]
    the_same((part.classes.positive for part in filled), "their positive class")
    edges = filled[0].edges
    if not all(part.edges is edges or np.array_equal(part.edges, edges) for part in filled):  # type: ignore[arg-type]
        raise apart("their scores are binned differently")
    _all_or_none((part.is_grouped for part in filled), "by=")
    classes = _two_sides([(part.classes, bool(part.tally.per_step()[0, 0].any())) for part in filled])
    precision = np.result_type(*(part.precision for part in filled)).name
    merged = Sweep(ScoreTally.merge([part.tally for part in filled]), classes, precision, **history, edges=edges)
    grouped = [part.grouped_rows for part in filled if part.grouped_rows]
    return replace(merged, grouped_rows=_stacked(grouped, merged)) if grouped else merged


def _stacked(parts: Sequence[ScoredRows], sweep: Sweep) -> ScoredRows:
    labels, positive = sweep.classes.labels, sweep.classes.positive
    assert positive is not None
    actual = np.concatenate([part.is_of(positive) for part in parts]) == (labels[1] == positive)
    group = grouped_keys({"by:0": Key.stacked([part.keys["group"] for part in parts])})
    score = np.concatenate([part.scores[0] for part in parts])
    distinct, places = np.unique(score, return_inverse=True)
    amounts = [np.concatenate([np.ones(len(p.scores[0]), np.int64) if p.counts is None else p.counts for p in parts])]
    if any(part.weights is not None for part in parts):
        amounts += [np.concatenate([part.mass for part in parts]), np.concatenate([part.squares for part in parts])]
    tally = Tally(dict[str, Key](), *amounts).merge_equal(
        {"actual": Key(actual.view(np.uint8), objects(labels)), **group, "score": Key(places, distinct)}
    )
    cells, counts, weights = as_rows(tally)
    keys = {role: key.take(cells) for role, key in tally.keys.items()}
    scores = [distinct[keys.pop("score").codes]]
    spellings = dict(zip(labels, labels, strict=True))
    return ScoredRows(keys, scores, weights, counts, sweep.classes, spellings, sweep.set_aside, sweep.origin)


def _label_sets(parts: Sequence[Multilabel]) -> Multilabel:
    reads = [part.read for part in parts]
    filled = [read for read in reads if len(read.tally.rows)] or reads[:1]
    _all_or_none((read.group is not None for read in filled), "by=")
    seen = dict.fromkeys(label for read in reads for label in read.classes.labels)
    classes = joined_classes([read.classes for read in reads], seen)
    classes = replace(classes, labels=tuple(label for label in classes.labels if label in seen), positive=None)
    positions = [np.array([classes.index[label] for label in read.classes.labels], np.int64) for read in filled]
    tally = SetTally.stack([read.tally for read in filled], positions, len(classes.labels))
    groups = [read.group for read in filled if read.group]
    group = grouped_keys({"by:0": Key.stacked(groups)})["group"] if groups else None
    return Multilabel(LabelledSets(tally if group else tally.distinct(), classes, **_history(reads), group=group))


_MERGERS: dict[type, Callable[[Any], Any]] = {
    Classification: _matrices,
    Models: _comparisons,
    Clustering: _clusterings,
    dict: _rankings,
    Sweep: _sweeps,
    Multilabel: _label_sets,
}


def merged(parts: Sequence[Any]) -> Any:
    """The counts of all the parts' items together. The parts are of one type."""
    total = _MERGERS[type(parts[0])](parts)
    if not counts_of(total).origin.keeps_spellings:
        each = list(map(names_in, parts))
        for subject, names in names_in(total).items():
            if not any(names <= found.get(subject, set()) for found in each):  # a part was checked as it was read
                refuse_spellings_of_one(names, subject, "If they are the same, write them one way in every part.")
    return total


def names_in(subject: Any) -> dict[str, set[Any]]:
    """The labels and the groups that have to be spelled one way in every part."""
    whole = next(iter(subject.values())) if isinstance(subject, dict) else subject
    classes = getattr(counts_of(subject), "classes", None)
    found = (
        {"The labels": set(classes.labels)} if classes and not (classes.declared and classes.declared.ordered) else {}
    )
    if whole.is_grouped:
        for place, names in enumerate(
            zip(*(n if isinstance(n, tuple) else (n,) for n in whole.group_names), strict=False)
        ):
            found["The groups" + (f" of column {place + 1}" if place else "")] = set(names)
    return found


def cell_count(subject: Any) -> int:
    """What a merge costs; 0 if there are no items."""
    if isinstance(subject, Sweep):
        return len(subject.grouped_rows.scores[0]) if subject.grouped_rows else len(subject.tally.thresholds) - 1
    if isinstance(subject, Multilabel):
        return len(subject.read.tally.cell) + len(subject.read.tally.rows)
    return len(subject.tally)


def counts_of(subject: Any) -> Any:
    """What has its `tally` and its `origin`; of several clusterings, the first."""
    if isinstance(subject, dict):
        return next(iter(subject.values()))
    return subject.read if isinstance(subject, Multilabel) else subject


def column_names(subject: Any, option: str) -> tuple[str, ...]:
    """The names of the columns that were given as `by` or `within`, if they had any."""
    return tuple(name for role, name in counts_of(subject).origin.columns.items() if role.startswith(f"{option}:"))


def refuse_other_columns(parts: Sequence[Any]) -> None:
    """Values that are equal mean different things in different columns."""
    for option, what in (("by", "what they are grouped by"), ("within", "what their blocks are")):
        if named := [names for part in parts if (names := column_names(part, option))]:
            the_same(named, what)
    if isinstance(parts[0], Multilabel):  # a label that a part lacks would count as rightly absent in all its items
        declared = [part.read.classes.declared for part in parts if part.read.classes.declared and cell_count(part)]
        listed = [set(each.values) for each in declared]
        if listed and (odd := set.union(*listed) - set.intersection(*listed)):
            raise apart(f"only some have a column for {listing(sorted(odd, key=sort_key))}")


def refuse_unlike(parts: Sequence[Any]) -> None:
    """What `+` allows, but is nearly always a mistake among the shards of one job."""
    refuse_other_columns(parts)
    shards = [counts_of(part) for part in parts]
    filled = [shard for shard in shards if np.any(shard.tally.rows)]
    if len({(s.tally.weighted if isinstance(s, Sweep) else s.tally.weights) is None for s in filled}) > 1:
        raise apart("some are weighted, and some are not")
    the_same((shard.origin.threshold for shard in shards), "their threshold")
    if isinstance(parts[0], Classification | Models):
        _refuse_other_classes([shard.classes for shard in shards])


def _refuse_other_classes(parts: Sequence[Classes]) -> None:
    if any(classes.chosen_positive for classes in parts):
        the_same((classes.positive for classes in parts if classes.positive is not None), "their positive class")
    orders = [classes.declared for classes in parts if classes.declared and classes.declared.ordered]
    joined = merge_categories(orders)
    if joined and not joined.ordered:
        differing = dict.fromkeys(order.values for order in orders)
        raise apart(f"their labels were declared in different orders, {listing(differing, 2)}")
