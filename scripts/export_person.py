"""Write trackdepth/synthetic/assets/person.npz from the Anny body model.

Anny is heavy and nothing else needs it, so run this in an environment of its own:

    pip install anny==0.6.2 scipy
    python scripts/export_person.py
"""

from pathlib import Path

import anny
import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import ConvexHull

DESTINATION = Path(__file__).parents[1] / "trackdepth" / "synthetic" / "assets" / "person.npz"
BUILDS = [
    {"gender": 0.0, "age": 0.75, "muscle": 0.6, "weight": 0.5},
    {"gender": 1.0, "age": 0.75, "muscle": 0.4, "weight": 0.4},
    {"gender": 0.3, "age": 0.85, "muscle": 0.3, "weight": 1.0},
]
STATURE_M = 1.7
UNITS_PER_METER = 10_000
BONES_PER_VERTEX = 4
FOOT_TOP_M, SHOE_TOP_M = 0.07, 0.085
SMOOTHING_ROUNDS = 6
FINGERS = ("thumb", "index", "middle", "ring", "pinky")

# Our joint, its parent, and the Anny bone that starts there.
Joint = tuple[str, str | None, str | None]


def list_joints() -> list[Joint]:
    """Parents come first. A joint with no Anny bone is the end of a chain, found on the skin."""
    joints: list[Joint] = [
        ("pelvis", None, "root"),
        ("spine", "pelvis", "spine03"),
        ("chest", "spine", "spine02"),
        ("neck", "chest", "neck01"),
        ("head", "neck", "head"),
        ("nose", "head", None),
    ]
    for side, suffix in (("left", "L"), ("right", "R")):
        chains = [
            ("head", {"eye": "eye"}),
            ("pelvis", {"hip": "upperleg01", "knee": "lowerleg01", "ankle": "foot", "foot": None}),
            ("chest", {"shoulder": "upperarm01", "elbow": "lowerarm01", "forearm": "lowerarm02", "wrist": "wrist"}),
        ]
        for number, finger in enumerate(FINGERS, 1):
            knuckles = ("cmc", "mcp", "ip") if finger == "thumb" else ("mcp", "pip", "dip")
            chain = {f"{finger}_{knuckle}": f"finger{number}-{k}" for k, knuckle in enumerate(knuckles, 1)}
            chains.append((f"{side}_wrist", {**chain, f"{finger}_tip": None}))
        for parent, chain in chains:
            for name, bone in chain.items():
                joints.append((f"{side}_{name}", parent, bone and f"{bone}.{suffix}"))
                parent = f"{side}_{name}"
    return joints


def merge_weights(model: anny.Anny, joints: list[Joint]) -> np.ndarray:
    """Vertices x joints. Bones that we do not keep give their weight to the nearest ancestor that we do."""
    kept = {bone: index for index, (_, _, bone) in enumerate(joints)}
    owners = []
    for label, parent in zip(model.bone_labels, model.bone_parents, strict=True):
        owners.append(kept[label] if label in kept else owners[parent])
    bones = np.array(owners)[model.vertex_bone_indices.numpy()]
    weights = np.zeros((len(bones), len(joints)))
    np.add.at(weights, (np.arange(len(bones))[:, None], bones), model.vertex_bone_weights.numpy())
    return weights


def build_body(model: anny.Anny, build: dict, joints: list[Joint], weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """Vertices and joints, standing on y = 0 and facing +z, with the left hand at +x."""
    output = model(phenotype_kwargs=build)
    vertices, heads = (
        output[key][0].numpy()[:, [0, 2, 1]] * (1, 1, -1) for key in ("rest_vertices", "rest_bone_heads")
    )
    names = [name for name, _, _ in joints]
    places: list[np.ndarray] = []
    for name, parent, bone in joints:
        if bone:
            places.append(heads[model.bone_labels.index(bone)])
            continue
        skin = vertices[weights[:, names.index(parent)] > 0.5]
        outward = places[-1] - places[-2] if name.endswith("_tip") else (0, 0, 1)
        places.append(skin[np.argsort(skin @ outward)[-6:]].mean(axis=0))
    origin = (0, vertices[:, 1].min(), places[0][2])
    scale = STATURE_M / np.ptp(vertices[:, 1])
    return (vertices - origin) * scale, (np.array(places) - origin) * scale


def smooth(vertices: np.ndarray, faces: np.ndarray, where: np.ndarray) -> np.ndarray:
    """Take away detail that clothes would hide."""
    links = csr_array((np.ones(faces.size), (faces.ravel(), np.roll(faces, 1, axis=1).ravel())))
    for _ in range(SMOOTHING_ROUNDS):
        vertices = np.where(where[:, None], links @ vertices / links.sum(axis=1)[:, None], vertices)
    return vertices


def shoe_faces(vertices: np.ndarray, side: int) -> np.ndarray:
    """The convex hull of one foot."""
    foot = np.flatnonzero((vertices[:, 1] < SHOE_TOP_M) & (side * vertices[:, 0] > 0))
    hull = ConvexHull(vertices[foot])
    faces = foot[hull.simplices]
    a, b, c = vertices[faces.T]
    faces_outward = np.vecdot(np.cross(b - a, c - a), hull.equations[:, :3]) > 0
    return np.where(faces_outward[:, None], faces, faces[:, ::-1])


def main() -> None:
    model = anny.Anny(skinning_method="lbs")
    joints = list_joints()
    names = [name for name, _, _ in joints]
    weights, faces = merge_weights(model, joints), model.faces.numpy()
    builds, places = zip(*(build_body(model, build, joints, weights) for build in BUILDS), strict=True)
    on_torso = weights[:, [names.index(name) for name in ("pelvis", "spine", "chest")]].sum(axis=1) > 0.9
    vertices = np.array([smooth(build, faces, on_torso) for build in builds])

    # A corner is a vertex and a place on the texture map, so a vertex on a seam has several.
    above_feet = vertices[0, faces, 1].max(axis=1) > FOOT_TOP_M
    body = np.stack([faces, model.face_texture_coordinate_indices.numpy()], axis=-1)[above_feet]
    shoes = np.concatenate([shoe_faces(vertices[0], side) for side in (-1, 1)])
    pairs = np.concatenate([body, np.stack([shoes, np.zeros_like(shoes)], axis=-1)]).reshape(-1, 2)
    corners, triangles = np.unique(pairs, axis=0, return_inverse=True)
    used, corner_vertices = np.unique(corners[:, 0], return_inverse=True)
    bones = np.argsort(-weights[used], axis=1)[:, :BONES_PER_VERTEX]
    np.savez_compressed(
        DESTINATION,
        units_per_meter=UNITS_PER_METER,
        vertices=np.round(vertices[:, used] * UNITS_PER_METER).astype(np.int16),
        joints=np.array(places, np.float32),
        names=names,
        parents=[names.index(parent) if parent else -1 for _, parent, _ in joints],
        bones=bones.astype(np.uint8),
        weights=np.take_along_axis(weights[used], bones, axis=1).astype(np.float16),
        corner_vertices=corner_vertices.astype(np.uint16),
        corner_uv=model.texture_coordinates.numpy()[corners[:, 1]].astype(np.float16),
        triangles=triangles.reshape(-1, 3).astype(np.uint16),
    )


if __name__ == "__main__":
    main()
