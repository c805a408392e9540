"""Skin, a face, hair and clothes for the template body."""

import colorsys
from functools import cache

import numpy as np

from trackdepth.synthetic.mesh import ACCENT, COLOR, GLOSS, UV, Material, random_color, random_material, shade
from trackdepth.synthetic.patterns import CLOTHS
from trackdepth.synthetic.template import load_template

METERS_PER_UV = 1.7
PALEST_SKIN, DARKEST_SKIN = np.array([0.93, 0.76, 0.66]), np.array([0.38, 0.25, 0.18])
# Heights on the template's first build, which is the one that all regions are measured on.
SHOE_TOP_M, KNEE_M, WAIST_M = 0.09, 0.52, 0.97
SLEEVE_LENGTHS_M = (0.15, 0.3, 0.47)


def dress(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """For each vertex of the template, its look (as in `Mesh.looks`) and how far it stands off the skin in metres."""
    template, face = load_template(), _face_regions()
    x, y, z = template.vertices[0].T
    joints = dict(zip(template.names, template.joints[0], strict=True))
    on_arm = template.moved_by("shoulder", "elbow", "forearm", "wrist", "thumb", "_mcp", "_pip", "_dip") > 0.5
    down_arm_m = np.linalg.norm(np.stack([np.abs(x), y, z], axis=1) - joints["left_shoulder"], axis=1)
    below_collar = y < joints["neck"][1] - 0.01 - 0.45 * z + 0.8 * np.maximum(np.abs(x) - 0.055, 0)

    tone = tuple(PALEST_SKIN + (DARKEST_SKIN - PALEST_SKIN) * rng.random() ** 1.5)
    hair = colorsys.hsv_to_rgb(rng.uniform(0.05, 0.1), rng.uniform(0.3, 0.6), 0.08 + 0.5 * rng.random() ** 3)
    trousers = random_material(rng, ("folds", "knit"), 0.6)
    trousers = trousers._replace(color=shade(trousers.color, 0.6), accent=shade(trousers.color, 0.4), gloss=0)
    shirt = random_material(rng, ("folds", *CLOTHS), 0.6)._replace(gloss=0)
    hem_m = SHOE_TOP_M if rng.random() < 0.85 else KNEE_M
    sleeve_m = rng.choice(SLEEVE_LENGTHS_M)
    # Where, of what and how thick. Later layers cover earlier ones.
    layers = [
        (np.ones_like(on_arm), Material(tone, shade(tone, 0.6), "plaster", 0.3, gloss=0.12), 0.0),
        (y <= SHOE_TOP_M, Material(shade(random_color(rng), 0.4), gloss=0.3), 0.008),
        (~on_arm & (y > hem_m) & (y <= WAIST_M), trousers, rng.uniform(0.008, 0.02)),
        (np.where(on_arm, down_arm_m < sleeve_m, below_collar & (y > WAIST_M)), shirt, rng.uniform(0.012, 0.024)),
        (face["hair"] > 0.5, Material(hair, shade(hair, 1.5), "wood", 0.15, gloss=0.15), 0.0),
    ]
    topmost = np.max([index * where for index, (where, _, _) in enumerate(layers)], axis=0)
    looks = np.array([material.to_look() for _, material, _ in layers], np.float32)[topmost]
    looks[:, UV] *= METERS_PER_UV

    iris = colorsys.hsv_to_rgb(rng.choice([0.07, 0.07, 0.58]), 0.55, 0.3)
    lips = np.multiply(tone, (0.85, 0.58, 0.62))
    paints = {"lips": lips, "brows": hair, "lashes": shade(hair, 0.6), "whites": (0.85, 0.82, 0.8), "irises": iris}
    for region, color in paints.items():
        painted = np.flatnonzero(face[region])
        for columns in (COLOR, ACCENT):
            looks[painted, columns] += face[region][painted, None] * (color - looks[painted, columns])
    looks[face["whites"] > 0, GLOSS] = 0.6

    creases = np.sin(template.vertices[0] @ rng.normal(0, (25, 45, 25), (4, 3)).T.astype(np.float32)).mean(axis=1)
    thickness_m = np.array([thickness for _, _, thickness in layers])[topmost] * (1 + 0.5 * creases)
    return looks, thickness_m + np.maximum(2 * face["hair"] - 1, 0) * rng.uniform(0.006, 0.022)


@cache
def _face_regions() -> dict[str, np.ndarray]:
    """How much of each paint every vertex takes, from 0 to 1. Distances are metres."""
    template = load_template()
    x, y, z = template.vertices[0].T
    joints = dict(zip(template.names, template.joints[0], strict=True))
    (_, nose_y, nose_z), (eye_x, eye_y, eye_z) = joints["nose"], joints["left_eye"]
    beside_eye, above_eye = np.abs(x) - eye_x, y - eye_y
    in_front, eyeball = z > eye_z - 0.01, template.moved_by("eye") > 0.5

    def oval(across: np.ndarray, up: np.ndarray, half_width: float, half_height: float) -> np.ndarray:
        return np.clip(3 * (1.15 - np.hypot(across / half_width, up / half_height)), 0, 1) * in_front

    hairline_y = eye_y + np.interp(nose_z - z, (0.05, 0.085, 0.125, 0.15), (0.058, 0.02, 0.015, -0.065))
    return {
        "hair": np.clip(0.5 + (y - hairline_y) / 0.03, 0, 1),
        "lips": oval(x, y - nose_y + 0.031, 0.025, 0.01),
        "brows": oval(beside_eye - 0.003, above_eye - 0.019 + 12 * beside_eye**2, 0.023, 0.0055),
        "lashes": 0.7 * oval(beside_eye, above_eye - 0.001, 0.016, 0.007),
        "whites": eyeball.astype(float),
        "irises": oval(beside_eye, above_eye, 0.007, 0.007) * eyeball,
    }
