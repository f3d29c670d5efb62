"""Lets a robot with an RGB-D camera say what it sees. docs/python-api.md describes the names below."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scene_describer.core.camera import Camera
    from scene_describer.core.detection import Detection
    from scene_describer.core.errors import InputError
    from scene_describer.core.frame import Frame
    from scene_describer.language.dialogue.answer import Answer
    from scene_describer.pipeline.scene_describer import Result, SceneDescriber
    from scene_describer.sensors.calibration_files import read_camera
    from scene_describer.sensors.sources import open_source
    from scene_describer.sensors.user_arrays import frame_from_arrays

# The generated scene_describer.msg and .srv live in the colcon install tree.
__path__ = extend_path(__path__, __name__)

__all__ = [
    "Answer",
    "Camera",
    "Detection",
    "Frame",
    "InputError",
    "Result",
    "SceneDescriber",
    "frame_from_arrays",
    "open_source",
    "read_camera",
]

# Imported on first use, because `ros2 launch` imports this package where its dependencies may be missing.
_MODULES = {
    "Answer": "language.dialogue.answer",
    "Camera": "core.camera",
    "Detection": "core.detection",
    "Frame": "core.frame",
    "InputError": "core.errors",
    "Result": "pipeline.scene_describer",
    "SceneDescriber": "pipeline.scene_describer",
    "frame_from_arrays": "sensors.user_arrays",
    "open_source": "sensors.sources",
    "read_camera": "sensors.calibration_files",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
