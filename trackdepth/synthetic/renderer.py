"""Draws scenes with OpenGL. It keeps only caches, so all sources share it and none has anything to release."""

from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple, cast

import moderngl
import numpy as np

from trackdepth.geometry.camera import Camera
from trackdepth.synthetic.graphics import on_graphics_thread, shared_context
from trackdepth.synthetic.patterns import PATTERNS, SIDE_PX, draw_patterns
from trackdepth.synthetic.scene import Scene, look_along

NEAR_M, FAR_M = 0.05, 30.0
SHADOW_SIDE_PX = 1024
SHADOW_HALF_DEPTH_M = 12.0
SCENES_KEPT, TARGETS_KEPT = 4, 6
PATTERN_UNIT, SHADOW_UNIT, SAMPLES_UNIT = range(3)


class Geometry(NamedTuple):
    """What lies under the centre of each pixel. Each is HxW float32."""

    depth: np.ndarray
    object_ids: np.ndarray
    echo: np.ndarray  # from 0 to 1: how well the surface returns a depth sensor's light


@on_graphics_thread
def render_geometry(scene: Scene, time: float, camera: Camera, color_to_camera: np.ndarray) -> Geometry:
    return Geometry(*_render_instant("geometry", scene, time, camera, color_to_camera)[:3].copy())


@on_graphics_thread
def render_infrared(scene: Scene, time: float, camera: Camera, color_to_camera: np.ndarray) -> np.ndarray:
    """HxW float32: the scene lit from the camera alone, where 1 is a white wall that faces it at 1 m."""
    return _render_instant("infrared", scene, time, camera, color_to_camera)[0].copy()


