"""A dict of arrays or tensors for each image, as torchvision's detectors return them."""

from collections.abc import Mapping, Sequence
from typing import Any, cast, get_args

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key, objects
from offdiag.counting.precision import precision_of
from offdiag.errors import InputError, listing, plural
from offdiag.kinds.boxes.side import Side, unsupported
from offdiag.options import BoxFormat
from offdiag.sources.columns import read_column, read_numbers
from offdiag.sources.tensors import tensor_library, to_host

_FORMATS = get_args(BoxFormat)


def of_arrays(images: Sequence[Mapping[str, Any]], role: str, box_format: BoxFormat | None) -> Side:
    for place, image in enumerate(images):
        if not (isinstance(image, dict | Mapping) and "boxes" in image and "labels" in image):
            for key, what in (("keypoints", "keypoints"), ("masks", "instance masks")):
                if isinstance(image, Mapping) and key in image and "boxes" not in image:
                    raise unsupported(f"{what} without boxes", f"{role}[{place}]")
            raise InputError(f"{role}[{place}] must be a dict with 'boxes' and 'labels', as for each image.")
    boxes = [_on_host(image["boxes"]) for image in images]
    lengths = np.array([len(each) if each.ndim else -1 for each in boxes], np.int64)
    owners, filled = np.repeat(np.arange(len(images)), lengths.clip(0)), np.flatnonzero(lengths).tolist()

    def where(box: int) -> str:
        return f"{role}[{owners[box]}]['boxes'][{box - lengths[: owners[box]].sum()}]"

    for place in (place for place in filled if boxes[place].shape[1:] != (4,)):
        if boxes[place].shape[1:] in ((5,), (8,), (4, 2)):
            raise unsupported("rotated boxes", f"{role}[{place}]")
        raise InputError(f"{role}[{place}]['boxes'] has the shape {boxes[place].shape}, and needs four numbers a row.")

    keys, sizes = set().union(*images), lengths.tolist()

    def column(key: str, otherwise: float | None = None) -> Array | None:
        if key not in keys:
            return None
        parts = [
            _on_host(image[key]) if key in image else np.full(size, otherwise, float)
            for image, size in zip(images, sizes, strict=True)
        ]
        for place in (place for place, part in enumerate(parts) if part.size != sizes[place]):
            raise InputError(
                f"{role}[{place}] has {plural(lengths[place], 'box', 'boxes')}, and {parts[place].size} {key}."
            )
        parts = [parts[place] for place in filled] or [np.zeros(0, np.int64)]
        is_mixed = len({dtype.kind in "US" for dtype in {part.dtype for part in parts}}) > 1
        return np.concatenate(parts, axis=None, dtype=object if is_mixed else None)

    scores, crowds, areas = (
        None if (found := column(key, otherwise)) is None else read_numbers(found, key)
        for key, otherwise in (("scores", None), ("iscrowd", 0), ("area", None))
    )
    types = set(map(precision_of, {getattr(images[place].get("scores"), "dtype", float) for place in filled}))
    formats = {getattr(image["boxes"], "format", None) for image in images}
    own = {str(getattr(each, "name", "")).lower() for each in formats} - {""}
    if len(own) > 1 or not own <= set(_FORMATS):
        raise InputError(f"The boxes of the {role} say that they are {listing(own)}. Convert them all to XYXY.")
    has_ids = "image_id" in keys and all("image_id" in image for image in images)
    ids = [_on_host(image["image_id"]).item() for image in images] if has_ids else None
    return Side(
        f"the {role}",
        Key(owners, np.arange(len(images)) if ids is None else objects(ids)),
        read_column(column("labels") if images else [], "labels").key,
        read_numbers(np.concatenate([boxes[place] for place in filled] or [np.zeros((0, 4))]), "boxes"),
        cast(BoxFormat, own.pop() if own else box_format or "xyxy"),
        where,
        scores,
        types.pop() if len(types) == 1 else "float64",
        crowds,
        areas,
        len(images) if ids is None else ids,
        records=dict(zip(ids or range(len(images)), images, strict=True)),
        takes_format=True,
        is_in_order=True,
    )


def _on_host(values: Any) -> Array:
    if type(values) is np.ndarray:
        return values
    try:
        return to_host(values) if tensor_library(values) else np.asarray(values)
    except ValueError as error:
        raise InputError(f"An image's boxes must have four numbers each ({error}).") from None
