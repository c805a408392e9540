"""Import a BVH in Blender, and render a figure on its bones at six instants, from left to right.

blender --background --python scripts/render_bvh.py -- take.bvh picture.jpg
"""

import builtins
import math
import random
import sys

import bpy
from mathutils import Vector

INSTANTS, SPACING_M = 6, 1.25
RADII_M = {"Spine": 0.095, "Chest": 0.112, "UpperLeg": 0.068, "LowerLeg": 0.05}
RADII_M |= {"Neck": 0.04, "Shoulder": 0.05, "UpperArm": 0.042, "LowerArm": 0.034, "Hand": 0.011, "Foot": 0.035}
FINGER_M, HEAD_M = 0.009, 0.1
rng = random.Random(0)  # Surfaces that coincide render black, so no two radii are quite alike.


def import_bvh(path):
    plain_open = builtins.open  # Blender 3.4's importer asks for the mode "rU", which Python 3.11 no longer has.
    builtins.open = lambda file, mode="r", *more, **options: plain_open(file, mode.replace("U", ""), *more, **options)
    bpy.ops.import_anim.bvh(filepath=path, update_scene_fps=True, update_scene_duration=True)
    builtins.open = plain_open
    return bpy.context.object


def material(color):
    made = bpy.data.materials.new("paint")
    made.diffuse_color = (*color, 1)
    return made


def add_limb(start, end, radius_m, paint):
    curve = bpy.data.curves.new("limb", "CURVE")
    curve.dimensions, curve.bevel_depth = "3D", radius_m
    line = curve.splines.new("POLY")
    line.points.add(1)
    line.points[0].co, line.points[1].co = start.to_4d(), end.to_4d()
    curve.materials.append(paint)
    bpy.context.collection.objects.link(bpy.data.objects.new("limb", curve))
    for point in (start, end):
        add_ball(point, radius_m, paint)


def add_ball(centre, radius_m, paint):
    ball = bpy.data.objects.new("ball", SPHERE)
    ball.location, ball.scale = centre, (radius_m,) * 3
    ball.material_slots[0].link = "OBJECT"
    ball.material_slots[0].material = paint
    bpy.context.collection.objects.link(ball)


def radius_of(bone):
    return RADII_M.get(bone.name.removeprefix("Left").removeprefix("Right"), FINGER_M)


def add_figure(armature, x):
    hips = armature.matrix_world @ armature.pose.bones["Hips"].head
    shift = Vector((x - hips.x, -hips.y, 0))
    for bone in armature.pose.bones:
        name, head = bone.name.removeprefix("Left").removeprefix("Right"), armature.matrix_world @ bone.head + shift
        paint = LEFT if bone.name.startswith("Left") and name != "Shoulder" else BODY
        if name == "Head":
            add_ball(head + Vector((0, 0, 0.02)), HEAD_M, paint)
        elif name == "Eye":
            add_ball(head, 0.025, DARK)
        elif name not in ("Jaw", "Toes"):
            for end, next_bone in [(child.head, child) for child in bone.children] or [(bone.tail, bone)]:
                # A bone that forks, such as the chest, is only as thick as each bone that it leads to.
                radius_m = radius_of(bone if len(bone.children) == 1 or name == "Hand" else next_bone)
                add_limb(head, armature.matrix_world @ end + shift, radius_m * (1 + rng.random() / 10), paint)


bvh_path, picture_path = sys.argv[sys.argv.index("--") + 1 :]
bpy.ops.wm.read_homefile(use_empty=True)
scene, armature = bpy.context.scene, import_bvh(bvh_path)
BODY, LEFT, DARK, FLOOR = map(material, [(0.1, 0.35, 0.8), (0.95, 0.4, 0.08), (0.01, 0.01, 0.02), (0.6, 0.6, 0.6)])
bpy.ops.mesh.primitive_uv_sphere_add(location=(0, 0, -9))
bpy.ops.object.shade_smooth()
SPHERE = bpy.context.object.data
SPHERE.materials.append(BODY)
frames = round(armature.animation_data.action.frame_range[1])
for instant in range(INSTANTS):
    scene.frame_set(round(frames * (instant + 1) / INSTANTS))
    add_figure(armature, SPACING_M * (instant - (INSTANTS - 1) / 2))

bpy.ops.mesh.primitive_plane_add(size=200)
bpy.context.object.data.materials.append(FLOOR)
bpy.ops.object.light_add(type="SUN", rotation=(0.7, 0.4, 0))
bpy.context.object.data.energy = 2.5
bpy.ops.object.camera_add(location=(0, -16, 3.25), rotation=(math.radians(82), 0, 0))
scene.camera, scene.world = bpy.context.object, bpy.data.worlds.new("sky")
scene.camera.data.lens, scene.world.color = 74, (0.55, 0.55, 0.55)
scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, False
scene.render.resolution_x, scene.render.resolution_y, scene.render.image_settings.file_format = 1200, 360, "JPEG"
scene.view_settings.view_transform, scene.render.filepath = "Standard", picture_path
bpy.ops.render.render(write_still=True)
fps = scene.render.fps / scene.render.fps_base
print(f"Rendered {len(armature.pose.bones)} bones, from {frames} frames at {fps:g} fps.")
