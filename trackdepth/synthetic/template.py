"""The body that every synthetic person is made from. See assets/README.md for its origin."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

STATURE_M = 1.7
SIDES = ("left", "right")


@dataclass(frozen=True, eq=False)
class Template:
    """A few builds of one mesh, standing on y = 0 and facing +z, in metres. Their mixtures are bodies too."""

    vertices: np.ndarray  # builds x V x 3
    joints: np.ndarray  # builds x J x 3
    names: list[str]
    parents: np.ndarray  # J; a parent comes before its children
    bones: np.ndarray  # V x 4 joints that move each vertex
    weights: np.ndarray  # V x 4
    # The mesh as drawn has a corner for each side of a texture seam.
    corner_vertices: np.ndarray
    corner_uv: np.ndarray
    triangles: np.ndarray  # of corners

    def pair(self, name: str) -> list[int]:
        """The indices of the left and the right joint."""
        return [self.names.index(f"{side}_{name}") for side in SIDES]

    def moved_by(self, *parts: str) -> np.ndarray:
        """For each vertex, the share of its weight on joints whose names contain one of `parts`."""
        chosen = np.array([any(part in name for part in parts) for name in self.names])
        return (chosen[self.bones] * self.weights).sum(axis=1)


@cache
def load_template() -> Template:
    with (files(__package__) / "assets" / "person.npz").open("rb") as file, np.load(file) as stored:
        weights = stored["weights"].astype(np.float32)
        return Template(
            vertices=(stored["vertices"] / stored["units_per_meter"]).astype(np.float32),
            joints=stored["joints"],
            names=stored["names"].tolist(),
            parents=stored["parents"],
            bones=stored["bones"],
            weights=weights / weights.sum(axis=1, keepdims=True),
            corner_vertices=stored["corner_vertices"].astype(np.int32),
            corner_uv=stored["corner_uv"].astype(np.float32),
            triangles=stored["triangles"].astype(np.int32),
        )
