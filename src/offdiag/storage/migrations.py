"""The content of version 1, which had a layout for each kind, rewritten in the one layout of version 2."""

from collections.abc import Sequence
from typing import Any

from offdiag.counting.keys import Key, encode
from offdiag.counting.precision import precision_of
from offdiag.labels.set_aside import REASONS
from offdiag.sources.bins import Bins
from offdiag.storage.json_values import read_floats, read_key, typed, write_key

_NO_CLASSES: dict[str, Any] = {
    "labels": [],
    "positive": None,
    "positive_was_chosen": False,
    "declared": None,
    "last_is_abstention": False,
    "from_clusters": False,
}


def migrated(kind: str, content: Any, version: int) -> Any:
    if version > 1:
        return content
    if kind == "ranking":
        each = list(content["clusterings"].values())
        return _with_history(
            each[0], _unpaired([one["tally"] for one in each]), {"models": list(content["clusterings"])}
        )
    facts = {name: content[name] for name in ("models", "parents") if name in content}
    if kind == "threshold_sweep":
        facts |= {} if content["edges"] is None else {"bins": _bins(content["edges"])}
        tally = (
            _of_two_sides(content["grouped"], content["classes"], ["score"])
            if content["grouped"]
            else _of_steps(content)
        )
        return _with_history(content, tally, facts, against_rest=True)
    if kind == "score_comparison":
        sides = _two_sides(content["classes"])
        tally = _of_two_sides(content, sides, [f"score:{place}" for place in range(len(content["models"]))])
        return _with_history(content | {"classes": sides}, tally, facts, against_rest=True)
    if kind == "class_scores":
        return _with_history(content, _of_class_scores(content), facts | _scale(content))
    if kind == "multilabel_confusion":
        return _with_history(content, _of_label_lists(content), facts)
    return _with_history(content, _of_sizes(content["sizes"]) if "sizes" in content else content["tally"], facts)


def _with_history(content: Any, tally: Any, facts: Any, *, against_rest: bool = False) -> Any:
    classes = content.get("classes", _NO_CLASSES)
    named_so = content["threshold"] is not None or f"not {classes['positive']}" in classes["labels"]
    against_rest |= named_so and len(classes["labels"]) == 2 and classes["positive"] is not None
    return {
        **content,
        "classes": classes | {"outside": int(classes["last_is_abstention"]), "against_rest": against_rest},
        "facts": facts,
        "tally": {"values": {}} | tally,
        "set_aside": _set_aside(content["set_aside"], tally["weights"] is not None),
        "spellings": None,
        "held_out": None,
        "from_text": False,
        "guesses": {"cluster ids": ["made up"]} if content["made_up_ids"] else {},
    }


def _set_aside(counts: Any, is_weighted: bool) -> Any:
    """Version 1 counted the rows that were set aside, but kept neither their weights nor their groups."""
    reasons = [reason for reason in REASONS if counts[reason]]
    unknown = [{"float": "nan"}] * len(reasons) if is_weighted else None
    keys = {
        "reason": {"levels": reasons, "codes": list(range(len(reasons)))},
        "silent": {"levels": [None, [0]], "codes": [int(reason == "abstained") for reason in reasons]},
    }
    tally = {
        "keys": keys,
        "values": {},
        "rows": [counts[reason] for reason in reasons],
        "weights": unknown,
        "squares": unknown,
    }
    return tally if reasons else None


def _unpaired(tallies: Any) -> Any:
    """Each clustering of a ranking had a tally of its own, so it is not known which items they share."""
    keys = {
        "model": {"levels": list(range(len(tallies))), "codes": [i for i, t in enumerate(tallies) for _ in t["rows"]]}
    }
    for name in tallies[0]["keys"]:
        both = Key.stacked([read_key(tally["keys"][name]) for tally in tallies])
        keys[name] = write_key(both)
    amounts = ("rows", "weights", "squares")
    return {"keys": keys, **{name: tallies[0][name] and [x for t in tallies for x in t[name]] for name in amounts}}


def _of_sizes(sizes: Any) -> Any:
    parts = [(part, size, times) for part, histogram in sizes.items() for size, times in zip(*histogram, strict=True)]
    keys = {name: write_key(encode([entry[place] for entry in parts])) for place, name in enumerate(("part", "size"))}
    return {"keys": keys, "rows": [times for *_, times in parts], "weights": None, "squares": None}


def _bins(edges: Any) -> Any:
    count = len(edges) - 1
    return count if count and edges == [place / count for place in range(count + 1)] else edges


def _scores(numbers: Any, dtype: Any, classes: Any = None) -> Any:
    return {"scores": numbers, "precision": precision_of(typed(dtype, str)), "classes": classes}


def _of_steps(content: Any) -> Any:
    """A sweep had each distinct score once, and the amounts of its negatives and then of its positives."""
    labels, size = content["classes"]["labels"], len(content["scores"])
    positive = labels.index(content["classes"]["positive"])
    kept = [place for place, items in enumerate(content["rows"]) if items]
    return {
        "keys": {
            "actual": {"levels": labels, "codes": [positive if place >= size else 1 - positive for place in kept]}
        },
        "values": {"score": _scores([content["scores"][place % size] for place in kept], content["precision"])},
        **{name: content[name] and [content[name][place] for place in kept] for name in ("rows", "weights", "squares")},
    }


def _of_rows(content: Any, actual: Any, values: Any) -> Any:
    """Scores were kept row by row, with the weight of one of the row's items."""
    items, weights = content["counts"] or [1] * len(content["actual"]), content["weights"]
    sums = (
        weights and [count * weight**power for count, weight in zip(items, weights, strict=True)] for power in (1, 2)
    )
    return {
        "keys": {"actual": actual, **content["keys"]},
        "values": values,
        "rows": items,
        **dict(zip(("weights", "squares"), sums, strict=True)),
    }


def _two_sides(classes: Any) -> Any:
    if len(classes["labels"]) == 2:
        return classes
    labels = [f"not {classes['positive']}", classes["positive"]]
    return classes | {"labels": labels, "declared": {"labels": labels, "ordered": False}, "positive_was_chosen": True}


def _of_two_sides(content: Any, sides: Any, roles: Sequence[str]) -> Any:
    positive, labels = sides["labels"].index(sides["positive"]), content["classes"]["labels"]
    codes = [positive if labels[code] == sides["positive"] else 1 - positive for code in content["actual"]]
    values = dict(zip(roles, map(_scores, content["scores"], content["precisions"]), strict=True))
    return _of_rows(content, {"levels": sides["labels"], "codes": codes}, values)


def _of_class_scores(content: Any) -> Any:
    labels = content["classes"]["labels"]
    scores = _scores([score for column in content["scores"] for score in column], content["precisions"][0], labels)
    return _of_rows(content, {"levels": labels, "codes": content["actual"]}, {"scores": scores})


def _scale(content: Any) -> Any:
    """Version 1 took every score as it was."""
    return {"scale": "raw"} if any(Bins.strays(read_floats(column)).any() for column in content["scores"]) else {}


def _of_label_lists(content: Any) -> Any:
    labels = content["classes"]["labels"]
    values = {
        side: {"cells": content[side][0], "labels": {"levels": labels, "codes": content[side][1]}}
        for side in ("actual", "predicted")
    }
    keys = {"group": content["group"]} if content["group"] else {}
    return {"keys": keys, "values": values, **{name: content[name] for name in ("rows", "weights", "squares")}}
