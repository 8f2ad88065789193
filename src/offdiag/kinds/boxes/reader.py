"""True and detected boxes, from any of their formats."""

import math
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence, Sized
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from numbers import Real
from operator import call
from pathlib import Path
from typing import Any, get_args

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key, objects
from offdiag.counting.regions import Regions
from offdiag.counting.threads import in_parallel
from offdiag.errors import InputError, listing
from offdiag.kinds.boxes.arrays import of_arrays
from offdiag.kinds.boxes.coco import of_coco
from offdiag.kinds.boxes.large_results import parser_of_results
from offdiag.kinds.boxes.pairing import Images, named_labels
from offdiag.kinds.boxes.side import MOST_IN_AN_IMAGE, Side, are_shares
from offdiag.kinds.boxes.tables import of_table
from offdiag.kinds.boxes.yolo import image_records, images_beside, of_yolo
from offdiag.kinds.matched.reader import PER_ITEM, UNNAMED_ITEM, Items, RegionReader, names_in
from offdiag.labels.classes import as_labels, plain_label
from offdiag.labels.counted import Counted
from offdiag.labels.merging import apart
from offdiag.labels.ordering import in_order
from offdiag.labels.scored import checked_threshold
from offdiag.options import BoxFormat, BoxRules, DesignOptions, ImagesOption, LabelsOption, Rules, ThresholdOption
from offdiag.sources.class_names import read_class_names
from offdiag.sources.columns import library_of
from offdiag.sources.files.file import File
from offdiag.sources.files.text import read_text
from offdiag.sources.opening import as_file
from offdiag.sources.source import Origin
from offdiag.sources.tensors import tensor_library, to_host
from offdiag.typed import split_typed

_REPEATED = "Some image ids occur in several of the parts that were added. Each time counts as another image."


class BoxOptions(DesignOptions, Rules, LabelsOption, ThresholdOption, BoxRules, ImagesOption, total=False):
    """The options of `BoxConfusion.compute`."""


