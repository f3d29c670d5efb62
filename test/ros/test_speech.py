import wave

import psutil
from std_msgs.msg import Bool
from std_srvs.srv import SetBool, Trigger
from support.sound_cards import install_aplay

from scene_describer import msg
from scene_describer.ros.nodes.speech import SpeechNode
from scene_describer.ros.runtime.base_node import LATCHED

LONG = "There is a chair. " * 30


def test_a_request_interrupts_and_speech_can_be_stopped_and_muted(world, tmp_path, monkeypatch):
    plays = install_aplay(tmp_path, monkeypatch, seconds=60)
    world.start(SpeechNode)
    speaking = world.collect(Bool, "speaking", LATCHED)
    utterances = world.publisher(msg.Utterance, "utterance")
    utterances.publish(msg.Utterance(text=LONG))
    world.until(lambda: plays() and speaking[-1].data)

    utterances.publish(msg.Utterance(text=LONG, priority=msg.Utterance.REQUEST))
    world.until(lambda: len(plays()) == 2)
    assert [psutil.pid_exists(play) for play in plays()] == [False, True]

    assert world.call(Trigger, "stop_speaking").success
    world.until(lambda: not speaking[-1].data and not psutil.pid_exists(plays()[1]))

    assert world.call(SetBool, "mute", data=True).success
    utterances.publish(msg.Utterance(text=LONG))
    world.spin(0.3)
    assert not speaking[-1].data
    world.call(SetBool, "mute", data=False)
    utterances.publish(msg.Utterance(text=LONG))
    world.until(lambda: len(plays()) == 3)


def test_a_missing_sound_card_is_reported_and_the_sound_is_kept(world, tmp_path):
    world.start(SpeechNode, device="absent", wav_folder=str(tmp_path / "sounds"))
    utterances = world.publisher(msg.Utterance, "utterance")
    utterances.publish(msg.Utterance(text="There is a chair."))
    assert "aplay -L" in world.fault("speech", "the sound card 'absent' failed")
    with wave.open(str(tmp_path / "sounds" / "speech_00.wav")) as sound:
        assert sound.getnframes() > sound.getframerate() / 2

    world.set("speech", "device", "null")
    utterances.publish(msg.Utterance(text="Yes."))
    world.healthy("speech")
