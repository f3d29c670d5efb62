"""What a question gets back."""

from dataclasses import dataclass
from enum import Enum

from scene_describer.geometry.goals import Goal


class Status(str, Enum):
    ANSWERED = "answered"
    AMBIGUOUS = "ambiguous"
    """The text is a question back, and the next question may be the reply to it."""
    NOT_SEEN = "not-seen"
    NOT_UNDERSTOOD = "not-understood"


@dataclass(frozen=True)
class Outage:
    """Why nothing can be seen now."""

    cause: str
    """ "dark" or "no-depth", as in a scene's view; "silent" if no frames come; "lost" without a pose."""
    seconds: float
    """Since the last scene that could be seen."""


@dataclass(frozen=True)
class Answer:
    text: str
    answers: tuple[str, ...] = ()
    """The short answer, such as ("night_stand",) or ("3",). Empty unless the question was answered."""
    confidence: float = 0.0
    objects: tuple[int, ...] = ()
    """The ids of the objects meant, or of the candidates if the question was ambiguous."""
    status: Status = Status.ANSWERED
    goal: Goal | None = None
    """From `find`, and for "go to": where to stand to face the first object, in the scene's optical frame."""
    no_goal: str = ""
    """Why there is none."""
    go: bool = False
    """Whether the words plainly told the robot to go to the first object."""
