"""How each kind of counts is written and read."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, get_args

import numpy as np

from offdiag.counting.label_sets import FALSE_ALARM, MISS, SetTally
from offdiag.counting.scores import ScoreTally
from offdiag.inference.class_scores import ScoredClasses
from offdiag.inference.classification import Classification
from offdiag.inference.clustering import Clustering
from offdiag.inference.comparison import Models
from offdiag.inference.hierarchy import Tree
from offdiag.inference.merging import counts_of
from offdiag.inference.multilabel import Multilabel
from offdiag.inference.pair_totals import PairTotals
from offdiag.inference.paired_scores import PairedScores
from offdiag.inference.sweep import Sweep
from offdiag.inputs.multilabel import LabelledSets
from offdiag.inputs.score_scales import ScoreScale
from offdiag.inputs.source import Origin
from offdiag.storage import pieces
from offdiag.storage.pieces import read_classes, read_history, read_tally, write_classes, write_history, write_tally
from offdiag.storage.values import (
    read_counts,
    read_floats,
    read_key,
    read_value,
    require,
    typed,
    write_key,
    write_numbers,
    write_value,
)

_SIDES = ("actual", "predicted")


def _write_counted(subject: Classification | Clustering | Models) -> dict[str, Any]:
    classes = {} if isinstance(subject, Clustering) else {"classes": write_classes(subject.classes)}
    return {**write_history(subject.set_aside, subject.origin), **classes, "tally": write_tally(subject.tally)}


def _history(content: Any, origin: Origin) -> dict[str, Any]:
    return dict(zip(("set_aside", "origin"), read_history(content, origin), strict=True))


def _read_matrix(content: Any, origin: Origin) -> Classification:
    classes = read_classes(content["classes"])
    tally = read_tally(content["tally"], _SIDES, ("group", "cluster"), classes)
    return Classification(tally, classes, **_history(content, origin))


def _write_tree(tree: Tree) -> dict[str, Any]:
    return {**_write_counted(tree.subject), "parents": write_value(tuple(tree.parents.items()))}


def _read_tree(content: Any, origin: Origin) -> Tree:
    return Tree(_read_matrix(content, origin), dict(read_value(typed(content["parents"], list))))


def _names(content: Any) -> list[str]:
    names = [typed(name, str) for name in typed(content["models"], list)]
    require(len(set(names)) == len(names) > 1, "its models are not two or more different ones")
    return names


def _read_models(content: Any, origin: Origin) -> Models:
    classes, names = read_classes(content["classes"]), _names(content)
    tally = read_tally(
        content["tally"], ["actual", *(f"predicted:{i}" for i in range(len(names)))], ["cluster"], classes
    )
    return Models(tally, classes, names, **_history(content, origin))


def _write_clustering(subject: Clustering | PairTotals) -> dict[str, Any]:
    if isinstance(subject, Clustering):
        return _write_counted(replace(subject, tally=subject.tally.compact()))
    sizes = {part: list(map(write_numbers, histogram)) for part, histogram in subject.histograms.items()}
    return {**write_history(subject.set_aside, subject.origin), "sizes": sizes}


def _read_clustering(content: Any, origin: Origin) -> Clustering:
    tally = read_tally(content["tally"], _SIDES, ("group", "block", *(f"noise of {side}" for side in _SIDES)))
    ids = (level for side in _SIDES for level in tally.keys[side].levels)
    require("block" not in tally.keys or all(type(id) is tuple and len(id) > 1 for id in ids), "an id lacks its block")
    return Clustering(tally.compact(), **_history(content, origin))


def _read_pairs(content: Any, origin: Origin) -> Clustering | PairTotals:
    if "sizes" not in content:
        return _read_clustering(content, origin)
    parts = {part: content["sizes"][part] for part in ("cells", "true", "predicted")}
    histograms = {part: (read_counts(sizes), read_counts(times, len(sizes))) for part, (sizes, times) in parts.items()}
    totals = PairTotals(histograms, *read_history(content, origin))
    require(len({totals.observed.sum_of_powers(part, 1) for part in histograms}) == 1, "its sizes do not add up")
    return totals


def _read_ranking(content: Any, origin: Origin) -> dict[str, Clustering]:
    require(typed(content["clusterings"], dict), "it has no clustering")
    return {name: _read_clustering(each, origin) for name, each in content["clusterings"].items()}


def _write_sweep(sweep: Sweep) -> dict[str, Any]:
    tally = sweep.tally
    rows, weights, squares = tally.per_step()[:, :, 1:].reshape(3, -1)
    return {
        **write_history(sweep.set_aside, sweep.origin),
        "classes": write_classes(sweep.classes),
        "precision": sweep.precision,
        "edges": write_numbers(sweep.edges),
        "scores": write_numbers(tally.thresholds[1:]),
        **pieces.write_amounts(rows.astype(np.int64), *([None] * 2 if tally.weighted is None else [weights, squares])),
        "grouped": sweep.grouped_rows and pieces.write_rows(sweep.grouped_rows),
    }


def _read_sweep(content: Any, origin: Origin) -> Sweep:
    history, classes = read_history(content, origin), read_classes(content["classes"])
    scores, amounts = read_floats(content["scores"]), pieces.read_amounts(content)
    require(len(classes.labels) == 2 and classes.positive is not None, "it has no positive class")
    require(len(amounts[0]) == 2 * len(scores) and (scores < np.inf).all(), "its scores do not fit their counts")
    tally = ScoreTally.count(np.tile(scores, 2), np.repeat([False, True], len(scores)), *amounts)
    edges = None if content["edges"] is None else read_floats(content["edges"])
    grouped = None if content["grouped"] is None else pieces.read_rows(content["grouped"], *history)
    require(grouped is None or "group" in grouped.keys, "its groups are missing")
    return Sweep(tally, classes, pieces.read_precision(content["precision"]), *history, edges, grouped)


def _write_scored(subject: ScoredClasses | PairedScores) -> dict[str, Any]:
    models: dict[str, Any] = (
        {"models": list(subject.names)} if isinstance(subject, PairedScores) else {"scale": subject.scale}
    )
    return {**write_history(subject.rows.set_aside, subject.rows.origin), **models, **pieces.write_rows(subject.rows)}


def _read_class_scores(content: Any, origin: Origin) -> ScoredClasses:
    rows = pieces.read_rows(content, *read_history(content, origin))
    require(len(rows.scores) == len(rows.classes.labels), "a class has no scores")
    require(content["scale"] in (None, *get_args(ScoreScale)), "its scale is unknown")
    return ScoredClasses(rows, content["scale"])


def _read_paired_scores(content: Any, origin: Origin) -> PairedScores:
    rows, names = pieces.read_rows(content, *read_history(content, origin)), _names(content)
    require(len(rows.scores) == len(names), "a model has no scores")
    return PairedScores(rows, names)


def _write_multilabel(subject: Multilabel) -> dict[str, Any]:
    read = subject.read
    tally = read.tally if read.group else read.tally.distinct()
    return {
        **write_history(read.set_aside, read.origin),
        "classes": write_classes(read.classes),
        **{
            side: list(map(write_numbers, tally.side(flag)))
            for side, flag in zip(_SIDES, (MISS, FALSE_ALARM), strict=True)
        },
        **pieces.write_amounts(tally.rows, tally.weights, tally.squares),
        "group": read.group and write_key(read.group),
    }


def _read_multilabel(content: Any, origin: Origin) -> Multilabel:
    classes, amounts = read_classes(content["classes"]), pieces.read_amounts(content)
    actual, predicted = (
        (read_counts(cells, below=len(amounts[0])), read_counts(labels, len(cells), below=len(classes.labels)))
        for cells, labels in (content[side] for side in _SIDES)
    )
    group = None if content["group"] is None else read_key(content["group"], len(amounts[0]))
    tally = SetTally.count(actual, predicted, len(classes.labels), amounts)
    return Multilabel(LabelledSets(tally, classes, *read_history(content, origin), group))


def origin_of(subject: Any) -> Origin:
    if isinstance(subject, Tree):
        return subject.subject.origin
    if isinstance(subject, ScoredClasses | PairedScores):
        return subject.rows.origin
    return counts_of(subject).origin  # type: ignore[no-any-return]


class Kind(NamedTuple):
    write: Callable[[Any], dict[str, Any]]
    read: Callable[[Any, Origin], Any]


KINDS: Mapping[str, Kind] = {
    "confusion_matrix": Kind(_write_counted, _read_matrix),
    "binary_tables": Kind(_write_counted, _read_matrix),
    "hierarchy": Kind(_write_tree, _read_tree),
    "comparison": Kind(lambda models: {"models": list(models.names), **_write_counted(models)}, _read_models),
    "contingency_table": Kind(_write_clustering, _read_clustering),
    "pair_confusion_matrix": Kind(_write_clustering, _read_pairs),
    "ranking": Kind(
        lambda each: {"clusterings": {name: _write_clustering(c) for name, c in each.items()}}, _read_ranking
    ),
    "threshold_sweep": Kind(_write_sweep, _read_sweep),
    "class_scores": Kind(_write_scored, _read_class_scores),
    "score_comparison": Kind(_write_scored, _read_paired_scores),
    "multilabel_confusion": Kind(_write_multilabel, _read_multilabel),
}
