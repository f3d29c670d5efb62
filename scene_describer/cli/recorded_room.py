"""A recording as a room for agents. It is read in the background, since a client waits only so long."""

import logging
from dataclasses import replace
from threading import Event, Thread

from scene_describer.agents.room import Room, RoomState
from scene_describer.cli.conversation import Conversation
from scene_describer.core.errors import InputError
from scene_describer.core.scene import Scene
from scene_describer.language.dialogue.answer import Answer
from scene_describer.pipeline.scene_describer import SceneDescriber

_PATIENCE = 45.0  # Seconds. Clients commonly give a tool 60.
_log = logging.getLogger(__name__)


class RecordedRoom(Room):
    """As it is known at the recording's end."""

    def __init__(self, conversation: Conversation, pictures: bool) -> None:
        super().__init__()
        self._conversation, self._pictures = conversation, pictures
        self._scene: Scene | None = None
        self._frames_read = 0
        self._failure = "no frame of the recording could be read; see the server's log"
        self._done, self._closed = Event(), Event()
        self._reader = Thread(target=self._read)
        self._reader.start()

    def close(self) -> None:
        self._closed.set()
        self._reader.join()

    def state(self) -> RoomState:
        if not self._done.wait(_PATIENCE):
            raise InputError(
                f"the recording is still being read, {self._frames_read} frames so far; try again"
            )
        if self._scene is None:
            raise InputError(self._failure)
        return RoomState.of(self._scene, "fixed")

    def ask(self, question: str) -> Answer:
        self.state()
        return self._conversation.speaker.ask(question)

    def find(self, phrase: str, guess: bool) -> Answer:
        to_frame = self.state().to_frame
        answer = self._conversation.speaker.find(phrase, guess=guess)
        return replace(answer, goal=answer.goal and answer.goal.transformed(to_frame))

    def teach(self, name: str, object_id: int) -> None:
        self.state()
        if not isinstance(describer := self._conversation.speaker, SceneDescriber):
            raise InputError("teaching needs images, and this source holds finished scenes")
        self._scene = describer.teach(name, object_id)

    def _read(self) -> None:
        try:
            for scene, frame in self._conversation.scenes():
                self._note(scene)
                if frame and scene.keyframe and self._pictures:
                    self.album.add(scene, frame.color)
                self._scene, self._frames_read = scene, self._frames_read + 1
                if self._closed.is_set():
                    break
        except Exception as error:  # Else the tools would give half a recording as the whole.
            self._scene, self._failure = None, f"the recording cannot be read: {error}"
            _log.error("error: %s", error, exc_info=not isinstance(error, InputError | OSError))
        self._done.set()
