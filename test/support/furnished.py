"""A known bedroom with a frame to match, and a parser that sees it in every frame."""

from dataclasses import replace

import numpy as np
from support.rooms import bedroom

from scene_describer.core.camera import Camera
from scene_describer.core.frame import Frame
from scene_describer.graph.build import build_graph
from scene_describer.language.description import Description
from scene_describer.language.descriptions.describer import describe
from scene_describer.pipeline.scene_describer import Result

CAMERA = Camera(640, 480, 300, 300, 320, 200)
FRAME = Frame(np.full((480, 640, 3), 60, np.uint8), np.full((480, 640), 4.1, np.float32), CAMERA, "test")


def result_of(scene):
    graph = build_graph(scene)
    return Result(replace(FRAME, name=scene.frame), graph, describe(graph), Description(()))


def see_a_bedroom(monkeypatch):
    def parse(frame):
        return replace(bedroom(), frame=frame.name, stamp=frame.stamp)

    monkeypatch.setattr("scene_describer.pipeline.estimator.SceneEstimator.load_parser", lambda _: parse)
