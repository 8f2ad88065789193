"""Adding counts that were made apart, by the values of their labels and ids."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from offdiag.counting.keys import Key
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing
from offdiag.labels.classes import NO_CLASSES, Classes, merge_categories, plain_label, refuse_lookalikes, refuse_mixed
from offdiag.labels.counted import SAMPLED, Counted, labels_in, recoded
from offdiag.labels.ledger import ABSTENTIONS, IGNORED_LABELS
from offdiag.labels.ordering import DESIGN_KEYS, in_order
from offdiag.labels.reader import Reader
from offdiag.labels.respelling import by_column, by_frequency, columns_of_names
from offdiag.labels.set_aside import NOTHING_ASIDE
from offdiag.labels.strata import as_drawn, weighed
from offdiag.labels.times import DATE_ORDER
from offdiag.sources.source import Origin, is_side
from offdiag.sources.spellings import (
    Spellings,
    meaning,
    one_spelling,
    refuse_padded_ids,
    refuse_twin_numbers,
    several_spellings,
    sort_key,
    spellings_of_one,
)

EXAMPLES_PER_CELL = 3

_OPTION_OF_KEY = {
    "group": "by=",
    "cluster": "cluster=",
    "stratum": "strata=",
    "block": "within=",
    "noise of actual": "noise=",
}


def apart(why: str) -> InputError:
    return InputError(f"These counts do not belong together: {why}.")


def the_same(values: Iterable[Any], what: str) -> Any:
    distinct = list(dict.fromkeys(values))
    if len(distinct) > 1:
        raise apart(f"they differ in {what}, {listing(distinct, 3)}")
    return distinct[0]


def merged(
    parts: Sequence[Counted], reader: type[Reader], *, strictly: bool = False, spellings: Spellings | None = None
) -> Counted:
    """The counts of all the parts' items, as one reading of them would give.

    `strictly` also refuses what is allowed, but is nearly always a mistake among the shards of one job.
    """
    if strictly:
        _refuse_unlike(parts)
    were_weighed, parts = any(SAMPLED in part.facts for part in parts), list(map(as_drawn, parts))
    reader.check_parts(parts, strictly=strictly)
    orders = {column_names(part, "by") for part in parts}
    if len(orders) > len(set(map(frozenset, orders))):
        raise apart("they name the columns of by= in different orders")
    origin = _origin([part.origin for part in parts], spellings)
    if len(date_orders := sorted(origin.guesses.get(DATE_ORDER, ()))) > 1:
        raise apart(f"some dates have the {date_orders[0]}, and some the {date_orders[1]}. Write them like 2026-03-04")
    for name in dict.fromkeys(name for part in parts for name in part.facts):
        the_same((part.facts.get(name) for part in parts), f"their {name}")
    parts = _in_one_form(parts)
    if reader.predicts != "id":
        parts = _with_labels_alike(_against_one_rest(parts), origin)
    filled = [part for part in parts if len(part.tally)] or parts[:1]
    for key, option in _OPTION_OF_KEY.items():
        if len({part.has(key) for part in filled}) > 1:
            raise apart(f"some were made with {option}, and some without")
    ids = [
        role
        for role in filled[0].tally.keys
        if role in (*DESIGN_KEYS, "block") or (reader.predicts == "id" and is_side(role))
    ]
    for role in ids:
        parts = _with_ids_alike(parts, role, origin)
    tally = Tally.merge([part.tally for part in parts if len(part.tally)] or [parts[0].tally])
    for names in reader.ids_in(tally).values() if origin.spellings is None else ():
        for column in columns_of_names(names):
            if origin.from_text:
                refuse_twin_numbers("The ids hold", column)
            else:
                refuse_padded_ids(column)
    tally = in_order(tally, *(role for role in DESIGN_KEYS if role in tally.keys))
    total = Counted(tally, NO_CLASSES, sum((part.set_aside for part in parts), NOTHING_ASIDE), origin, parts[0].facts)
    if reader.predicts != "id":
        classes = _classes(parts, total)
        total = replace(total, cells=recoded(tally, classes, plain_label), classes=classes)
    reader.check_total(total)
    total = weighed(total) if were_weighed else total
    return reader.as_one_reading(total)


def _origin(origins: Sequence[Origin], spellings: Spellings | None) -> Origin:
    """What all the parts say of where they came from."""
    first, examples, guesses = origins[0], defaultdict[Any, set[str]](set), defaultdict[str, frozenset[str]](frozenset)
    for origin in origins:
        for cell, texts in origin.examples.items():
            examples[cell].update(texts)
        for what, found in origin.guesses.items():
            guesses[what] |= found
    chosen = {origin.spellings for origin in origins}
    return Origin(
        columns={
            role: name for role, name in first.columns.items() if all(o.columns.get(role) == name for o in origins)
        },
        notes=tuple(dict.fromkeys(note for o in origins for note in o.notes)),
        paths=tuple(dict.fromkeys(path for o in origins for path in o.paths)),
        examples={cell: sorted(texts, key=sort_key)[:EXAMPLES_PER_CELL] for cell, texts in examples.items()},
        totals=tuple(stamp for o in origins for stamp in o.totals),
        threshold=first.threshold if all(o.threshold == first.threshold for o in origins) else None,
        spellings=spellings or ("keep" if "keep" in chosen else "merge" if "merge" in chosen else None),
        from_text=all(o.from_text for o in origins),
        absent={
            name: texts.intersection(*(o.absent.get(name, ()) for o in origins)) for name, texts in first.absent.items()
        },
        guesses=dict(guesses),
    )


def _in_one_form(parts: Sequence[Counted]) -> Sequence[Counted]:
    """If some parts have cells for each model apart, the others' pairing is of no use."""
    if len({part.has("model") for part in parts}) < 2:
        return parts

    def unpaired(part: Counted) -> Counted:
        each = enumerate(part.of_model(place).tally for place in range(len(part.models)))
        return part.with_cells(
            Tally.merge(
                [own.with_keys({**own.keys, "model": Key(np.zeros(len(own), int), np.array([i]))}) for i, own in each]
            )
        )

    return list(map(unpaired, parts))


