"""`scene-describer doctor`"""

import argparse
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from scene_describer.core.errors import InputError
from scene_describer.perception.network.runtime import import_openvino
from scene_describer.ros.camera.presets import PRESETS
from scene_describer.ros.tools.workspace import enter_workspace, require_ros
from scene_describer.sensors.sample import SAMPLE
from scene_describer.speech.loudspeaker import speak
from scene_describer.speech.voice import ENGINES, Voice, synthesize

_LIBRARIES = ("numpy", "scipy", "cv2", "torch", "open3d", "pgmpy", "rosbags")
"""OpenVINO is not among them: a bare import of it reports to Intel."""
_ROS_EXTRAS = {
    "launch_ros": "the launch file",
    "tf2_ros": "fixed_frame and the odometry's transform",
    "vision_msgs": "the detections topic",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--camera", choices=("auto", *PRESETS), default="auto", help="the preset to try")
    parser.add_argument(
        "--backbone", type=Path, metavar="DIR", help="the backbone's weights, to stay offline"
    )
    parser.add_argument("--engine", choices=ENGINES, default=ENGINES[0], help="the speech engine to try")
    parser.add_argument("--sound-device", default="default", metavar="NAME", help="as listed by aplay -L")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too, as a robot should")


def run(arguments: argparse.Namespace) -> int:
    enter_workspace()
    voice = Voice(arguments.engine)
    # Files can be described without any of the checks that only warn.
    checks: list[tuple[str, str, Callable[[], str]]] = [
        ("libraries", "FAIL", _libraries),
        ("models", "FAIL", partial(_models, arguments.backbone)),
        ("names", "warn", _names),
        ("voice", "warn", partial(_voice, voice)),
        ("sound", "warn", partial(_sound, voice, arguments.sound_device)),
        ("ROS", "warn", _ros),
        ("camera", "warn", partial(_camera, arguments.camera)),
    ]
    verdicts = set()
    for name, severity, check in checks:
        try:
            verdict, detail = "ok", check()
        except Exception as error:  # A broken installation can raise anything, and the other checks must run.
            verdict, detail = severity, " ".join(str(error).split()) or repr(error)
        verdicts.add(verdict)
        print(f"{verdict:<5}{name:<10}{detail}", flush=True)
    return int("FAIL" in verdicts or (arguments.strict and "warn" in verdicts))


def _libraries() -> str:
    for name in _LIBRARIES:
        try:
            import_module(name)
        except (ImportError, OSError) as error:
            raise InputError(f"{name} does not load ({error}); see docs/installation.md") from None
    torch, openvino = import_module("torch"), import_openvino().__version__.partition("-")[0]
    gpu = "with" if torch.cuda.is_available() else "no"
    return f"all load; OpenVINO {openvino}, torch {torch.__version__}, {gpu} CUDA device"


def _models(backbone: Path | None) -> str:
    from scene_describer import SceneDescriber, open_source
    from scene_describer.language.captions.captioner import Captioner

    describer = SceneDescriber(backbone=backbone, style="brief", open_vocabulary=False)
    result = describer.describe(next(iter(open_source(SAMPLE, poses="none"))))
    if all(thing.doubtful for thing in result.scene.objects):
        raise InputError("nothing is recognised in the sample; reinstall the package")
    Captioner().caption_scene(result.scene)
    return f'the sample gives "{result.text}"'


def _names() -> str:
    from scene_describer import open_source
    from scene_describer.perception.naming.siglip import Siglip

    siglip = Siglip()
    siglip.encode_image(next(iter(open_source(SAMPLE, poses="none"))).color)
    siglip.prepare_for_texts()
    return "the model that names small things runs"


def _voice(voice: Voice) -> str:
    with TemporaryDirectory() as folder:
        synthesize("Ready.", Path(folder, "check.wav"), voice)
    return f"{voice.engine} works"


def _sound(voice: Voice, device: str) -> str:
    speak("The loudspeaker works.", voice, device=device)
    return f"a sentence was played on '{device}'"


def _ros() -> str:
    require_ros()
    if missing := [f"{name} (for {use})" for name, use in _ROS_EXTRAS.items() if not find_spec(name)]:
        raise InputError(f"the nodes run, but this ROS lacks {', '.join(missing)}; a stock ROS 2 has them")
    return "rclpy and this package's messages load"


def _camera(camera: str) -> str:
    require_ros()
    from scene_describer.ros.tools.camera_check import check_camera

    return check_camera(camera)
