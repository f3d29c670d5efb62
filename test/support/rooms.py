"""Scenes with known layouts, and random furnished ones. Boxes are upright: x right, y forward, z up."""

from dataclasses import replace
from random import Random

import numpy as np

from scene_describer.core.boxes import Boxes
from scene_describer.core.scene import Room, Scene, SceneObject, Visibility, Wall
from scene_describer.geometry.upright import to_cuboid, upright_rotation

UP = (0.0, -1.0, 0.0)
CAMERA_HEIGHT = 1.4

_FURNITURE = {
    "bed": (1.6, 2.0, 0.9),
    "sofa": (2.0, 0.9, 0.8),
    "table": (1.4, 0.9, 0.75),
    "desk": (1.2, 0.6, 0.75),
    "cabinet": (0.8, 0.5, 0.9),
    "bookshelf": (0.9, 0.3, 1.9),
    "chair": (0.5, 0.5, 0.9),
    "ottoman": (0.6, 0.6, 0.4),
    "person": (0.5, 0.3, 1.7),
    "exercise equipment": (0.7, 1.2, 1.2),
}
_PROPS = ("lamp", "pillow", "books", "clothes", "paper", "box", "umbrella", "fire extinguisher", "scissors")
_HUNG = ("picture", "window", "blinds", "mirror", "curtain")
_ATTRIBUTES = ("white", "orange", "black", "wooden", "bright", "large", "small", "tall")


def thing(id, name, x, y, size, bottom=0.0, yaw=0.0, **fields):
    """An object whose underside is `bottom` above the floor."""
    box = Boxes.from_array([x, y, bottom + size[2] / 2 - CAMERA_HEIGHT, *size, yaw])
    scale = 520 / max(y, 0.5)
    box2d = (0, 0, min(640, int(size[0] * scale)), min(480, int(size[2] * scale)))
    return replace(SceneObject(id, name, name, 0.9, 0.5, to_cuboid(box, _ROTATION), box2d), **fields)


_ROTATION = upright_rotation(UP)


def scene_of(*objects, room="bedroom", room_confidence=0.9, **fields):
    return Scene(
        "test", Room(room, room_confidence), UP, tuple(objects), camera_height=CAMERA_HEIGHT, **fields
    )


def bedroom():
    return scene_of(
        thing(1, "bed", 0.0, 3.0, (1.6, 2.0, 0.9), attributes=("white", "large"), saliency=0.9),
        thing(2, "pillow", -0.4, 3.6, (0.5, 0.3, 0.25), bottom=0.55),
        thing(3, "pillow", 0.4, 3.6, (0.5, 0.3, 0.25), bottom=0.55),
        thing(4, "nightstand", -1.2, 3.7, (0.5, 0.5, 0.6), label="night stand", attributes=("wooden",)),
        thing(5, "lamp", -1.2, 3.7, (0.3, 0.3, 0.5), bottom=0.6),
        thing(6, "picture", 0.0, 4.05, (0.8, 0.05, 0.5), bottom=1.3),
        walls=(Wall((0.0, 0.0, -1.0), 4.1), Wall((1.0, 0.0, 0.0), 1.5)),
    )


def dining_room():
    seats = [(-0.95, 3.0), (0.95, 3.0), (0.0, 2.3), (0.0, 3.7)]
    chairs = [thing(10 + index, "chair", x, y, (0.45, 0.45, 0.9)) for index, (x, y) in enumerate(seats)]
    return scene_of(thing(1, "table", 0.0, 3.0, (1.4, 0.9, 0.75)), *chairs, room="dining room")


def random_scene(seed, furniture=None):
    """Furniture with things on, above and around it; some doubtful, and some only remembered."""
    random = Random(seed)
    objects = []

    def add(name, x, y, size, bottom=0.0):
        fields = {
            "confidence": random.choice([random.random(), 0.8, 0.9, 0.99]),
            "saliency": random.random(),
            "attributes": tuple(random.sample(_ATTRIBUTES, random.randrange(3))),
            "visibility": Visibility.VISIBLE if random.random() < 0.9 else Visibility.HIDDEN,
        }
        objects.append(thing(len(objects), name, x, y, size, bottom, random.gauss(0, 0.3), **fields))

    for _ in range(random.randrange(7) if furniture is None else furniture):
        name, size = random.choice(list(_FURNITURE.items()))
        y = random.uniform(1.5, 6)
        x = random.uniform(-0.55, 0.55) * y
        add(name, x, y, size)
        for _ in range(random.randrange(4)):
            across = x + random.uniform(-0.5, 0.5) * size[0]
            add(random.choice(_PROPS), across, y, (0.25, 0.2, 0.3), random.choice([size[2], size[2], 0.0]))
        if random.random() < 0.4:
            add(
                random.choice(_HUNG), x, y + size[1] / 2, (random.uniform(0.3, 1.5), 0.05, 0.7), size[2] + 0.4
            )
        if name == "table":
            for angle in np.linspace(0, 2 * np.pi, random.randrange(7), endpoint=False):
                add("chair", x + 0.9 * np.cos(angle), y + 0.7 * np.sin(angle), _FURNITURE["chair"])
    walls = (Wall((0.0, 0.0, -1.0), 6.3), Wall((1.0, 0.0, 0.0), 3.0))[: random.randrange(3)]
    room = random.choice(["office", "living room", "kitchen"])
    return scene_of(*objects[:100], room=room, room_confidence=random.random() ** 0.3, walls=walls)
