"""The avatar against synthetic truth: its joints, the floor, and the time to pose and send it.

Datagrams go to a loopback socket that this script opens and never reads.
"""

import socket
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from trackdepth_games import BvhWriter, VmcSender, VrchatSender

import trackdepth as td
from trackdepth.body.humanoid import BONES
from trackdepth.synthetic import SyntheticSource
from trackdepth.synthetic.setups import REFERENCE_CAMERA_HEIGHT_M

SEEDS, SECONDS, FPS = range(5), 10, 240
CAMERAS = [(0, 0, 0.0), (10, 0, 0.3), (20, 5, 0.7), (35, -10, 1.2), (-5, 10, -0.5)]  # pitch, roll, metres higher


def true_bodies(seed: int) -> list[td.Body]:
    source, bodies = SyntheticSource(seed), []
    for timestamp in np.arange(SECONDS * FPS) / FPS:
        names, positions = zip(*source.people_at(timestamp)[0].items(), strict=True)
        count = len(names)
        bodies.append(
            td.Body(1, timestamp, names, positions, np.zeros((count, 3)), np.ones(count), ["measured"] * count)
        )
    return bodies


def print_joints(takes: list[list[td.Body]]) -> None:
    joints = [bone.point.replace("palm", "middle_mcp") for bone in BONES]
    rows = [row for row, joint in enumerate(joints) if joint in takes[0][0].names]
    true_rows, errors, steps = [takes[0][0].index(joints[row]) for row in rows], [], []
    for bodies in takes:
        avatar = td.Avatar(floor=td.Floor.level(REFERENCE_CAMERA_HEIGHT_M))
        poses, transform = [avatar.update(body) for body in bodies], avatar.camera_to_play_space
        true = np.array([body.positions[true_rows] for body in bodies]) @ transform[:3, :3].T + transform[:3, 3]
        errors.append(1000 * np.linalg.norm(np.array([pose.positions[rows] for pose in poses]) - true, axis=-1))
        xyzw = np.array([pose.rotations_xyzw for pose in poses])
        steps.append(np.degrees(2 * np.arccos((xyzw[1:] * xyzw[:-1]).sum(axis=-1).min())))
    print(f"Forward kinematics, {len(rows)} joints: mean {np.mean(errors):.1f} mm, worst {np.max(errors):.1f} mm")
    print(f"Largest turn of any bone between two frames: {max(steps):.1f} degrees")


def print_floor() -> None:
    errors = []
    for seed in SEEDS:
        camera = SyntheticSource(seed).rig.color
        for pitch, roll, lift_m in CAMERAS:
            tilt, to_level = Rotation.from_euler("xz", [pitch, roll], degrees=True), np.eye(4)
            to_level[:3, :3], to_level[1, 3] = tilt.inv().as_matrix(), -lift_m
            depth = SyntheticSource(seed, rig=td.Rig(camera, camera, to_level)).measure_at(0).depth
            floor = td.find_floor(td.DepthFrame.from_rgbd(np.zeros((*depth.shape, 3), np.uint8), depth, 0, camera))
            off_m = floor.camera_height_m - REFERENCE_CAMERA_HEIGHT_M - lift_m
            errors.append((1000 * abs(off_m), np.degrees(np.arccos(floor.up @ tilt.apply([0, -1, 0])))))
    (mean_mm, mean_degrees), (worst_mm, worst_degrees) = np.mean(errors, axis=0), np.max(errors, axis=0)
    print(f"Floor, {len(errors)} views: mean {mean_mm:.1f} mm and {mean_degrees:.2f} degrees", end="")
    print(f", worst {worst_mm:.1f} mm and {worst_degrees:.2f} degrees")


def print_time(name: str, job, items: list) -> None:
    spent_us = []
    for item in items:
        started = time.perf_counter()
        job(item)
        spent_us.append(1e6 * (time.perf_counter() - started))
    print(f"| {name} | {np.mean(spent_us):.0f} | {np.percentile(spent_us, 99):.0f} |")


def print_times(bodies: list[td.Body]) -> None:
    poses = [*map(td.Avatar().update, bodies)]
    print("| Step | Mean, µs | p99, µs |\n|---|---|---|")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver, tempfile.TemporaryDirectory() as folder:
        receiver.bind(("127.0.0.1", 0))
        address, avatar = f"127.0.0.1:{receiver.getsockname()[1]}", td.Avatar()
        with VmcSender(address) as vmc, VrchatSender(address) as vrchat, BvhWriter(Path(folder) / "take.bvh") as bvh:
            print_time("Pose the avatar", td.Avatar().update, bodies)
            print_time("Send VMC", vmc.send, poses)
            print_time("Send VRChat", vrchat.send, poses)
            print_time("Write BVH", bvh.write, poses)
            receiver.close()
            print_time("Pose and send VMC, with the receiver gone", lambda body: vmc.send(avatar.update(body)), bodies)


if __name__ == "__main__":
    takes = [true_bodies(seed) for seed in SEEDS]
    print_joints(takes)
    print_floor()
    print_times(takes[0])
