"""The options for frames and models, and the pass through the recording that they name."""

import argparse
import logging
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from scene_describer.cli.detection_files import read_detections
from scene_describer.cli.frame_keys import frame_key
from scene_describer.cli.outputs import with_progress
from scene_describer.core.errors import InputError
from scene_describer.perception.network.presets import PRESETS
from scene_describer.perception.network.runtime import DEVICES
from scene_describer.pipeline.scene_describer import Result, SceneDescriber
from scene_describer.sensors.folders import open_files
from scene_describer.sensors.source import PendingFrame
from scene_describer.sensors.sources import open_source, source_options

_DESCRIBER_OPTIONS = (
    "preset",
    "device",
    "backbone",
    "models",
    "exact",
    "own_names",
    "own_names_model",
    "open_vocabulary",
    "detections_only",
    "every_frame",
    "grammar",
    "seed",
)
_log = logging.getLogger(__name__)


def add_input_arguments(parser: argparse.ArgumentParser, prints: bool = True) -> None:
    frames = parser.add_argument_group("frames")
    frames.add_argument(
        "source",
        nargs="?",
        metavar="SOURCE",
        help="a bag, a folder with rgb/, depth/ and camera.yaml, a data set's folder, or tum:fr1_xyz",
    )
    for name, meaning in (("color", "in place of SOURCE"), ("depth", "registered, 16-bit or float")):
        frames.add_argument(
            f"--{name}", type=Path, metavar="FILES", help=f"an image, a folder or a quoted pattern, {meaning}"
        )
    frames.add_argument(
        "--camera", type=Path, metavar="FILE", help="the colour camera's calibration, or fx,fy,cx,cy"
    )
    frames.add_argument(
        "--depth-scale", type=_positive(float), metavar="N", help="depth units per metre (1000; TUM: 5000)"
    )
    frames.add_argument("--fps", type=float, metavar="N", help="the frame rate of image files; 0 for stills")
    frames.add_argument(
        "--poses",
        default="auto",
        metavar="FILE",
        help="camera poses: a file, auto for the folder's own, or none",
    )
    frames.add_argument(
        "--fixed-frame",
        default="",
        metavar="FRAME",
        help="take poses from a bag's TF and odometry, such as odom",
    )
    for stream in ("color", "depth", "info"):
        frames.add_argument(
            f"--{stream}-topic", default="", metavar="TOPIC", help="in a bag (found by itself)"
        )
    frames.add_argument("--every", type=_positive(int), default=1, metavar="N", help="take every Nth frame")
    frames.add_argument("--limit", type=_positive(int), metavar="N", help="stop after N frames")

    models = parser.add_argument_group("models")
    models.add_argument("--preset", choices=PRESETS, default="default")
    models.add_argument("--device", choices=DEVICES, default="auto")
    models.add_argument("--backbone", type=Path, metavar="DIR", help="a local copy of facebook/dinov2-small")
    models.add_argument("--models", type=Path, metavar="DIR", help="your own output of `train vision`")
    models.add_argument("--exact", action="store_true", help="exact CRF inference, for small scenes")
    models.add_argument(
        "--every-frame", action="store_true", help="run the networks on all frames, and not only on keyframes"
    )
    models.add_argument(
        "--own-names",
        action="append",
        default=[],
        metavar="NAME,NAME",
        help="further things to recognise, with no training",
    )
    models.add_argument("--own-names-model", type=Path, metavar="DIR", help="a local copy of SigLIP")
    models.add_argument(
        "--no-open-vocabulary",
        dest="open_vocabulary",
        action="store_false",
        help="keep to the parser's names, and do without the 0.8 GB model",
    )
    models.add_argument(
        "--detections", type=Path, metavar="FILE", help="your detector's results, as COCO JSON"
    )
    models.add_argument("--detections-only", action="store_true", help="find no objects but those")
    models.add_argument("--grammar", type=Path, metavar="FILE", help="templates in place of the shipped ones")

    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the same seed gives the same words")
    if prints:
        parser.add_argument("--format", choices=("text", "jsonl"), default="text")
        parser.add_argument("--speak", action="store_true", help="say it aloud")


class Batch:
    """The frames that the options name. A broken one is reported and counted, and the rest go on."""

    def __init__(self, arguments: argparse.Namespace, **settings: Any) -> None:
        """`settings` are for the describer, beside those that `add_input_arguments` gives."""
        self._settings = settings | {name: getattr(arguments, name) for name in _DESCRIBER_OPTIONS}
        options = {
            name: getattr(arguments, name)
            for name in ("camera", "depth_scale", "fps", "poses", "fixed_frame")
        }
        if arguments.source is None and arguments.color and arguments.depth and arguments.camera:
            color, depth = arguments.color.expanduser(), arguments.depth.expanduser()
            self._source = open_files(color, depth, source_options(**options))
        elif arguments.source is None or arguments.color or arguments.depth:
            raise InputError("give either SOURCE, or all of --color, --depth and --camera")
        else:
            topics = {name: getattr(arguments, name) for name in ("color_topic", "depth_topic", "info_topic")}
            self._source = open_source(arguments.source, **options, **topics)
        self._every: int = arguments.every
        self.count = min(-(-self._source.count // self._every), arguments.limit or self._source.count)
        self.failures = 0
        if arguments.detections_only and not arguments.detections:
            raise InputError("--detections-only needs --detections FILE")
        self._detections = read_detections(arguments.detections) if arguments.detections else {}
        if self._detections and not any(
            frame_key(one.name) in self._detections for one in self._source.pending()
        ):
            example = next(iter(self._source.pending())).name
            raise InputError(f"{arguments.detections}: no image_id is the name of a frame, such as {example}")

    @cached_property
    def describer(self) -> SceneDescriber:
        """The models load only once a frame has been read, so that bad input fails at once."""
        return SceneDescriber(**self._settings)

    def results(self, wanted: Callable[[PendingFrame], bool] = lambda _: True) -> Iterator[Result]:
        frames = islice(self._source.pending(), 0, self.count * self._every, self._every)
        for pending in with_progress(frames, self.count):
            try:
                frame = pending.load() if wanted(pending) else None
            except InputError as error:
                self.fail(str(error))
                continue
            if frame is not None:
                yield self.describer.describe(
                    frame, detections=self._detections.get(frame_key(frame.name), ())
                )

    def fail(self, cause: str) -> None:
        self.failures += 1
        _log.error("error: %s", cause)


def _positive(kind: type[int] | type[float]) -> Callable[[str], float]:
    def positive_number(text: str) -> float:
        if not 0 < kind(text) < 1e9:
            raise ValueError(text)
        return kind(text)

    return positive_number
