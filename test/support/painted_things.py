"""Things told apart by their paint, and a stand-in for SigLIP that knows what each paint means."""

import threading
import zlib
from dataclasses import replace

import numpy as np
from support.worlds import Block, looking, view

from scene_describer.core.ontology import kind_named
from scene_describer.perception.naming.vocabulary import prompt

PAINTS = {
    "red": ((220, 20, 20), {"mug": 1.0}),
    "blue": ((20, 20, 220), {"mug": 1.0}),
    "green": ((20, 200, 20), {"soda can": 1.0, "food can": 1.0}),
    "yellow": ((230, 230, 20), {"apple": 1.0, "stapler": 1.0, "sock": 1.0}),
    "purple": ((150, 20, 220), {"theremin": 1.0}),
}


def small(paint, x, **fields):
    return replace(Block("object", x, 1.9, (0.12, 0.12, 0.12), paint), **fields)


def painted(blocks, stamp=None, pose=None):
    """A frame, and its scene. The blocks stand on the floor, under a low camera."""
    pose = looking(y=1.1) if pose is None else pose
    pose[2, 3] = 0.4
    frame, scene = view(blocks, pose, stamp)
    for item in scene.objects:
        left, top, width, height = item.box2d
        frame.color[top : top + height, left : left + width] = PAINTS[item.likely_color][0]
    objects = tuple(replace(one, label=kind_named(one.name).label) for one in scene.objects)
    return frame, replace(scene, objects=objects, stamp=stamp)


class PaintSiglip:
    fingerprint, scale = "paint", 100.0

    def __init__(self):
        self.loads = self.looks = 0
        self.free = threading.Event()
        self.free.set()

    def load(self, *_):
        self.loads += 1
        return self

    def encode_texts(self, texts):
        return np.array([_direction(text) for text in texts])

    def prepare_for_texts(self):
        pass

    def encode_image(self, image):
        assert self.free.wait(30)
        self.looks += 1
        middle = image[len(image) // 2, image.shape[1] // 2].astype(int)
        _, words = min(PAINTS.values(), key=lambda paint: np.abs(middle - paint[0]).sum())
        texts = np.array(
            [_direction(prompt(kind.prompt if (kind := kind_named(word)) else word)) for word in words]
        )
        # Equally near to each of its words.
        vector = np.linalg.lstsq(texts, np.ones(len(texts)), rcond=None)[0]
        return (vector / np.linalg.norm(vector)).astype(np.float32)


def _direction(text):
    vector = np.random.default_rng(zlib.crc32(text.encode())).standard_normal(256)
    return (vector / np.linalg.norm(vector)).astype(np.float32)
