"""Masks as image files: palette PNGs, grey ones, and the colour pictures that paint programs save."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from trackdepth.errors import TrackdepthError
from trackdepth.sources.images import opened_image
from trackdepth_vos.masks import object_ids

_MAX_PALETTE_ID = 255
_MAX_ID = 65535
_SOLID = np.ones((3, 3), np.uint8)
_JPEG_THRESHOLD = 127


def davis_palette() -> np.ndarray:
    """256x3 uint8: the colours of DAVIS and PASCAL VOC, which deal an id's bits out to the three channels."""
    ids, places = np.arange(256)[:, None, None], np.arange(3)
    return (((ids >> (3 * places + places[:, None])) & 1) << (7 - places)).sum(axis=2).astype(np.uint8)


@dataclass
class MaskFiles:
    """Reads and writes the masks of one video, so that each id keeps its colour and each colour its id."""

    palette: np.ndarray = field(default_factory=davis_palette)
    _color_ids: dict[int, int] = field(default_factory=lambda: {0: 0})

    def read(self, path: Path) -> np.ndarray:
        """HxW ids. A palette image's indices are its ids. In any other, a soft edge goes to the nearest object."""
        with opened_image(path.read_bytes(), str(path), None) as image:
            if image.mode in ("P", "PA"):
                colors = np.reshape(image.getpalette() or [], (-1, 3))
                self.palette[: len(colors)] = colors
                return np.array(image.getchannel(0) if image.mode == "PA" else image)
            if image.mode.startswith("I"):
                return np.array(image)
            if image.format == "JPEG":
                return (np.array(image.convert("RGB")).max(axis=2) > _JPEG_THRESHOLD) * np.uint8(255)
            if image.mode in ("1", "L", "LA"):
                return _hardened(np.array(image.convert("L"))[..., None])[..., 0]
            rgba = np.array(image.convert("RGBA"))
        rgb = _hardened(rgba[..., :3] * (rgba[..., 3:] > _JPEG_THRESHOLD))
        return rgb[..., 0] if (rgb == rgb[..., :1]).all() else self._numbered(rgb, path)

    def write(self, path: Path, mask: np.ndarray) -> None:
        """A palette PNG, or a 16-bit one if an id is too large for that."""
        if mask.max() > _MAX_ID:
            raise TrackdepthError(f"Cannot write the id {mask.max()} to {path}; a PNG holds ids up to {_MAX_ID}.")
        image = Image.fromarray(mask.astype(np.uint16 if mask.max() > _MAX_PALETTE_ID else np.uint8))
        if image.mode == "L":
            image.putpalette(self.palette.tobytes())
        image.save(path, "PNG", compress_level=3)

    def _numbered(self, rgb: np.ndarray, path: Path) -> np.ndarray:
        """A DAVIS colour has its DAVIS id, and any other the first id that is free."""
        packed, standard = _packed(rgb), _packed(davis_palette()).tolist()
        ids = np.zeros(packed.shape, np.uint8)
        for color in sorted(object_ids(packed), key=lambda color: color not in standard):
            if color not in self._color_ids:
                wanted = [standard.index(color)] if color in standard else []
                free = [id_ for id_ in (*wanted, *range(_MAX_PALETTE_ID + 1)) if id_ not in self._color_ids.values()]
                if not free:
                    raise TrackdepthError(f"{path} has over {_MAX_PALETTE_ID} colours. Is it a frame and not a mask?")
                self._color_ids[color] = free[0]
                self.palette[free[0]] = color >> 16, color >> 8 & 255, color & 255
            ids[packed == color] = self._color_ids[color]
        return ids


def _packed(pixels: np.ndarray) -> np.ndarray:
    """The channels of each pixel as one number."""
    return pixels @ 256 ** np.arange(pixels.shape[-1], dtype=np.int32)[::-1]


def _hardened(pixels: np.ndarray) -> np.ndarray:
    """HxWxC with each value that belongs to a soft edge replaced by the likest real value near it."""
    packed = _packed(pixels).astype(np.float32)
    values, counts = np.unique(packed, return_counts=True)
    lowest, highest = cv2.erode(packed, _SOLID), cv2.dilate(packed, _SOLID)
    flat, ramp = (
        np.bincount(np.searchsorted(values, packed[where]), minlength=len(values))
        for where in (lowest == highest, (lowest < packed) & (packed < highest))
    )
    # A value is real if it fills areas, or if, like a thin object, it seldom lies on a slope between two others.
    is_real = (flat > np.maximum(ramp, 0.05 * counts)) | ((ramp < 0.25 * counts) & (counts >= 4)) | (values == 0)
    is_real[-1] = True
    soft = ~is_real[np.searchsorted(values, packed)]
    if not soft.any():
        return pixels
    result, least = pixels.copy(), np.full(np.count_nonzero(soft), np.inf)
    best = pixels[soft]
    for value in values[is_real][np.argsort(-counts[is_real])][: _MAX_PALETTE_ID + 1]:
        where = packed == value
        color = pixels[where][0]
        away = cv2.distanceTransform((~where).view(np.uint8), cv2.DIST_L1, 3)[soft]
        unlike = np.abs(pixels[soft].astype(np.float32) - color).sum(axis=1)
        cost = unlike + 1000 * (away > _reach(soft)) + away / 1000
        best[cost < least], least = color, np.minimum(cost, least)
    result[soft] = best
    return result


def _reach(soft: np.ndarray) -> float:
    """The width of the widest soft edge, in pixels."""
    return 2 * float(cv2.distanceTransform(soft.view(np.uint8), cv2.DIST_L1, 3).max()) + 1