@on_graphics_thread
def render_color(scene: Scene, shutter: np.ndarray, camera: Camera, samples: int, gain: float) -> np.ndarray:
    """HxWx4 uint8: the mean of images spread over the exposure and over each pixel, which blurs and antialiases."""
    arrays = _pose_scene(scene, shutter)
    _cast_shadows(scene, arrays["shadow"])
    light, room, program = scene.light, scene.room, arrays["color"].program
    samples = min(samples, shared_context().info["GL_MAX_TEXTURE_SIZE"] // camera.height)
    _set(program, toward_lamp=light.toward_lamp, lamp=light.lamp, ambient=light.ambient)
    _set(program, room_low=(-room.half_width, 0, room.back), room_high=(room.half_width, room.height, room.front))
    fractions = (np.arange(samples) + 0.5) / samples
    views = scene.viewpoint(shutter[0] + fractions * (shutter[1] - shutter[0]))
    _set(program, eye=np.linalg.inv(views[0])[:3, 3])

    stack = _target((camera.width, camera.height * samples), "f2")
    stack.use()
    stack.clear()
    for index, offset_px in enumerate(_spread_over_pixel(samples)):
        stack.viewport = (0, index * camera.height, *camera.size)
        _draw(arrays["color"], views[index], _camera_to_clip(camera, offset_px), fractions[index])

    image, developer = _target(camera.size, "f1"), _developer()
    image.use()
    cast(moderngl.Texture, stack.color_attachments[0]).use(SAMPLES_UNIT)
    _set(developer.program, samples=SAMPLES_UNIT, count=samples, height=camera.height, gain=gain)
    shared_context().enable_only(moderngl.NOTHING)
    developer.render(vertices=3)
    return _read(image, "f1")


@on_graphics_thread
def start_renderer() -> str:
    """The name of the OpenGL device. Where there is none, a TrackdepthError says what to install."""
    return shared_context().info["GL_RENDERER"]


def _render_instant(program: str, scene: Scene, time: float, camera: Camera, color_to_camera: np.ndarray) -> np.ndarray:
    shutter = np.array([time, time])
    arrays = _pose_scene(scene, shutter)
    target = _target(camera.size, "f4")
    target.use()
    target.clear()
    _draw(arrays[program], color_to_camera @ scene.viewpoint(shutter)[0], _camera_to_clip(camera), 0)
    return np.moveaxis(_read(target, "f4"), 2, 0)


def _cast_shadows(scene: Scene, array: moderngl.VertexArray) -> None:
    half_side_m = 1.5 * scene.viewpoint.distance_m + 0.5
    view = look_along(scene.viewpoint.target, -scene.light.toward_lamp)
    to_clip = np.diag([1 / half_side_m, 1 / half_side_m, 1 / SHADOW_HALF_DEPTH_M, 1])
    _shadow_map().use()
    _shadow_map().clear()
    _draw(array, view, to_clip, 0.5, scene.shadow_triangles)
    _set(_programs()["color"], room_to_shadow=to_clip @ view)


def _draw(
    array: moderngl.VertexArray, view: np.ndarray, to_clip: np.ndarray, shutter: float, triangles: int = 0
) -> None:
    shared_context().enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
    _set(array.program, room_to_camera=view, camera_to_clip=to_clip, shutter=shutter)
    array.render(vertices=3 * triangles or -1)


def _camera_to_clip(camera: Camera, offset_px: tuple[float, float] = (0, 0)) -> np.ndarray:
    """OpenGL's first row is the image's top one, so nothing is flipped when it is read."""
    cx, cy, span_m = camera.cx + 0.5 + offset_px[0], camera.cy + 0.5 + offset_px[1], FAR_M - NEAR_M
    return np.array(
        [
            [2 * camera.fx / camera.width, 0, 2 * cx / camera.width - 1, 0],
            [0, 2 * camera.fy / camera.height, 2 * cy / camera.height - 1, 0],
            [0, 0, (FAR_M + NEAR_M) / span_m, -2 * FAR_M * NEAR_M / span_m],
            [0, 0, 1, 0],
        ]
    )


def _spread_over_pixel(count: int) -> list[tuple[float, float]]:
    """Offsets that average to zero, one in each row and each column of a count x count grid."""
    steps = ((np.arange(count) + 0.5) / count - 0.5).tolist()
    return list(zip(steps, steps[1::2] + steps[::2], strict=True))


def _set(program: Any, **uniforms: Any) -> None:
    for name, value in uniforms.items():
        program[name].value = tuple(np.ravel(value, order="F")) if np.ndim(value) else value


def _read(target: moderngl.Framebuffer, dtype: str) -> np.ndarray:
    pixels = np.empty((target.height, target.width, 4), np.uint8 if dtype == "f1" else np.float32)
    target.read_into(pixels, components=4, dtype=dtype)
    return pixels


def _pose_scene(scene: Scene, shutter: np.ndarray) -> dict[str, moderngl.VertexArray]:
    vertices, arrays = _upload(scene)
    shared_context().gc()
    offset = 0
    for moved in scene.moving_vertices(shutter):
        vertices.write(moved, offset)
        offset += moved.nbytes
    return arrays


@lru_cache(SCENES_KEPT)
def _upload(scene: Scene) -> tuple[moderngl.Buffer, dict[str, moderngl.VertexArray]]:
    context, mesh = shared_context(), scene.mesh
    vertices = context.buffer(np.hstack([mesh.positions, mesh.positions, mesh.normals]), dynamic=True)
    layout = [
        (vertices, "3f 3f 3f", "opened", "closed", "normal"),
        (context.buffer(mesh.looks), "4f 4f 4f", "uv_pattern_id", "color_gloss", "accent_glow"),
    ]
    triangles = context.buffer(mesh.triangles)
    return vertices, {
        name: context.vertex_array(program, layout, triangles, skip_errors=True)
        for name, program in _programs().items()
    }


@lru_cache(TARGETS_KEPT)
def _target(size: tuple[int, int], dtype: str) -> moderngl.Framebuffer:
    context = shared_context()
    return context.framebuffer(context.texture(size, 4, dtype=dtype), context.depth_renderbuffer(size))


@cache
def _shadow_map() -> moderngl.Framebuffer:
    texture = shared_context().depth_texture((SHADOW_SIDE_PX, SHADOW_SIDE_PX))
    texture.use(SHADOW_UNIT)
    return shared_context().framebuffer(depth_attachment=texture)


@cache
def _pattern_texture() -> moderngl.TextureArray:
    texture = shared_context().texture_array((SIDE_PX, SIDE_PX, len(PATTERNS)), 4, draw_patterns())
    texture.build_mipmaps()
    return texture


@cache
def _programs() -> dict[str, moderngl.Program]:
    shared_context().front_face = "cw"  # since the image is drawn upside down
    programs = {name: _compile("surface.vert", f"{name}.frag") for name in ("color", "geometry", "infrared", "shadow")}
    _pattern_texture().use(PATTERN_UNIT)
    _set(programs["color"], patterns=PATTERN_UNIT, shadows=SHADOW_UNIT)
    _set(programs["infrared"], patterns=PATTERN_UNIT)
    return programs


@cache
def _developer() -> moderngl.VertexArray:
    return shared_context().vertex_array(_compile("develop.vert", "develop.frag"), [])


def _compile(*names: str) -> moderngl.Program:
    vertex, fragment = ((files(__package__) / "shaders" / name).read_text(encoding="utf-8") for name in names)
    return shared_context().program(vertex_shader=vertex, fragment_shader=fragment)
