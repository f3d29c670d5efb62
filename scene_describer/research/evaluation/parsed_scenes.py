"""The scenes of a split, parsed now or read from an earlier `describe --format jsonl`."""

from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from scene_describer.core.errors import InputError
from scene_describer.core.scene import Scene
from scene_describer.pipeline.estimator import EstimatorSettings, SceneEstimator
from scene_describer.pipeline.scene_json import read_scenes
from scene_describer.research.datasets.nyu import LabelledFrame


def parsed_scenes(frames: Sequence[LabelledFrame], path: Path | None) -> list[Scene]:
    """In the order of `frames`."""
    if path is None:
        estimator = SceneEstimator(EstimatorSettings(), odometry=None)
        return [estimator.estimate(frame.read()) for frame in tqdm(frames, "parsing", disable=None)]
    scenes = {scene.frame: scene for scene in read_scenes(path)}
    if missing := [frame.name for frame in frames if frame.name not in scenes]:
        raise InputError(f"{path} lacks {len(missing)} of the split's frames, such as {missing[0]}")
    return [scenes[frame.name] for frame in frames]
