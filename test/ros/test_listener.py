"""With the real Whisper, and a stand-in for the sound card."""

import numpy as np
import soundfile
from std_msgs.msg import Bool, Header, String
from support.rooms import bedroom
from support.sound_cards import install_arecord
from support.voices import said, silence

from scene_describer import msg
from scene_describer.ros.conversions.scenes import to_scene
from scene_describer.ros.nodes.language import LanguageNode
from scene_describer.ros.nodes.listener import ListenerNode
from scene_describer.speech.hearing.sound_files import RATE

LOADING = 300  # Seconds, for a first run that downloads the model.


def test_a_file_is_answered_once_there_is_a_scene(world, tmp_path):
    soundfile.write(tmp_path / "a.wav", said("Where is the bed?")[RATE // 2 : -RATE], RATE)
    world.start(LanguageNode, mode="on_request")
    answers = world.collect(msg.Answer, "answer")
    world.start(ListenerNode, audio_file=str(tmp_path / "a.wav"))
    world.publisher(msg.Scene, "objects").publish(to_scene(bedroom(), Header(frame_id="camera"), "map"))
    world.until(lambda: answers, LOADING)
    assert (answers[0].question, answers[0].objects[0].name) == ("Where is the bed?", "bed")


def test_a_microphone_that_comes_late_hears_all_but_the_robot_and_stop_even_then(
    world, tmp_path, monkeypatch
):
    monkeypatch.setattr("scene_describer.speech.hearing.microphone._STALL_SECONDS", LOADING)
    sound = install_arecord(tmp_path, monkeypatch)
    node = world.start(ListenerNode, device="absent")
    questions = world.collect(String, "question")
    assert "arecord -L" in world.fault("listener", "the microphone 'absent' cannot be read")
    world.set("listener", "device", "default")
    sound(silence(0.1))
    world.until(lambda: world.observer.statuses["listener"].message == "OK", LOADING)

    speaking = world.publisher(Bool, "speaking")
    speaking.publish(Bool(data=True))
    world.until(lambda: node._robot_speaks)
    sound(np.concatenate([said("Where is the bed?"), said("Stop talking."), silence(1)]))
    world.until(lambda: questions)

    world.observer.destroy_publisher(speaking)  # As if the speech node had died.
    world.until(lambda: not node._robot_speaks)
    sound(said("What color is it?"))
    world.until(lambda: questions[-1].data != "stop")
    assert {one.data for one in questions[:-1]} == {"stop"}
    assert questions[-1].data.replace("colour", "color") == "What color is it?"


def test_a_missing_model_is_named(world, tmp_path):
    world.start(ListenerNode, model=str(tmp_path), muted=True)
    assert "has no config.json" in world.fault("listener", "the speech recogniser")
