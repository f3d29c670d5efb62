"""Starts the five nodes, and on request the listener, RViz and a camera driver or a recording."""

import math
from pathlib import Path
from uuid import uuid4

from ament_index_python.packages import PackageNotFoundError, get_package_share_path
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
)
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import Action, LaunchContext, LaunchDescription
from scene_describer.ros.camera.presets import PLAYER_TOPICS, PRESETS, odometry_frame
from scene_describer.ros.runtime.params_file import LAUNCH_VARIABLE, read_sections, unread_sections

PACKAGE = "scene_describer"
ROLES = {
    "all": ("rgbd_sync", "perception", "language", "speech", "listener", "visualizer"),
    "robot": ("rgbd_sync", "speech", "listener"),
    "remote": ("perception", "language", "visualizer"),
}
ARGUMENTS = {
    "camera": ("", f"The camera's preset: auto, {', '.join(PRESETS)}."),
    "color_topic": ("", "The topic of the colour images, raw or compressed; found if empty."),
    "depth_topic": ("", "The topic of the depth images, raw or compressed; found if empty."),
    "info_topic": ("", "The topic of the colour camera's calibration; found if empty."),
    "depth_scale": ("", "The depth's units per metre, if not millimetres or float metres."),
    "fixed_frame": ("", "The TF frame in which objects are remembered, such as map."),
    "mode": ("", "When the robot speaks unasked: on_change, periodic or on_request."),
    "driver": ("false", "Also start the installed driver of the camera preset."),
    "demo": ("false", "Play the rendered sample in place of a camera."),
    "bag": ("", "Play this bag or folder in place of a camera."),
    "loop": ("false", "Play the sample or the bag again and again."),
    "namespace": (PACKAGE, "The namespace of the nodes and their topics; give each camera its own."),
    "params_file": ("", "The nodes' parameter file, which the other arguments override."),
    "use_sim_time": ("", "Take the time from /clock, as a simulator or a bag publishes it."),
    "cores": ("", "All nodes together keep to this many of the processor's cores."),
    "rviz": ("false", "Open RViz on the map, the goal and the overlay."),
    "speak": ("true", "Start the speech node."),
    "listen": ("false", "Start the listener node, which takes questions from the microphone."),
    "wake_phrase": ("", "With listen, only what follows these words is a question."),
    "audio_file": ("", "With listen, hear this sound file in place of the microphone."),
    "role": ("all", "Which nodes are started on this machine: all, robot or remote."),
}
PARAMETERS = {
    "rgbd_sync": ("camera", "color_topic", "depth_topic", "info_topic"),
    "perception": ("fixed_frame",),
    "listener": ("wake_phrase", "audio_file"),
    "language": ("mode",),
}
"""The arguments that become a node's parameters, unless they are empty."""
SWITCHES = {"speech": "speak", "listener": "listen"}
"""The arguments that say whether a node is started."""


def _chosen(given: dict[str, str], name: str, choices: tuple[str, ...]) -> str:
    value = given[name].strip().lower()
    if value not in choices:
        raise ValueError(f"{name}:={given[name]} is none of {', '.join(choices)}")
    return value


def _is_on(given: dict[str, str], name: str) -> bool:
    return _chosen(given, name, ("true", "false", "1", "0")) in ("true", "1")


def _number(given: dict[str, str], name: str) -> float:
    try:
        return float(given[name])
    except ValueError:
        raise ValueError(f"{name}:={given[name]} is not a number") from None


def _warnings(given: dict[str, str]) -> list[Action]:
    """Raises for a parameter file that no node could read."""
    if not given["params_file"]:
        return []
    if not (file := Path(given["params_file"]).expanduser()).is_file():
        raise FileNotFoundError(f"params_file:={file} does not exist")
    unread = unread_sections(read_sections(file), given["namespace"], (*ROLES["all"], "player"))
    return [LogInfo(msg=f"warning: {warning}") for warning in unread]


def _parameters(given: dict[str, str], values: dict[str, str | bool | float]) -> list:
    files = [Path(given["params_file"]).expanduser()] if given["params_file"] else []
    if given["use_sim_time"]:
        values = {**values, "use_sim_time": _is_on(given, "use_sim_time")}
    # Without a type, text such as a folder named 2024 would be read as YAML.
    typed = {key: ParameterValue(value, value_type=type(value)) for key, value in values.items()}
    return [*files, typed] if typed else files


def _node(given: dict[str, str], name: str, values: dict[str, str | bool | float]) -> Node:
    if given["cores"]:
        values = {**values, "cores": math.ceil(_number(given, "cores"))}
    return Node(
        package=PACKAGE,
        executable=name,
        name=name,
        namespace=given["namespace"],
        parameters=_parameters(given, values),
        additional_env={} if name == "player" else {LAUNCH_VARIABLE: uuid4().hex},
        output="screen",
        respawn=name != "player",
        respawn_delay=2.0,
    )


def _driver(given: dict[str, str]) -> Action:
    camera = _chosen(given, "camera", tuple(name for name, preset in PRESETS.items() if preset.driver))
    driver = PRESETS[camera].driver
    try:
        share = get_package_share_path(driver.package)
    except PackageNotFoundError:
        raise LookupError(f"driver:=true needs the package {driver.package}; install and source it") from None
    if not driver.is_launch_file:
        return Node(
            package=driver.package,
            executable=driver.entry,
            namespace=driver.namespace,
            parameters=[dict(driver.arguments)],
            output="screen",
        )
    source = AnyLaunchDescriptionSource(str(share / "launch" / driver.entry))
    arguments = [(name, str(value).lower()) for name, value in driver.arguments.items()]
    # Our own arguments, such as namespace, must not reach the driver's.
    return GroupAction([IncludeLaunchDescription(source, launch_arguments=arguments)], forwarding=False)


def _rviz(given: dict[str, str]) -> Node:
    view = get_package_share_path(PACKAGE) / "config" / "scene_describer.rviz"
    return Node(
        package="rviz2",
        executable="rviz2",
        namespace=given["namespace"],
        arguments=["-d", str(view), "-f", given["fixed_frame"] or odometry_frame(given["namespace"])],
        parameters=_parameters(given, {}),
    )


def _actions(context: LaunchContext) -> list[Action]:
    given = {name: context.launch_configurations[name] for name in ARGUMENTS}
    if given["camera"]:
        given["camera"] = _chosen(given, "camera", ("auto", *PRESETS))
    role = _chosen(given, "role", tuple(ROLES))
    values = {
        node: {key: given[key] for key in PARAMETERS.get(node, ()) if given[key]} for node in ROLES["all"]
    }
    actions = _warnings(given) + ([_driver(given)] if _is_on(given, "driver") else [])
    scale = {"depth_scale": _number(given, "depth_scale")} if given["depth_scale"] else {}
    if given["bag"] or _is_on(given, "demo"):
        values["rgbd_sync"].update(PLAYER_TOPICS)
        values["perception"]["imu_topic"] = "none"
        values["rgbd_sync"]["depth_scale"] = 0.0  # The player publishes millimetres.
        playing = {"source": given["bag"], "loop": _is_on(given, "loop"), **scale}
        actions.append(_node(given, "player", playing))
    else:
        values["rgbd_sync"].update(scale)
    if role == "robot":
        values["rgbd_sync"]["compress"] = True
    wanted = [node for node in ROLES[role] if node not in SWITCHES or _is_on(given, SWITCHES[node])]
    actions += [_node(given, node, values[node]) for node in wanted]
    return [*actions, _rviz(given)] if _is_on(given, "rviz") else actions


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=_actions)])