class BoxReader(RegionReader):
    takes = BoxOptions
    item = "image"
    columns = {"box", "crowd", "area"}, {"box", "score"}

    def facts(self) -> dict[str, Any]:
        iou, threshold = self.options.get("iou"), self.options.get("threshold")
        if iou is not None and not (isinstance(iou, Real) and 0 < iou <= 1):
            raise InputError(f"iou must lie above 0 and up to 1, such as 0.5, not {iou!r}.")
        return {"iou": float(iou or 0.5), "threshold": checked_threshold(0.25 if threshold is None else threshold)}

    def items(self, actual: Any, predictions: Sequence[Any]) -> Items:
        options = self.options
        if options.get("box_format") not in (None, *get_args(BoxFormat)):
            raise InputError(
                f"box_format must be one of {listing(get_args(BoxFormat))}, not {options['box_format']!r}."
            )
        self.facts()
        given = [(actual, "truth"), *((each, "detections") for each in predictions)]
        are_files = all(isinstance(each, str | os.PathLike | File) for each, _ in given)
        with ExitStack() as opened:
            # Everything is set up first, since parsing the truth would keep the other threads from Python.
            readers = [self._reader_of(*each, opened) for each in given]
            truth, *detections = in_parallel(call, readers[::-1], math.inf if are_files else 0)[::-1]
        if any(
            set(truth.paths) & set(side.paths) - {p for p in truth.paths if p.name == "classes.txt"}
            for side in detections
        ):
            raise InputError(f"{truth.name} is named for both the truth and the detections.")
        sides = truth, *detections
        if (asked := options.get("box_format")) and not any(
            side.takes_format or side.format == asked for side in sides
        ):
            raise InputError("These formats say what a box's numbers are, so box_format= (--box-format) has no use.")
        listed = self._listed_images(actual if truth.in_shares else None)
        images = Images.of(truth, listed)
        names, names_paths = (None, ()) if options.get("names") is None else read_class_names(options["names"])
        of_truth = (names or truth.classes) if truth.in_shares else (truth.classes or names)
        known = list(of_truth.values()) if of_truth else None
        places = [images.of_boxes(side) for side in (truth, *detections)]
        regions, has_yolo, self._names = [], any(side.in_shares for side in sides), of_truth or {}
        for side, place, boxes in zip(
            (truth, *detections), places, _in_one_unit([truth, *detections], places, images), strict=True
        ):
            own = (
                of_truth
                if side is truth
                else side.classes or (names if side.in_shares or (names and not has_yolo) else of_truth)
            )
            if own is None and side.in_shares and of_truth and not truth.in_shares:
                raise InputError(
                    f"YOLO's class ids are not those of {truth.name}. Name them with --names FILE (names= in Python)."
                )
            labels = named_labels(side, own or of_truth, known)
            regions.append(_regions(side, len(images.records), place, labels, boxes, is_truth=side is truth))

        def fields(name: str) -> list[Any] | None:
            values: list[Any] = [record.get(name) for record in images.records]
            return (
                [v.item() if getattr(v, "ndim", 1) == 0 else v for v in values]
                if any(v is not None for v in values)
                else None
            )

        paths = (*(path for side in (truth, *detections) for path in side.paths), *names_paths)
        origin = Origin(
            f"{truth.name} against {', '.join(side.name for side in detections)}" if are_files else None, paths=paths
        )
        self._images = images
        is_a_list = not isinstance(options.get("images"), str | os.PathLike | None)
        self._in_order: Any = listed if is_a_list else truth.images if truth.lists_images else None
        return Items(regions[0], regions[1:], images.ids, known, fields, origin)

    def for_the_rows(self) -> dict[str, Any]:
        """Values for each image come as the images were listed, and those have been sorted by id."""

        def ordered(given: Any) -> Any:
            if isinstance(given, Mapping):
                return {name: ordered(column) for name, column in given.items()}
            if library_of(given) == "pandas" and not given.index.equals(sys.modules["pandas"].RangeIndex(len(given))):
                places = [self._images.place_of(id) for id in given.index]
                if set(places) != set(range(len(self._images.records))):
                    raise InputError(
                        "A pandas column for the images needs their ids as its index. To match by position, pass its "
                        "to_numpy()."
                    )
                return given.to_numpy()[np.argsort(np.array(places))]
            count = len(self._images.records)
            if isinstance(given, str) or not isinstance(given, Sized) or len(given) != count or names_in(given, count):
                return given
            if self._images.ids is None or count == 1:
                return given
            places = [self._images.place_of(id) for id in self._in_order or ()]
            if len(places) != count or len(set(places)) != count:
                raise InputError(
                    "Nothing says in which order the values for the images come. List all the images in that order as "
                    "images=, or give a pandas column with their ids as its index, or name a field."
                )
            values = to_host(given) if tensor_library(given) else given
            return (objects(values) if isinstance(values, list | tuple) else np.asarray(values))[
                np.argsort(np.array(places))
            ]

        found = {name: ordered(self.options.get(name)) for name in PER_ITEM}
        by_id, named = {str(id): name for id, name in self._names.items()}, set(map(str, self._names.values()))
        ignored = split_typed(as_labels(self.options.get("ignore")), named.__contains__)
        if any(str(label) in by_id.keys() - named for label in ignored):
            found["ignore"] = [label if str(label) in named else by_id.get(str(label), label) for label in ignored]
        return found

    def _reader_of(self, given: Any, role: str, opened: ExitStack) -> Callable[[], Side]:
        box_format = self.options.get("box_format")
        fields = (
            [name for option in PER_ITEM for name in names_in(self.options.get(option), -1)] if role == "truth" else []
        )
        given = getattr(given, "dataset", given)  # pycocotools' own objects
        if (
            isinstance(given, str | os.PathLike)
            and (folder := Path(given).expanduser()).is_dir()
            and not any(folder.rglob("*.parquet"))
        ):
            return partial(of_yolo, folder, has_scores=role != "truth")
        if isinstance(given, str | os.PathLike | File):
            return _reader_of_file(opened.enter_context(as_file(given)), role, box_format, fields)
        if isinstance(given, Mapping) and "boxes" in given:
            given = [given]
        if isinstance(given, list | tuple) and not (
            given and isinstance(given[0], Mapping) and "image_id" in given[0] and "boxes" not in given[0]
        ):
            return (
                partial(of_arrays, given, role, box_format) if given or role == "truth" else partial(of_coco, [], role)
            )
        if isinstance(given, list | tuple) or (isinstance(given, Mapping) and {"annotations", "images"} & given.keys()):
            return partial(of_coco, given, f"the {role}")
        if not (isinstance(given, Mapping) or hasattr(given, "columns")):
            raise InputError(f"The {role} must be a path, COCO's dicts, a table, or a list with a dict for each image.")
        return partial(of_table, given, role, box_format, fields)

    def _listed_images(self, yolo_folder: Any) -> Mapping[Any, Mapping[str, Any]] | None:
        given = self.options.get("images")
        if given is None and yolo_folder is not None:
            given = images_beside(Path(yolo_folder).expanduser())
        if isinstance(given, str | os.PathLike):
            return image_records(Path(given).expanduser())
        return None if given is None else {plain_label(id): {} for id in as_labels(given)}

    @classmethod
    def as_one_reading(cls, total: Counted) -> Counted:
        """Equal scores rank by image id, whatever the order of the parts."""
        ids = in_order(total.tally, "id").keys["id"]
        if (np.bincount(ids.codes[~ids.among([UNNAMED_ITEM])]) > 1).any() and _REPEATED not in total.origin.notes:
            total = replace(total, origin=total.origin.noting(_REPEATED))
        is_in_order = (ids.codes[1:] >= ids.codes[:-1]).all()
        return total if is_in_order else total.with_cells(total.tally.take(ids.codes.argsort(kind="stable")))

    @classmethod
    def check_total(cls, total: Counted) -> None:
        super().check_total(total)
        if not (0 < total.facts.get("iou", 0) <= 1 and type(total.facts.get("threshold")) is float):
            raise apart("they do not say how their boxes are matched")


