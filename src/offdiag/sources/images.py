"""Image files: their pixels, their sizes, and the folders that hold them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.sources.spellings import tidy

MOST_PIXELS = 1 << 30


def files_by_name(folder: Path, suffixes: Collection[str]) -> dict[str, Path]:
    """The files in and below a folder, each under its path from there without the suffix."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    found: dict[str, Path] = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).with_suffix("")
        is_hidden = any(part.startswith((".", "__MACOSX")) for part in name.parts)
        if path.suffix.lower() not in suffixes or is_hidden:
            continue
        if (other := found.setdefault(tidy(name.as_posix()), path)) is not path:
            raise InputError(f"{other} and {path.name} have one name. Keep one of them.")
    return found


@contextmanager
def opened_image(path: Path, formats: tuple[str, ...] | None = None) -> Iterator[Any]:
    from PIL import Image

    try:
        with Image.open(path, formats=(formats and list(formats)) or None) as image:
            yield image
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, Image.DecompressionBombError) as error:
        raise InputError(f"Cannot read {path} as {' or '.join(formats or ['an image'])}: {error}") from None


def read_pixels(path: Path, *, colours: Collection[int]) -> tuple[Array, bool]:
    """A mask's values, and whether they are colours, each as one number. A palette image gives its indexes,
    unless all the colours that it uses are among `colours`."""
    if path.suffix.lower() == ".npy":
        from offdiag.sources.files.numpy_files import mapped

        if (pixels := mapped(path, str(path))) is None:
            raise InputError(f"{path} holds objects, which are not unpickled. Save an array of numbers.")
        pixels, channels = (
            np.asarray(pixels),
            pixels.ndim == 3 and pixels.shape[2] in (3, 4) and pixels.dtype == np.uint8,
        )
    else:
        from PIL import ImageSequence

        with opened_image(path, ("PNG", "TIFF")) as image:
            channels, frames = len(image.getbands()) > 1, getattr(image, "n_frames", 1)
            if colours and image.mode == "P":
                channels = all(int.from_bytes(bytes(used)) in colours for _, used in image.convert("RGB").getcolors())
            if frames * image.width * image.height > MOST_PIXELS:
                raise InputError(f"{path} has over {MOST_PIXELS:,} pixels, which is the limit.")
            pages = [np.asarray(page.convert("RGB") if channels else page) for page in ImageSequence.Iterator(image)]
            pixels = pages[0] if frames == 1 else np.stack(pages)
    if not channels:
        return (pixels.view(np.uint8) > 0).view(np.uint8) if pixels.dtype == bool else pixels, False
    red, green, blue = (pixels[..., channel] for channel in range(3))
    if colours:
        return red.astype(np.int32) << 16 | green.astype(np.int32) << 8 | blue, True
    if (red != green).any() or (red != blue).any():
        raise InputError(f"{path} is in colour. Give each class's colour with --colors FILE (colors= in Python).")
    return red, False
