"""Opens whatever kind of recording a path holds."""

from os import PathLike

from scene_describer.core.errors import InputError
from scene_describer.core.text_files import user_path
from scene_describer.sensors.archives import fetch_recording, is_remote
from scene_describer.sensors.bag_topics import Topics
from scene_describer.sensors.folders import child, open_stills, open_tum
from scene_describer.sensors.source import Source

_BAG_SUFFIXES = (".bag", ".db3", ".mcap")


def open_source(
    path: str | PathLike[str],
    *,
    camera: str | PathLike[str] | None = None,
    depth_scale: float | None = None,
    color_topic: str = "",
    depth_topic: str = "",
    info_topic: str = "",
) -> Source:
    """The frames of a folder with `rgb/` and `depth/`, a TUM folder, or a bag.

    The address of a .tgz, or `tum:fr1_xyz` for a public TUM recording, is downloaded once.
    `camera` is a calibration file to use in place of the recording's own, and `depth_scale` gives depth
    units per metre. A bag's topics are found unless they are named.
    """
    path = (
        fetch_recording(path) if isinstance(path, str) and is_remote(path) else user_path("the source", path)
    )
    calibration = user_path("camera", camera) if camera else None
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    is_bag = child(path, "metadata.yaml") if path.is_dir() else path.suffix.lower() in _BAG_SUFFIXES
    if not is_bag and (color_topic or depth_topic or info_topic):
        raise InputError(f"{path}: not a bag, so it has no topics to choose from")
    if path.is_dir() and child(path, "rgb.txt", "depth.txt"):
        return open_tum(path, calibration, depth_scale)
    if path.is_dir() and child(path, "rgb", "depth"):
        return open_stills(path, calibration, depth_scale)
    if is_bag:
        from scene_describer.sensors.bags import open_bag  # Its message types are slow to load.

        return open_bag(path, Topics(color_topic, depth_topic, info_topic), calibration, depth_scale)
    raise InputError(
        f"{path}: not a folder with rgb/ and depth/, a TUM folder or a bag; "
        "for one image give --color, --depth and --camera"
    )