def _reader_of_file(file: File, role: str, box_format: BoxFormat | None, fields: Sequence[str]) -> Callable[[], Side]:
    staging, as_table = file._open_staging(), partial(of_table, file, role, box_format, fields)
    if len(staging.files) > 1 or staging.files[0].kind != "json":
        return as_table

    def parsed() -> Side:
        (text,) = read_text(file)
        has_lines = re.search(r"\}\s*\n\s*\{", text.content[: 1 << 16])
        if has_lines or not re.search(r'"(annotations|images|category_id)"|^\s*\[\s*\]', text.content):
            return as_table()
        return replace(of_coco(text.as_json(), text.name), paths=staging.paths)

    if role == "truth":
        return parsed
    quickly = parser_of_results(staging)
    return lambda: quickly() or parsed()


def _in_one_unit(sides: Sequence[Side], places: Sequence[Array], images: Images) -> list[Array]:
    """Each side's boxes as corner and size. YOLO's become pixels if the images' sizes are known."""
    boxes = [side.corner_and_size() for side in sides]
    if any(side.in_shares for side in sides) and (sizes := images.sizes()) is not None:
        for side, own, place in zip(sides, boxes, places, strict=True):
            if side.in_shares:
                own *= np.tile(sizes, 2)[place]
    small = [side for side, own in zip(sides, boxes, strict=True) if are_shares(own)]
    large = [side for side, own in zip(sides, boxes, strict=True) if small and own.max(initial=0) > 4]
    if small and large:
        fix = (
            "Give the images with --images FOLDER (images= in Python)."
            if small[0].in_shares
            else "Bring both to pixels."
        )
        raise InputError(
            f"The boxes from {small[0].where(0)} on are shares of the image, and those from {large[0].where(0)} on "
            f"are pixels. {fix}"
        )
    return boxes


def _regions(side: Side, count: int, images: Array, labels: Key, boxes: Array, *, is_truth: bool) -> Regions:
    columns = {"box": boxes}
    if is_truth:
        areas = boxes[:, 2] * boxes[:, 3]
        # COCO's area is that of the object's mask. Some exports leave it at 0.
        columns["area"] = (
            areas if side.areas is None else np.where((side.areas > 0) & (side.areas < np.inf), side.areas, areas)
        )
        columns["crowd"] = np.zeros(len(boxes)) if side.crowds is None else (side.crowds != 0).astype(float)
    else:
        columns["score"] = np.full(len(boxes), np.nan) if side.scores is None else side.scores.astype(float)
        side.refuse(~np.isfinite(columns["score"]), "has no score. Each detection needs one; is the truth named first?")
    regions = Regions(count, images.astype(np.int64), labels, columns, side.precision)
    if (images[1:] < images[:-1]).any():
        regions = regions.where(images.argsort(kind="stable"))
    if len(images) and (most := np.diff(regions.starts)).max() > MOST_IN_AN_IMAGE:
        place = side.where(int((images == most.argmax()).argmax()))
        raise InputError(f"The image of {place} has {most.max():,} boxes; the limit is {MOST_IN_AN_IMAGE:,}.")
    return regions
