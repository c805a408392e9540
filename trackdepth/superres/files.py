"""Single depth maps on disk, in whatever unit they are stored."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from trackdepth.errors import TrackdepthError
from trackdepth.sources.images import MAX_IMAGE_BYTES, NO_READING, opened_image, read_image_file
from trackdepth.sources.png import encode_png

DEPTH_MAP_SUFFIXES = (".png", ".tif", ".tiff", ".pgm", ".npy")


def read_depth_map(path: Path) -> np.ndarray:
    """An image's uint8, uint16 or float32 values, or a .npy file's array."""
    if path.suffix.lower() == ".npy":
        if path.stat().st_size > MAX_IMAGE_BYTES:
            raise TrackdepthError(f"{path} is over {MAX_IMAGE_BYTES >> 20} MB. Give one depth map in each file.")
        try:
            return np.lib.format.open_memmap(path, mode="r")  # mapped, so that its size can be checked first
        except (ValueError, EOFError, OverflowError) as error:
            raise TrackdepthError(f"{path} is damaged or not an array of numbers ({error}). Save it again.") from None
    with opened_image(read_image_file(path), str(path), None) as image:
        if image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PPM"):
            return np.asarray(image).astype(np.uint16)
        if image.mode in ("L", "I", "F"):
            return np.asarray(image)
        rgb = np.asarray(image.convert("RGB"))
    if (rgb != rgb[..., :1]).any():
        raise TrackdepthError(f"{path} is a colour picture. Give the depth itself, as a grey image or a .npy file.")
    return rgb[..., 0]


def check_storable(path: Path, dtype: np.dtype) -> None:
    """Whether depth that was read as `dtype` can be written to `path` in its own unit."""
    suffix = path.suffix.lower()
    if suffix not in DEPTH_MAP_SUFFIXES:
        raise TrackdepthError(f"Cannot write depth as {path.name}. End the name in {', '.join(DEPTH_MAP_SUFFIXES)}.")
    if suffix in (".png", ".pgm") and dtype not in (np.uint8, np.uint16):
        raise TrackdepthError(f"{path.name} cannot hold {dtype} depth. End the name in .npy or .tiff.")


def write_depth_map(path: Path, depth: np.ndarray, dtype: np.dtype) -> None:
    """A .npy file keeps float32. An image is rounded to `dtype` if that is uint8 or uint16."""
    suffix, encoded = path.suffix.lower(), io.BytesIO()
    if suffix != ".npy" and dtype in (np.uint8, np.uint16):
        highest = min(np.iinfo(dtype).max, NO_READING - 1)
        levels = depth.clip(1, highest)
        depth = np.rint(levels, out=levels).astype(dtype) * (depth > 0)
    if suffix == ".npy":
        np.save(encoded, depth)
    elif suffix == ".png":
        encoded.write(encode_png(depth))
    else:
        Image.fromarray(depth).save(encoded, Image.registered_extensions()[suffix])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encoded.getbuffer())
