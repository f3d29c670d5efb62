"""Keeps what the parser made of each frame, so that the map's rules can be tried again quickly."""

import json
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import safe_open

from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene
from scene_describer.pipeline.estimator import Parse
from scene_describer.pipeline.scene_json import scene_from_json, to_json


def cached(parse: Parse, folder: Path) -> Parse:
    """A frame is known by its pixels alone, so it keeps the result that its first up hint gave."""
    folder.mkdir(parents=True, exist_ok=True)

    def parse_once(frame: Frame) -> Scene:
        key = "".join(
            f"{zlib.crc32(np.ascontiguousarray(image).data):08x}" for image in (frame.color, frame.depth)
        )
        if not (path := folder / f"{key}.safetensors").exists():
            scene = parse(frame)
            masks = {
                str(one.id): np.ascontiguousarray(one.mask) for one in scene.objects if one.mask is not None
            }
            safetensors.numpy.save_file(masks, path, {"scene": json.dumps(to_json(scene))})
        with safe_open(path, "numpy") as file:
            scene = scene_from_json(json.loads(file.metadata()["scene"]))
        masks = safetensors.numpy.load_file(path)
        scene = scene.with_each_object(lambda one: replace(one, mask=masks.get(str(one.id))))
        return replace(scene, frame=frame.name, stamp=frame.stamp)

    return parse_once