def _against_one_rest(parts: Sequence[Counted]) -> Sequence[Counted]:
    """What stood against the positive class may differ between parts, and then is just the rest."""
    if not all(part.classes.against_rest for part in parts):
        return parts
    filled = [part for part in parts if part.item_count] or parts[:1]
    positive = the_same((part.classes.positive for part in filled), "their positive class")
    # In a part without negatives, the name for them was a guess.
    named = [p.classes for p in filled if p.tally.items[~p.tally.keys["actual"].among([positive])].any()] or [
        filled[0].classes
    ]
    classes = replace(
        named[0], labels=tuple(dict.fromkeys(label for each in named for label in each.labels))
    ).two_sides()
    (rest,) = (label for label in classes.labels if label != positive)
    return [
        part.relabelled(
            [positive if label == part.classes.positive else rest for label in part.classes.labels], classes
        )
        for part in parts
    ]


def _with_labels_alike(parts: Sequence[Counted], origin: Origin) -> Sequence[Counted]:
    """`Spam` in one part and `spam` in another are treated as they would be in one file."""
    free = [part for part in parts if not (part.classes.declared and part.classes.declared.ordered)]
    labels = {label for part in parts for label in part.classes.labels}
    clash = len(set(map(meaning, labels))) < len(labels) if origin.from_text else bool(spellings_of_one(labels))
    if origin.spellings == "keep" or not clash or not free:
        return parts
    whole = Tally.stacked([part.tally.project(*labels_in(part.tally)) for part in parts])
    actual, *predicted = (by_frequency(whole, role) for role in sorted(labels_in(whole)))
    change = one_spelling([*actual, *chain(*predicted), *sorted(labels, key=str)], from_text=origin.from_text)
    # In a file, a prediction may be spelled otherwise than the truth. Within one column, that has to be settled.
    columns = [actual, *([label for label in each if label not in actual] for each in predicted)]
    for column in (columns if origin.from_text else [list(labels)]) if origin.spellings is None else ():
        if forms := next((alike for alike in _alike(column, change) if len(alike) > 1), None):
            raise several_spellings("The labels", forms)
    return [_respelled(part, change) for part in parts]


def _alike(values: Iterable[Any], change: Callable[[Any], Any]) -> Iterable[list[Any]]:
    found = defaultdict[Any, list[Any]](list)
    for value in sorted(values, key=str):
        found[change(value)].append(value)
    return found.values()


def _respelled(part: Counted, change: Callable[[Any], Any]) -> Counted:
    old, labels = part.classes, list(map(change, part.classes.labels))
    declared = old.declared and replace(old.declared, values=tuple(dict.fromkeys(map(change, old.declared.values))))
    positive = None if old.positive is None else change(old.positive)
    return part.relabelled(
        labels, replace(old, labels=tuple(dict.fromkeys(labels)), positive=positive, declared=declared)
    )


