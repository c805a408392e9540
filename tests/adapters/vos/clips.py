"""Textured discs that move over a textured wall, with their true masks."""

from functools import cache

import cv2
import numpy as np
from PIL import Image
from trackdepth_vos.masks import overlap

SIZE = (192, 128)


@cache
def texture(seed, size):
    random = np.random.default_rng(seed)
    coarse, fine = (cv2.resize(random.normal(0, 25, (size[1] // n + 1, size[0] // n + 1, 3)), size) for n in (16, 3))
    return np.clip(random.uniform(50, 200, 3) + coarse + fine, 0, 255).astype(np.uint8)


def frame(discs, size=SIZE, wall=0, radius=16):
    """`discs` gives the centre of each by its id; later ones are in front."""
    rgb, mask = texture(wall, size).copy(), np.zeros(size[::-1], np.int32)
    y, x = np.ogrid[: size[1], : size[0]]
    for object_id, (left, top) in discs.items():
        inside = (x - left) ** 2 + (y - top) ** 2 <= radius**2
        rgb[inside] = np.roll(texture(100 + object_id, size), (top, left), (0, 1))[inside]
        mask[inside] = object_id
    return rgb, mask


def moving(count, object_id=1, **options):
    return [frame({object_id: (30 + 4 * index, 50 + index)}, **options) for index in range(count)]


def j(mask, truth, object_id=1):
    return overlap(mask == object_id, truth == object_id)


def ids_in(mask):
    return set(np.unique(mask).tolist()) - {0}


def write_davis(root, clips, level=""):
    for name, frames in clips.items():
        for kind, folder in enumerate(("JPEGImages", "Annotations")):
            (root / folder / level / name).mkdir(parents=True)
            for index, pair in enumerate(frames):
                image = Image.fromarray(pair[kind].astype(np.uint8))
                if kind:
                    image.putpalette(bytes(range(256)) * 3)
                image.save(root / folder / level / name / f"{index:05d}.{'png' if kind else 'jpg'}", quality=95)
    return root
