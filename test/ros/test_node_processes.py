"""What happens as a node's process starts, dies and ends."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
from rcl_interfaces.srv import GetParameters
from std_srvs.srv import SetBool
from support.rooms import bedroom
from support.sound_cards import install_aplay

from scene_describer import msg
from scene_describer.ros.conversions.scenes import to_scene
from scene_describer.ros.nodes.language import LanguageNode
from scene_describer.ros.nodes.speech import SpeechNode
from scene_describer.ros.runtime.base_node import LATCHED
from scene_describer.ros.runtime.params_file import LAUNCH_VARIABLE


@contextmanager
def running(world, name, *arguments, stop=signal.SIGINT):
    """`stop` goes to its whole process group, as a terminal's Ctrl-C does."""
    command = [sys.executable, "-m", "scene_describer.ros.nodes", name, "--ros-args"]
    command += ["-r", f"__ns:={world.namespace}", *arguments]
    world.observer.statuses.clear()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            world.until(lambda: name in world.observer.statuses)
            yield process
        finally:
            os.killpg(process.pid, stop)
            process.log = process.stderr.read()


def test_a_robot_that_was_muted_stays_so_after_a_crash_but_not_after_a_clean_stop(world):
    with running(world, "speech", stop=signal.SIGKILL):
        assert world.call(SetBool, "mute", data=True).success
    world.spin(0.1)
    for muted in ("True", "False"):
        with running(world, "speech"):
            assert world.observer.values("speech")["muted"] == muted
        world.spin(0.1)


def test_under_one_launch_any_exit_keeps_the_mode(world, monkeypatch):
    def mode_after_restart(launch, change=None, **parameters):
        monkeypatch.setenv(LAUNCH_VARIABLE, launch)
        node = world.start(LanguageNode, **parameters)
        (value,) = world.call(GetParameters, "language/get_parameters", names=["mode"]).values
        assert value.string_value == node.settings.mode
        assert not change or world.set("language", "mode", change).successful
        world.stop(node)
        return value.string_value

    assert mode_after_restart("first", change="on_request") == "on_change"
    assert mode_after_restart("first") == "on_request"
    assert mode_after_restart("first", mode="periodic") == "periodic"
    assert mode_after_restart("second") == "on_change"


def test_the_first_words_wait_for_the_speech_node(world, tmp_path, monkeypatch):
    monkeypatch.setattr("scene_describer.ros.runtime.held_publisher.SILENCE_TIMEOUT", 60)
    plays = install_aplay(tmp_path, monkeypatch, seconds=0)
    scenes = world.observer.create_publisher(msg.Scene, "objects", LATCHED)
    scenes.publish(to_scene(bedroom(), msg.Scene().header))
    world.start(LanguageNode)
    world.until(lambda: "utterances" in world.observer.values("language"))
    world.start(SpeechNode)
    world.until(plays)


def test_ctrl_c_during_speech_is_no_error(world, tmp_path, monkeypatch):
    plays = install_aplay(tmp_path, monkeypatch, seconds=60)
    utterances = world.observer.create_publisher(msg.Utterance, "utterance", 10)
    with running(world, "speech") as process:
        world.until(utterances.get_subscription_count)
        utterances.publish(msg.Utterance(text="There is a chair."))
        world.until(plays)
        assert os.getpgid(plays()[0]) != process.pid
    assert process.returncode == 0
    assert "ERROR" not in process.log


def test_a_misspelt_key_is_named_and_other_nodes_keys_are_not(world, tmp_path):
    (file := tmp_path / "parameters.yaml").write_text(
        "/**:\n  ros__parameters: {models: x, robot_name: y, stlye: brief}\n"
        "/**/language:\n  ros__parameters: {volume: 0.5}\n"
    )
    with running(world, "language", "--params-file", str(file)):
        fault = world.fault("language", "stlye, so it is ignored; did you mean style?")
    assert "no parameter volume" in fault
    assert fault.count("there is no parameter") == 2


def test_under_the_launch_file_a_bad_value_is_reported_instead_of_respawned(world, monkeypatch):
    monkeypatch.setenv(LAUNCH_VARIABLE, "launch")
    with running(world, "speech", "-p", "volume:=11") as process:
        world.fault("speech", "cannot start: bad parameter volume")
        assert process.poll() is None


def test_a_last_save_that_fails_is_an_error(world, tmp_path):
    arguments = ("-p", "memory_file:=/proc/self/room.memory", "-p", f"backbone:={tmp_path}")
    with running(world, "perception", *arguments) as process:
        world.fault("perception", "a place that can be written")
    assert process.returncode == 1
    assert "error: the memory was not saved: /proc/self/room.memory" in process.log


def test_all_threads_of_a_node_keep_to_its_cores(world):
    with running(world, "rgbd_sync", "-p", "cores:=1") as process:
        threads = psutil.Process(process.pid).threads()
        used = set().union(*(os.sched_getaffinity(thread.id) for thread in threads))
    assert used == {max(os.sched_getaffinity(0))}
    assert "no parameter" not in process.log
