import numpy as np
import pytest

from trackdepth.synthetic.choreography import Style
from trackdepth.synthetic.gestures import exercise, handle_things, stand_about
from trackdepth.synthetic.objects import carried, thrown
from trackdepth.synthetic.person import Person, blend_skin
from trackdepth.synthetic.template import load_template


def test_blend_skin_matches_numpy():
    rng = np.random.default_rng(0)
    positions, normals = rng.standard_normal((2, 50, 3), np.float32)
    bones, transforms = rng.integers(6, size=(50, 4), dtype=np.uint8), rng.standard_normal((2, 6, 3, 4), np.float32)
    weights = np.maximum(rng.standard_normal((50, 4), np.float32), 0)
    blended = np.einsum("vk,tvkij->tvij", weights, transforms[:, bones])
    opened, closed = np.einsum("tvij,vj->tvi", blended[..., :3], positions) + blended[..., 3]
    expected = np.stack([opened, closed, np.einsum("vij,vj->vi", blended[0, ..., :3], normals)], axis=1)
    np.testing.assert_allclose(blend_skin(positions, normals, bones, weights, transforms), expected, atol=1e-5)


@pytest.mark.parametrize("repertoire", [exercise, handle_things, stand_about])
def test_a_person_never_jumps_stretches_or_sinks(repertoire):
    template, step_s = load_template(), 0.005
    person = Person(Style(repertoire, heading=2.0), np.random.default_rng(1))
    joints = person.joints_at(1e5 + np.arange(0, 12, step_s))
    bone_lengths = np.linalg.norm(joints - joints[:, template.parents], axis=-1)[:, 1:]
    assert np.ptp(bone_lengths, axis=0).max() < 1e-5
    assert np.linalg.norm(np.diff(joints, axis=0), axis=-1).max() / step_s < 15
    lower_ankle_m = joints[:, template.pair("ankle"), 1].min(axis=1)
    assert lower_ankle_m.min() > 0.05 and np.median(lower_ankle_m) < 0.09


def test_a_thrown_object_falls_with_gravity():
    times = np.arange(0, 3, 0.002)
    _, positions = thrown(np.random.default_rng(0), np.zeros(3), np.ones(3), 0.1, tempo=1).path(times)
    accelerations = np.diff(positions, 2, axis=0) / 0.002**2
    np.testing.assert_allclose(np.median(accelerations, axis=0), (0, -9.81, 0), atol=1e-3)


def test_a_carried_object_stays_in_the_hand():
    rng = np.random.default_rng(0)
    person, times = Person(Style(), rng), np.arange(5.0)
    _, positions = carried(rng, person, 0.1).path(times)
    wrists = person.joints_at(times)[:, load_template().pair("wrist")]
    assert np.linalg.norm(wrists - positions[:, None], axis=-1).min(axis=1).max() < 0.16
