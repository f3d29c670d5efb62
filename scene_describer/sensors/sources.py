"""Opens whatever kind of recording a path holds."""

from numbers import Real
from os import PathLike
from pathlib import Path

from scene_describer.core.errors import InputError, check_type
from scene_describer.core.text_files import errors_prefixed_with, user_path
from scene_describer.sensors.archives import fetch_recording, is_remote
from scene_describer.sensors.bag_files import is_bag
from scene_describer.sensors.bag_topics import Topics, listed
from scene_describer.sensors.folders import open_folder
from scene_describer.sensors.frame_files import child
from scene_describer.sensors.image_files import SUFFIXES
from scene_describer.sensors.source import Source, SourceOptions

_MAX_NESTING = 8  # Folders that hold nothing but one more folder, as archives unpack.
_FPS_RANGE = (0.001, 1000)


def open_source(
    path: str | PathLike[str],
    *,
    camera: str | PathLike[str] | None = None,
    depth_scale: float | None = None,
    color_topic: str = "",
    depth_topic: str = "",
    info_topic: str = "",
    fps: float | None = None,
    poses: str | PathLike[str] = "auto",
    fixed_frame: str = "",
) -> Source:
    """The frames of a bag, or of a folder in one of the layouts that docs/recordings.md lists.

    The address of a .tgz, or `tum:fr1_xyz` for a public TUM recording, is downloaded once.
    `camera` is a calibration file or "fx,fy,cx,cy" in place of the recording's own, and `depth_scale` gives
    depth units per metre. A bag's topics are found unless they are named. `fps` stamps a folder's frames, and
    0 makes them stills. `poses` is a file of them, "auto" for the folder's own, or "none".
    `fixed_frame` takes a bag's poses from its own TF and odometry, in that frame.
    """
    path = (
        fetch_recording(path) if isinstance(path, str) and is_remote(path) else user_path("the source", path)
    )
    options = source_options(camera, depth_scale, fps, poses, fixed_frame)
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    inner: list[Path] = []
    for _ in range(_MAX_NESTING):
        with errors_prefixed_with(path):
            bag = is_bag(path)
            inner = [one for one in sorted(path.glob("[!._]*")) if one.is_dir()] if path.is_dir() else []
        if path.is_dir() and (source := open_folder(path, options)):
            if color_topic or depth_topic or info_topic:
                raise InputError(f"{path}: not a bag, so it has no topics to choose from")
            return source
        if bag:
            from scene_describer.sensors.bags import open_bag  # Its message types are slow to load.

            return open_bag(path, Topics(color_topic, depth_topic, info_topic), options)
        if len(inner) != 1 or inner[0].name.lower() in ("rgb", "color", "depth"):
            break
        path = inner[0]
    if path.suffix.lower() == ".r3d" or (path / "rgbd").is_dir():
        raise InputError(f"{path}: export it from Record3D as an EXR + JPG sequence")
    if path.is_dir() and child(path, "rgb", "depth"):
        raise InputError(
            f"{path}: rgb/ and depth/ must both be there, and hold images ({', '.join(SUFFIXES)})"
        )
    holds = f" (it holds the folders {listed([one.name for one in inner])})" if inner else ""
    raise InputError(
        f"{path}: not a folder with rgb/ and depth/, a known data set or a bag{holds}; "
        "name one recording, or give --color, --depth and --camera"
    )


def source_options(
    camera: str | PathLike[str] | None,
    depth_scale: float | None,
    fps: float | None,
    poses: str | PathLike[str],
    fixed_frame: str = "",
) -> SourceOptions:
    check_type("fixed_frame", fixed_frame, str, "the name of a TF frame")
    if fixed_frame and poses != "auto":
        raise InputError("give either --fixed-frame or --poses, not both")
    check_type("depth_scale", depth_scale, Real | None, "a number")
    check_type("fps", fps, Real | None, "a number")
    if fps and not _FPS_RANGE[0] <= fps <= _FPS_RANGE[1]:
        raise InputError("fps is {}; it must be 0, or from {:g} to {:g}".format(fps, *_FPS_RANGE))
    return SourceOptions(
        user_path("camera", camera) if camera else None,
        depth_scale,
        fps,
        "auto" if poses == "auto" else "none" if poses == "none" else user_path("poses", poses),
        fixed_frame,
    )
