"""The output folder of a short walk past a table and a chair, with a parser that knows the answers."""

from dataclasses import replace
from unittest.mock import patch

from support.worlds import Block, looking, view

from scene_describer import SceneDescriber
from scene_describer.cli.output_folder import OutputFolder
from scene_describer.graph.scene_graph import SceneGraph

BLOCKS = Block("table", -0.8, 3, (1.2, 0.8, 0.75)), Block("chair", 0.8, 3)
POSES = [looking(x=0.1 * step) for step in range(6)]


def write_walk(folder, edit=lambda scene: scene, **options):
    """Gives the results. Only the even frames count as keyframes."""
    views = [view(BLOCKS, pose, 100 + step / 2) for step, pose in enumerate(POSES)]
    scenes = {frame.stamp: replace(scene, stamp=frame.stamp) for frame, scene in views}
    output, results = OutputFolder(folder, **options), []
    with patch(
        "scene_describer.pipeline.estimator.SceneEstimator.load_parser",
        lambda _: lambda frame: edit(scenes[frame.stamp]),
    ):
        describer = SceneDescriber(open_vocabulary=False)
        for step, ((frame, _), pose) in enumerate(zip(views, POSES, strict=True)):
            result = describer.describe(replace(frame, name="map" if step == 3 else str(step)), pose)
            scene = replace(result.scene, keyframe=step % 2 == 0)
            graph = SceneGraph(scene, result.graph.positions, result.graph.relations)
            results.append(replace(result, graph=graph))
            output.add(results[-1])
    output.add_map(describer.trajectory())
    return results
