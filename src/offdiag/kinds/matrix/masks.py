"""Two folders of masks, counted a few images at a time."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, cast

from offdiag.counting.tally import Tally
from offdiag.counting.threads import in_parallel, thread_count
from offdiag.errors import InputError, listing, plural
from offdiag.kinds.matrix.reader import OF_MASKS, MaskOptions, MatrixReader
from offdiag.labels.classes import as_labels
from offdiag.labels.counted import Counted
from offdiag.labels.mistyped import as_found
from offdiag.options import AnyOptions
from offdiag.sources.colours import read_colours
from offdiag.sources.columns import Categories
from offdiag.sources.images import files_by_name, read_pixels
from offdiag.sources.memory import MemorySource
from offdiag.sources.source import Constant, Origin, RawCounts
from offdiag.sources.spellings import Label
from offdiag.writing import is_among

_SUFFIXES, _LOSSY = (".png", ".tif", ".tiff", ".npy"), (".jpg", ".jpeg", ".webp")
_SIDES, _WHITE = ("actual", "predicted"), 255


def read_masks(truth: Path, predicted: Path, options: MaskOptions) -> Counted:
    pairs = _paired(truth, predicted)
    colours, read = ({}, ()) if options.get("colors") is None else read_colours(options["colors"])
    names, threads = list(pairs), min(thread_count(), len(pairs))

    def count(share: int) -> list[Tally]:
        return [_counted(name, pairs[name], colours) for name in names[share::threads]]

    tally = Tally.stacked([each for found in in_parallel(count, range(threads)) for each in found])
    origin = Origin(
        f"{truth.resolve().name} against {predicted.resolve().name}", paths=(*chain(*pairs.values()), *read)
    )
    rules: dict[str, Any] = {name: value for name, value in options.items() if name != "colors"}
    labels = [label for side in _SIDES for label in tally.keys[side].levels.tolist()]
    for name in rules.keys() & {"labels", "ignore", "background", "positive"}:
        rules[name] = as_found(rules[name], [*labels, *colours.values()])
    if _are_binary(tally) and _WHITE not in as_labels(rules.get("ignore")):
        tally = tally.merge_equal({**tally.keys, **{side: tally.keys[side].mapped(_as_bit) for side in _SIDES}})
        origin = origin.noting("In these binary masks, 255 is the class 1.")
        for name in rules.keys() & {"labels", "background", "positive"}:
            given = [_as_bit(label) for label in as_labels(as_found(rules[name], [0, 1, _WHITE]))]
            rules[name] = None if rules[name] is None else given if name == "labels" else given[0]

    def locate(role: str, wanted: Collection[Any]) -> str:
        image = tally.keys["cluster"]
        return str(pairs[image.levels[image.codes[tally.keys[role].among(wanted).argmax()]]][_SIDES.index(role)])

    declared = {"actual": Categories(tuple(dict.fromkeys(colours.values())), ordered=False)} if colours else {}
    reader = MatrixReader(cast(AnyOptions, rules), in_batches=True)
    counted = reader.finish(reader.checked(RawCounts(tally, locate, declared, origin=origin)))
    return replace(counted, facts={**counted.facts, OF_MASKS: True})


def _paired(truth: Path, predicted: Path) -> dict[str, tuple[Path, Path]]:
    if is_among(truth, [predicted]):
        raise InputError(f"{truth} is named for both the truth and the predictions.")
    if truth.is_file() and predicted.is_file():
        return {f"{truth.resolve().parent.name}/{truth.stem}": (truth.absolute(), predicted.absolute())}
    sides = [files_by_name(folder.absolute(), _SUFFIXES) for folder in (truth, predicted)]
    for folder, own, others in zip((truth, predicted), sides, sides[::-1], strict=True):
        if lossy := [path for name, path in files_by_name(folder, _LOSSY).items() if name not in own]:
            raise InputError(f"{lossy[0]} is in a format that changes the pixels' values. Save masks as PNG.")
        if not own:
            raise InputError(f"{folder} has no PNG, TIFF or .npy file.")
        if absent := [name for name in others if name not in own]:
            raise InputError(
                f"{folder} lacks {plural(len(absent), 'mask')} that the other folder has: {listing(absent, 3)}. "
                "Masks are paired by their names, without the suffix."
            )
    return {name: (path, sides[1][name]) for name, path in sides[0].items()}


def _counted(name: str, paths: tuple[Path, Path], colours: Mapping[int, Label]) -> Tally:
    (actual, predicted), in_colour = zip(*(read_pixels(path, colours=colours) for path in paths), strict=True)
    if actual.squeeze().shape != predicted.squeeze().shape:
        raise InputError(
            f"{paths[0]} has the shape {actual.shape}, and {paths[1]} has {predicted.shape}. "
            "Resize one, by the nearest pixel."
        )
    image = Constant(name)
    try:
        columns = {"actual": actual.squeeze(), "predicted": predicted.squeeze(), "by:0": image, "cluster": image}
        if actual.squeeze().ndim < 3:  # an image has no axis of classes, though a thin line may look like one
            columns |= {"actual": actual.ravel(), "predicted": predicted.ravel()}
        tally = MemorySource().count(columns).tally
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if not colours:
        return tally
    keys = {
        side: tally.keys[side].mapped(partial(_class_of, path, colours, is_colour))
        for side, path, is_colour in zip(_SIDES, paths, in_colour, strict=True)
    }
    return tally.merge_equal({**tally.keys, **keys})


def _class_of(path: Path, colours: Mapping[int, Label], is_colour: bool, value: Any) -> Any:
    """Beside a table of named colours, a mask of indexes goes by the order of its classes."""
    if is_colour and value not in colours:
        raise InputError(
            f"{path} has the colour {tuple(value.to_bytes(3))}, which the table of colours lacks. Add it; "
            "if it blends two classes, the mask was resized or compressed."
        )
    classes = list(dict.fromkeys(colours.values()))
    if is_colour or not isinstance(classes[0], str):
        return colours[value] if is_colour else value
    return classes[value] if value in range(len(classes)) else value


def _are_binary(tally: Tally) -> bool:
    """Binary masks are saved as 0 and 1, or as 0 and 255 so that they can be seen."""
    values = [set(tally.keys[side].levels.tolist()) - {0} for side in _SIDES]
    return {_WHITE} in values and all(each in ({1}, {_WHITE}, set()) for each in values)


def _as_bit(value: Any) -> Any:
    return 1 if value == _WHITE else value
