"""Masks as image files: palette PNGs, grey ones, and the colour pictures that paint programs save."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from trackdepth.errors import TrackdepthError
from trackdepth.sources.images import opened_image, read_image_file
from trackdepth.sources.png import encode_png
from trackdepth_vos.masks import check_mask_size, checked_mask, object_ids

_MAX_PALETTE_ID = 255
_MAX_ID = 65535
_SOLID = np.ones((3, 3), np.uint8)
_HALF_LEVEL = 127  # of a JPEG's brightness, and of alpha
_MOST_SOFT_SHARE = 0.5  # of a mask's pixels; a picture has more


def davis_palette() -> np.ndarray:
    """256x3 uint8: the colours of DAVIS and PASCAL VOC, which deal an id's bits out to the three channels."""
    ids, places = np.arange(256)[:, None, None], np.arange(3)
    return (((ids >> (3 * places + places[:, None])) & 1) << (7 - places)).sum(axis=2).astype(np.uint8)


@dataclass
class MaskFiles:
    """Reads and writes the masks of one video, so that each id keeps its colour and each colour its id."""

    palette: np.ndarray = field(default_factory=davis_palette)
    _color_ids: dict[int, int] = field(default_factory=lambda: {0: 0})

    def read(self, path: Path, size: tuple[int, int] | None = None) -> np.ndarray:
        """HxW ids. A palette image's indices are its ids. In any other, a soft edge goes to the nearest object.

        A mask that is not of `size` (width, height) is refused before it is decoded.
        """
        with opened_image(read_image_file(path), str(path), None) as image:
            check_mask_size(image.size, size, f"the mask {path}")
            if image.mode in ("P", "PA"):
                colors = np.reshape(image.getpalette() or [], (-1, 3))
                self.palette[: len(colors)] = colors
                return np.array(image.getchannel(0) if image.mode == "PA" else image)
            if image.mode.startswith("I"):
                return checked_mask(np.asarray(image), size, f"the mask {path}")
            if image.format == "JPEG":
                return (np.array(image.convert("RGB")).max(axis=2) > _HALF_LEVEL) * np.uint8(255)
            if image.mode in ("1", "L", "LA"):
                return _hardened(np.array(image.convert("L"))[..., None], path)[..., 0]
            rgba = np.array(image.convert("RGBA"))
        rgb = _hardened(rgba[..., :3] * (rgba[..., 3:] > _HALF_LEVEL), path)
        return rgb[..., 0] if (rgb == rgb[..., :1]).all() else self._numbered(rgb, path)

    def write(self, path: Path, mask: np.ndarray) -> None:
        """A palette PNG, or a 16-bit one if an id is too large for that."""
        if (highest := mask.max()) > _MAX_ID:
            raise TrackdepthError(f"Cannot write the id {highest} to {path}; a PNG holds ids up to {_MAX_ID}.")
        if highest > _MAX_PALETTE_ID:
            path.write_bytes(encode_png(mask.astype(np.uint16)))
        else:
            path.write_bytes(encode_png(mask.astype(np.uint8, copy=False), self.palette.tobytes()))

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
    packed = pixels[..., 0].astype(np.int32)
    for channel in range(1, pixels.shape[-1]):
        packed = packed << 8 | pixels[..., channel]
    return packed


def _hardened(pixels: np.ndarray, path: Path) -> np.ndarray:
    """HxWxC with each value that belongs to a soft edge replaced by the likest real value near it."""
    packed = pixels[..., 0] if pixels.shape[2] == 1 else _packed(pixels).astype(np.float32)  # as OpenCV can erode
    lowest, highest = cv2.erode(packed, _SOLID), cv2.dilate(packed, _SOLID)
    is_on_slope = (lowest < packed) & (packed < highest)
    if not is_on_slope.any():
        return pixels
    values, counts = np.unique(packed, return_counts=True)
    indices = np.searchsorted(values, packed)
    flat, sloped = (np.bincount(indices[where], minlength=len(values)) for where in (lowest == highest, is_on_slope))
    # A value is real if it fills areas, or if, like a thin object, it seldom lies on a slope between two others.
    is_real = (flat > np.maximum(sloped, 0.05 * counts)) | ((sloped < 0.25 * counts) & (counts >= 4)) | (values == 0)
    is_real[-1] = True
    soft = ~is_real[indices]
    if soft.mean() > _MOST_SOFT_SHARE:
        raise TrackdepthError(f"{path} is a picture and not a mask. Give each object one flat colour or grey level.")
    if not soft.any():
        return pixels
    widest_edge_px = 2 * float(_distance_to(~soft).max()) + 1
    given, best, least = pixels[soft].astype(np.float32), pixels[soft], np.full(np.count_nonzero(soft), np.inf)
    for value in values[is_real][np.argsort(-counts[is_real])][: _MAX_PALETTE_ID + 1]:
        where = packed == value
        color, away = pixels.reshape(where.size, -1)[where.argmax()], _distance_to(where)[soft]
        cost = np.abs(given - color).sum(axis=1) + 1000 * (away > widest_edge_px) + away / 1000  # distance breaks ties
        best[cost < least], least = color, np.minimum(cost, least)
    result = pixels.copy()
    result[soft] = best
    return result


def _distance_to(where: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform((~where).view(np.uint8), cv2.DIST_L1, 3)
