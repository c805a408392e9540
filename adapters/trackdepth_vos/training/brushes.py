"""Drawing a puppet's parts, with soft edges and motion blur."""

import cv2
import numpy as np

from trackdepth.kernels import float32, kernel
from trackdepth_vos.training.puppets import Part, pose

_SUBPIXEL_BITS = 4


def draw_part(
    rgb: np.ndarray, ids: np.ndarray, part: Part, here: np.ndarray, there: np.ndarray, time: float, label: int
) -> None:
    """`there` is the part's pose when the shutter closes."""
    outlines = [mapped(outline, here) for outline in part.outlines(time)]
    smear = ((there - here) @ (*part.outline[len(part.outline) // 8], 1))[:2]
    reach = np.abs(smear) / 2 + 4
    left, top = np.maximum(outlines[0].min(axis=0) - reach, 0).astype(int)
    right, bottom = np.minimum(outlines[0].max(axis=0) + reach, ids.shape[::-1]).astype(int)
    if right <= left or bottom <= top:
        return
    box = left, top, right, bottom
    cover = marked = _filled(outlines, box)
    if label and part.slip is not None:
        marked = _filled([outlines[0] + part.slip @ here[:2, :2].T, *outlines[1:]], box)
    ids[top:bottom, left:right][marked > 127] = 0 if part.slip is None else label
    to_skin = part.skin_pose @ pose((0, part.slide(time))) @ np.linalg.inv(here) @ pose((left, top))
    skin = smeared(sampled(part.skin, to_skin, cover.shape[::-1]), smear)
    _blend(rgb, skin, smeared(cover, smear), left, top)


def _filled(outlines: list[np.ndarray], box: tuple[int, int, int, int]) -> np.ndarray:
    left, top, right, bottom = box
    corners = [((outline - (left, top)) * 2**_SUBPIXEL_BITS).astype(np.int32) for outline in outlines]
    cover = np.zeros((bottom - top, right - left), np.uint8)
    return cv2.fillPoly(cover, corners, (255,), cv2.LINE_AA, _SUBPIXEL_BITS)


@kernel
def _blend(rgb: np.ndarray, skin: np.ndarray, cover: np.ndarray, left: int, top: int) -> None:
    for y in range(cover.shape[0]):
        for x in range(cover.shape[1]):
            if cover[y, x]:
                share = float32(cover[y, x]) * float32(1 / 255)
                for channel in range(3):
                    under = float32(rgb[top + y, left + x, channel])
                    rgb[top + y, left + x, channel] = np.int32(under + share * (float32(skin[y, x, channel]) - under))


def mapped(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return points @ matrix[:2, :2].T + matrix[:2, 2]


def sampled(image: np.ndarray, matrix: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, matrix[:2], size, flags=flags, borderMode=cv2.BORDER_REFLECT)


def smeared(image: np.ndarray, motion: np.ndarray) -> np.ndarray:
    width, height = (2 * round(abs(length) / 2) + 1 for length in motion)
    return cv2.blur(image, (width, height)) if width * height > 1 else image
