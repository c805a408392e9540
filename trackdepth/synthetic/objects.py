"""Rigid things that move: thrown, pushed about, or carried."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from trackdepth.synthetic.curves import Y_AXIS, Wobble, rotvec_to_matrix
from trackdepth.synthetic.furniture import trinket
from trackdepth.synthetic.mesh import Mesh
from trackdepth.synthetic.person import Person
from trackdepth.synthetic.props import Group, Prop, groups_to_mesh

GRAVITY_M_PER_S2 = 9.81

# T instants -> T x 3 x 3 rotations and T x 3 positions.
Path = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True, eq=False)
class MovingObject:
    mesh: Mesh
    path: Path

    def vertices_at(self, shutter: np.ndarray) -> np.ndarray:
        rotations, positions = self.path(shutter)
        opened, closed = self.mesh.positions @ rotations.mT + positions[:, None]
        return np.stack([opened, closed, self.mesh.normals @ rotations[0].T], axis=1, dtype=np.float32)


def thrown(rng: np.random.Generator, start: np.ndarray, end: np.ndarray, size_m: float, tempo: float) -> MovingObject:
    """Tossed to and fro between two points, spinning."""
    flight_s, phase, spin = rng.uniform(0.35, 0.8), rng.uniform(0, 2), rng.normal(0, 4, 3)

    def path(times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        own_times = tempo * times[:, None]
        progress = np.abs((own_times / flight_s + phase) % 2 - 1)
        rise_m = GRAVITY_M_PER_S2 * flight_s**2 / 2 * progress * (1 - progress)
        return rotvec_to_matrix(own_times * spin), start + (end - start) * progress + rise_m * Y_AXIS

    return MovingObject(_lump(rng, size_m), path)


def pushed(rng: np.random.Generator, props: Sequence[Prop], place: np.ndarray, peak_m_per_s: float) -> MovingObject:
    """Slid and swivelled on a level surface."""
    slide, swivel = Wobble.random(rng, peak_m_per_s, 0.3), Wobble.random(rng, 4 * peak_m_per_s, 2.0)
    return MovingObject(
        groups_to_mesh([Group(props, yaw=rng.uniform(0, 2 * np.pi))]),
        lambda times: (rotvec_to_matrix(swivel(times) * Y_AXIS), place + slide(times) * (1, 0, 1)),
    )


def carried(rng: np.random.Generator, person: Person, size_m: float) -> MovingObject:
    """Held in one hand."""
    joint = str(rng.choice(["left_middle_pip", "right_middle_pip"]))
    return MovingObject(_lump(rng, size_m), lambda times: person.joint_path(joint, times))


def _lump(rng: np.random.Generator, size_m: float) -> Mesh:
    """One to three shapes run together round the origin."""
    feet = rng.normal((0, -0.4, 0), 0.15, (rng.integers(1, 4), 3)) * size_m
    return groups_to_mesh([Group([trinket(rng, tuple(foot), size_m) for foot in feet])])