def _with_ids_alike(parts: Sequence[Counted], role: str, origin: Origin) -> Sequence[Counted]:
    """A file's ids are integers only if all are, and its groups have one spelling. So it is for their total."""
    keys = [part.tally.keys[role] for part in parts if part.has(role)]
    if all(key.levels.dtype != object for key in keys):
        return parts
    names = [name for key in keys for name in key.levels.tolist()]
    if (
        role != "group"
        and origin.spellings != "merge"
        and len(set(map(type, names))) == 1
        and not isinstance(names[0], tuple)
    ):
        return parts
    changes = [_one_way(set(column), origin, is_group=role == "group") for column in columns_of_names(names)]
    if not any(changes):
        return parts
    change = by_column([each or (lambda name: name) for each in changes])
    return [part.with_ids(role, change) if part.has(role) else part for part in parts]


def _one_way(names: set[Any], origin: Origin, *, is_group: bool) -> Callable[[Any], Any] | None:
    as_text = (
        origin.from_text
        and any(type(name) is int for name in names)
        and any(type(name) is str and name for name in names)
    )
    if as_text:
        names = {str(name) if type(name) is int else name for name in names}
    refuse_lookalikes(name for name in names if isinstance(name, int | float | str))
    if typed := [name for name in names if not isinstance(name, str | tuple | None)]:
        texts = {name.casefold() for name in names if isinstance(name, str)}
        if twice := [name for name in typed if str(name).casefold() in texts]:
            raise apart(f"{listing(twice, 3)} is a text in some, as it is in a file, and not in others")
    forms = spellings_of_one(names) if origin.spellings == "merge" or (is_group and origin.spellings is None) else []
    if forms and origin.spellings is None:
        raise several_spellings("The groups", forms)
    spelled = one_spelling(sorted(names, key=str) if forms else ())
    return (lambda name: spelled(str(name) if as_text and type(name) is int else name)) if as_text or forms else None


def _classes(parts: Sequence[Counted], total: Counted) -> Classes:
    """A label that was only implied in a part, as 1 is by 0, is inferred again."""
    each = [part.classes for part in parts]
    if all(classes.against_rest for classes in each):
        return each[0]
    others = sorted({str(label) for classes in each for label in classes.others})
    seen = [label for label in total.seen_labels() if label not in others]
    declared = merge_categories([classes.declared for classes in each])
    chosen = [
        c.positive if c.chosen_positive else c.awaited for c in each if c.chosen_positive or c.awaited is not None
    ]
    positive = the_same(chosen, "their positive class") if chosen else None
    if "actual" in total.tally.values:
        classes = Classes.of_sets(seen, declared)
    else:
        classes = (Classes.of if any(c.chosen_positive for c in each) else Classes.so_far)(seen, declared, positive)
    may_mix = total.origin.from_text or any(len({isinstance(label, str) for label in c.proper}) > 1 for c in each)
    (refuse_lookalikes if may_mix else refuse_mixed)(classes.labels)
    if both := [label for label in seen if str(label) in total.origin.guesses.get(IGNORED_LABELS, ())]:
        raise apart(f"{listing(dict.fromkeys(both), 3)} is ignored in some, and a class in others")
    if (abstentions := total.origin.guesses.get(ABSTENTIONS)) and (key := total.tally.keys.get("predicted")):
        predicted = key.take(total.tally.items > 0).compact().levels.tolist()
        if both := [label for label in predicted if str(plain_label(label)) in abstentions]:
            raise apart(f"{listing(both, 3)} is an abstention in some, and a predicted class in others")
    ignored = total.origin.guesses.get(IGNORED_LABELS, frozenset()) - set(
        map(str, total.facts.get("ignored classes", ()))
    )
    return classes.without([label for label in classes.labels if str(label) in ignored]).with_outside(others)


def refuse_other_columns(parts: Sequence[Counted]) -> None:
    """Values that are equal mean different things in different columns."""
    for option, what in (("by", "what they are grouped by"), ("within", "what their blocks are")):
        if named := [names for part in parts if (names := column_names(part, option))]:
            the_same(named, what)


def column_names(counted: Counted, option: str) -> tuple[str, ...]:
    """The names of the columns that were given as `by` or `within`, if they had any."""
    return tuple(name for role, name in counted.origin.columns.items() if role.startswith(f"{option}:"))


def _refuse_unlike(parts: Sequence[Counted]) -> None:
    refuse_other_columns(parts)
    if len({part.is_weighted for part in parts if part.item_count}) > 1:
        raise apart("some are weighted, and some are not")
    the_same((part.origin.threshold for part in parts), "their threshold")
    each = [part.classes for part in parts]
    if any(classes.chosen_positive for classes in each):
        the_same((classes.positive for classes in each if classes.positive is not None), "their positive class")
    orders = [classes.declared for classes in each if classes.declared and classes.declared.ordered]
    if (joined := merge_categories(orders)) and not joined.ordered and "actual" not in parts[0].tally.values:
        raise apart(
            f"their labels were declared in different orders, {listing(dict.fromkeys(o.values for o in orders), 2)}"
        )
