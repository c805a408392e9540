"""Image files to frames. Sizes are checked from the header, before any pixel is decoded."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from isal import isal_zlib
from PIL import Image, UnidentifiedImageError

from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame
from trackdepth.geometry.camera import MAX_SIDE_PX

NO_READING = 65535  # Some sensors write this where others write 0.
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")
MAX_IMAGE_BYTES = 2**29  # More than the largest image takes with no compression.

_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "PPM")
_COPYABLE_SUFFIXES = {"PNG": ".png", "JPEG": ".jpg"}


@dataclass(frozen=True, eq=False)
class DecodedColorFrame(ColorFrame):
    """A colour frame that remembers its file, so that a recorder can copy the bytes in place of encoding again."""

    encoded: bytes = field(repr=False)
    suffix: str
    checksum: int

    @property
    def is_unchanged(self) -> bool:
        return isal_zlib.crc32(np.ascontiguousarray(self.rgb).data) == self.checksum


def read_image_file(path: Path) -> bytes:
    if path.stat().st_size > MAX_IMAGE_BYTES:
        raise TrackdepthError(f"{path} is over {MAX_IMAGE_BYTES // 2**20} MB, so it is damaged or is not an image.")
    return path.read_bytes()


def numbered_images(folder: Path) -> dict[tuple[tuple[int, ...], str], Path]:
    """Each image under the numbers in its name, which sort 2 before 10, or under its name if that has none."""
    images: dict[tuple[tuple[int, ...], str], Path] = {}
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith("."):
            numbers = tuple(map(int, re.findall(r"[0-9]+", path.stem)))
            key = numbers, "" if numbers else path.stem.lower()
            if images.setdefault(key, path) != path:
                raise TrackdepthError(f"{path} and {images[key]} have the same number. Remove or rename one.")
    return images


def check_image_size(size: tuple[int, int], name: str, expected: tuple[int, int] | None = None) -> None:
    width, height = size
    if not (0 < width <= MAX_SIDE_PX and 0 < height <= MAX_SIDE_PX):
        raise TrackdepthError(f"{name} claims {width}x{height} pixels. A side must be 1 to {MAX_SIDE_PX}.")
    if expected is not None and size != expected:
        raise TrackdepthError(
            f"{name} is {width}x{height}, but its camera is calibrated for {expected[0]}x{expected[1]}. "
            "Use the calibration that belongs to these frames."
        )


def decode_color(encoded: bytes, timestamp: float, name: str, size: tuple[int, int] | None = None) -> ColorFrame:
    with opened_image(encoded, name, size) as image:
        if image.mode.startswith(("I", "F")):
            raise TrackdepthError(f"{name} is not an 8-bit colour image. Are colour and depth swapped?")
        rgb = _decode_jpeg(encoded) if image.format == "JPEG" else np.array(image.convert("RGB"))
        suffix = _COPYABLE_SUFFIXES.get(image.format or "")
    if suffix is None:
        return ColorFrame(rgb, timestamp)
    return DecodedColorFrame(rgb, timestamp, encoded, suffix, isal_zlib.crc32(rgb.data))


def decode_depth(encoded: bytes, name: str, size: tuple[int, int] | None = None) -> np.ndarray:
    """HxW uint16, in the file's own units."""
    with opened_image(encoded, name, size) as image:
        if not (image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PPM")):
            kind = "8-bit" if image.mode in ("L", "P") else f"{len(image.getbands())}-channel {image.mode}"
            raise TrackdepthError(f"{name} is {kind}, but depth must be 16-bit with one channel. Export raw depth.")
        return np.array(image).astype(np.uint16, copy=False)


def decode_ir(encoded: bytes, name: str, size: tuple[int, int] | None = None) -> np.ndarray:
    """HxW uint8 or uint16, as it was stored."""
    with opened_image(encoded, name, size) as image:
        return np.array(image if image.mode in ("L", "I;16") else image.convert("L"))


def units_to_meters(depth: np.ndarray, units_per_meter: float) -> np.ndarray:
    """uint16 sensor units to float32 metres. Every reader converts here, so that a replay matches bit for bit."""
    meters = np.divide(depth, np.float32(units_per_meter), dtype=np.float32)
    meters[depth == NO_READING] = 0
    return meters


def meters_to_units(depth_m: np.ndarray, units_per_meter: float) -> np.ndarray:
    """float32 metres to uint16 units. What 16 bits cannot hold becomes no reading, never a nearer surface."""
    units = cv2.addWeighted(depth_m, units_per_meter, depth_m, 0, 0, dtype=cv2.CV_16U)  # scales, rounds, saturates
    return cv2.threshold(units, NO_READING - 1, 0, cv2.THRESH_TOZERO_INV, units)[1]


@contextmanager
def opened_image(encoded: bytes, name: str, size: tuple[int, int] | None) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(encoded), formats=_FORMATS) as image:
            check_image_size(image.size, name, size)
            image.verify()  # Decoding passes over a PNG's checksums, and this uses the image up.
        with Image.open(io.BytesIO(encoded), formats=_FORMATS) as image:
            yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise TrackdepthError(f"{name} claims more than {MAX_SIDE_PX} pixels a side, the limit.") from None
    except UnidentifiedImageError:
        raise TrackdepthError(f"{name} is damaged or is not an image. Restore it, or leave that frame out.") from None
    except (OSError, SyntaxError, ValueError, IndexError) as error:
        raise TrackdepthError(f"{name} is truncated or damaged ({error}). Restore it, or leave it out.") from None


def _decode_jpeg(encoded: bytes) -> np.ndarray:
    """Most colour is JPEG, which Pillow takes half as long again to hand over."""
    rgb = cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
    if rgb is None:
        raise OSError("the JPEG cannot be decoded")
    return rgb
