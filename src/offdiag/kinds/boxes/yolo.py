"""A folder with a text file for each image, and on each line a class, a box's centre and size, and perhaps a score."""

from pathlib import Path
from typing import Any

import numpy as np

from offdiag.counting.keys import Key, objects
from offdiag.errors import InputError
from offdiag.kinds.boxes.side import Side, unsupported
from offdiag.sources.class_names import read_class_names
from offdiag.sources.images import files_by_name, opened_image
from offdiag.sources.spellings import number_in

_OF_NAMES = ("classes", "obj")
_PICTURES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")
_TURNED = (5, 6, 7, 8)  # EXIF's orientations that swap the sides


def of_yolo(folder: Path, *, has_scores: bool) -> Side:
    files = files_by_name(folder.absolute(), (".txt",))
    own_names = [files.pop(name) for name in _OF_NAMES if name in files]  # labelImg saves them beside the labels
    if not files and not has_scores:
        raise InputError(f"{folder} has no .txt file. A folder is read as YOLO's labels, one file for each image.")
    numbers: list[str] = []
    lengths, lines = list[int](), list[int]()
    for path in files.values():
        before = len(lines)
        for number, line in enumerate(_text_of(path).splitlines(), 1):
            if fields := line.split():
                if len(fields) != 5 + has_scores:
                    raise _wrong_length(len(fields) - has_scores, f"line {number} of {path}")
                numbers += fields
                lines.append(number)
        lengths.append(len(lines) - before)
    image, paths = np.repeat(np.arange(len(files)), lengths), list(files.values())

    def where(box: int) -> str:
        return f"line {lines[box]} of {paths[image[box]]}"

    try:
        table = np.array(list(map(float, numbers))).reshape(-1, 5 + has_scores)
    except ValueError:
        first = next(i for i, text in enumerate(numbers) if "," in text or number_in(text) is None)
        raise InputError(f"{numbers[first]!r} at {where(first // (5 + has_scores))} is not a number.") from None
    classes, names_paths = read_class_names(own_names[0]) if own_names else (None, ())
    ids = table[:, 0]
    side = Side(
        folder.resolve().name,
        Key(image, objects(files)),
        Key(np.nan_to_num(ids).clip(-1, 2**31).astype(np.int64)),
        table[:, 1:5],
        "cxcywh",
        where,
        table[:, 5] if has_scores else None,
        images=list(files),
        classes=classes,
        in_shares=True,
        lists_images=False,
        paths=(*paths, *names_paths),
    )
    side.refuse((side.labels.codes != ids) | (ids < 0), "has a class that is no whole number from 0 up.")
    side.refuse(abs(side.boxes).max(axis=1) > 2, "is in pixels, and YOLO's format has shares of the image's sides.")
    return side


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise InputError(f"{path} is not text in UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _wrong_length(fields: int, place: str) -> InputError:
    """`fields` is without the score that there should be."""
    if fields == 4:
        return InputError(
            f"A number is missing at {place}. A detection ends in its score, which Ultralytics saves with "
            "save_conf=True."
        )
    if fields == 6:
        return InputError(
            f"There is a number too many at {place}. If it is a score, name the truth first; if an angle, rotated "
            "boxes are not read."
        )
    if fields > 6:
        return unsupported("rotated boxes" if fields in (8, 9) else "instance masks or keypoints", place)
    return InputError(f"There are too few numbers at {place} for a class and a box.")


def images_beside(labels: Path) -> Path | None:
    """YOLO keeps the images in a folder whose path has `images` for `labels`."""
    parts = list(labels.resolve().parts)
    if "labels" not in parts:
        return None
    parts[len(parts) - 1 - parts[::-1].index("labels")] = "images"
    return Path(*parts) if Path(*parts).is_dir() and files_by_name(Path(*parts), _PICTURES) else None


def image_records(folder: Path) -> dict[str, dict[str, Any]]:
    """Each image's size, from its header alone."""
    found = {}
    for name, path in files_by_name(folder, _PICTURES).items():
        with opened_image(path) as image:
            is_turned = image.format == "JPEG" and image.getexif().get(0x0112) in _TURNED
            found[name] = dict(zip(("width", "height"), image.size[:: -1 if is_turned else 1], strict=True))
    if not found:
        raise InputError(f"{folder} has no images.")
    return found
