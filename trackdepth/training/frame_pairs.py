"""Drawing augmented pairs of frames, on the device that holds them. Everything here can be recorded in a CUDA graph.

Frames are stored as "color" (NxHxWx3 uint8), "depth" (NxHxW, as `fill_holes` gives it), and "before" and "after": how
many frames of the same clip lie on each side.
"""

import torch
from torch import Tensor
from torch.nn import functional

from trackdepth.training.task import Tensors

MAX_AGE_FRAMES = 4
MOTION_CELL_PX = 30
MAX_ZOOM = 1.35
MAX_STRETCH = 1.15
MAX_TILT_RAD = 0.2
SHAKEN_SHARE = 0.25  # of pairs, which get a camera motion on top of their own
MAX_SHAKE_PX = 60.0
MAX_SHAKE_RAD = 0.08
MAX_MISREGISTRATION_PX = 4.0
MAX_RELIEF_FACTOR = 1.8  # on log depth: flatter and deeper scenes


def draw_pairs(frames: Tensors, count: int, crop_px: int) -> Tensors:
    """Square crops "depth", "color_then" and "color_now" for the network, and their "label", which is 0 in holes."""
    then, now = _choose_frames(frames, count)
    depths = [frames["depth"][index].float()[:, None] for index in (then, now)]
    colors = [frames["color"][index].permute(0, 3, 1, 2).float() for index in (then, now)]
    points = _crop_points(_busy_points(*depths), crop_px, depths[0].shape[2:])
    views = [points, _shaken(points)]
    misregistration = MAX_MISREGISTRATION_PX * _uniform(points, 1, 1, 2) * _uniform(points, 1, 1, 1)
    depth, label = (_sample(depth, view, "nearest") for depth, view in zip(depths, views, strict=True))
    color_then, color_now = _recolored(
        *(_sample(color, view + misregistration, "bilinear") for color, view in zip(colors, views, strict=True))
    )
    relief = MAX_RELIEF_FACTOR ** _uniform(depth, 1, 1, 1)
    return {
        "depth": depth.sign() * depth.abs() ** relief,
        "color_then": color_then,
        "color_now": color_now,
        "label": label.clamp(min=0) ** relief,
    }


def _uniform(like: Tensor, *shape: int) -> Tensor:
    """Random numbers from -1 to 1, `shape` of them for each example in `like`."""
    return 2 * torch.rand(len(like), *shape, device=like.device) - 1


def _choose_frames(frames: Tensors, count: int) -> tuple[Tensor, Tensor]:
    """Two frames of one clip, in either order, and more often near than far apart."""
    then = torch.randint(len(frames["depth"]), (count,), device=frames["depth"].device)
    before, after = frames["before"][then], frames["after"][then]
    age = 1 + (MAX_AGE_FRAMES * _uniform(then).abs() ** 1.7).long()
    forward = (after > 0) & ((before == 0) | (_uniform(then) > 0))
    return then, then + torch.where(forward, age.minimum(after), -age.minimum(before))


def _busy_points(depth: Tensor, label: Tensor) -> Tensor:
    """An x, y in each frame, most likely where depth changes, since the rest teaches little."""
    change = (label - depth).abs() / (label + depth).clamp(min=1e-3) * ((depth > 0) & (label > 0))
    cells = functional.avg_pool2d(change, MOTION_CELL_PX)
    weights = cells.flatten(1) + 1e-6
    cell = (weights / torch.empty_like(weights).exponential_()).argmax(dim=1)  # multinomial would stop the graph
    return (torch.stack([cell % cells.shape[3], cell // cells.shape[3]], dim=1) + 0.5) * MOTION_CELL_PX


def _crop_points(near: Tensor, crop_px: int, frame_shape: torch.Size) -> Tensor:
    """NxSxSx2 frame pixels of a crop that holds `near`, zoomed, stretched, tilted and perhaps mirrored."""
    steps = torch.arange(crop_px, device=near.device) - (crop_px - 1) / 2
    square = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), dim=-1)
    scale = MAX_ZOOM ** _uniform(near, 1) * MAX_STRETCH ** _uniform(near, 2)
    half = (scale * crop_px / 2).unbind(1)
    wanted = (near + _uniform(near, 2) * crop_px / 3).unbind(1)
    centre = torch.stack([wanted[i].maximum(half[i]).minimum(frame_shape[1 - i] - half[i]) for i in (0, 1)], dim=1)
    mirror = torch.where(_uniform(near, 2) + torch.arange(2, device=near.device) * 0.8 < 0, -1.0, 1.0)  # seldom y
    points = _rotated(square * (scale * mirror)[:, None, None], MAX_TILT_RAD * _uniform(near, 1, 1) ** 3)
    return points + centre[:, None, None]


def _shaken(points: Tensor) -> Tensor:
    """The same crop from a camera that may have turned, more often a little than a lot."""
    strength = _uniform(points, 1, 1).square() * (_uniform(points, 1, 1).abs() < SHAKEN_SHARE)
    centre = points.mean(dim=(1, 2), keepdim=True)
    turned = _rotated(points - centre, MAX_SHAKE_RAD * strength * _uniform(points, 1, 1))
    return turned + centre + MAX_SHAKE_PX * strength[..., None] * _uniform(points, 1, 1, 2)


def _rotated(points: Tensor, angle_rad: Tensor) -> Tensor:
    (x, y), cos, sin = points.unbind(-1), angle_rad.cos(), angle_rad.sin()
    return torch.stack([x * cos - y * sin, x * sin + y * cos], dim=-1)


def _sample(images: Tensor, points: Tensor, mode: str) -> Tensor:
    x, y = points.unbind(-1)
    grid = torch.stack([2 * x / images.shape[3] - 1, 2 * y / images.shape[2] - 1], dim=-1)
    return functional.grid_sample(images, grid, mode, padding_mode="reflection", align_corners=False)


def _recolored(then: Tensor, now: Tensor) -> tuple[Tensor, Tensor]:
    """Both pictures as one other camera in another light would give them, NxHxWx3 uint8."""
    pair = torch.stack([then, now], dim=1) / 255  # Nx2x3xHxW
    order = _uniform(pair, 1, 3, 1, 1).argsort(dim=2)
    pair = pair.gather(2, order.expand_as(pair))
    pair = torch.lerp(pair.mean(dim=2, keepdim=True), pair, 0.75 + 0.55 * _uniform(pair, 1, 1, 1, 1))
    pair = pair.clamp(min=0) ** (1.5 ** _uniform(pair, 1, 1, 1, 1))
    light = 0.45 * _uniform(pair, 1, 1, 1, 1) - 0.1 + 0.1 * _uniform(pair, 1, 3, 1, 1)
    auto_exposure = 0.12 * _uniform(pair, 2, 1, 1, 1) ** 5
    noise = 0.025 * _uniform(pair, 1, 1, 1, 1) ** 4 * torch.randn_like(pair)
    pair = (255 * (pair * (light + auto_exposure).exp() + noise)).round().clamp(0, 255)
    first, second = pair.to(torch.uint8).permute(0, 1, 3, 4, 2).unbind(1)
    return first, second
