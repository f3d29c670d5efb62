"""What the robot knows of one view. Vectors are metres in the camera's optical frame."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property

from scene_describer.core.arrays import Array, Vector
from scene_describer.core.cuboid import Cuboid
from scene_describer.core.detection import Detection
from scene_describer.core.ontology import Kind, kind_of
from scene_describer.core.space import Space

SURE_OBJECT = 0.5
SURE_ROOM = 0.6


class View(str, Enum):
    """Whether the frame was fit to be parsed."""

    CLEAR = "clear"
    DARK = "dark"
    NO_DEPTH = "no-depth"


class Visibility(str, Enum):
    VISIBLE = "visible"
    HIDDEN = "hidden"
    OUT_OF_VIEW = "out-of-view"


class ChangeKind(str, Enum):
    APPEARED = "appeared"
    MOVED = "moved"
    GONE = "gone"
    PERSON_CAME = "person-came"
    PERSON_LEFT = "person-left"
    NEW_ROOM = "new-room"


@dataclass(frozen=True)
class Room:
    label: str
    confidence: float

    @property
    def doubtful(self) -> bool:
        return self.confidence < SURE_ROOM


@dataclass(frozen=True)
class Wall:
    normal: Vector
    """Horizontal, and pointing into the room."""
    distance: float
    """From the camera, so a point p is `normal . p + distance` in front of the wall."""


@dataclass(frozen=True)
class SceneObject:
    id: int
    label: str
    """A class to match on: one of NYU's first 37 where one fits, else a finer class or the user's name."""
    name: str
    """The spoken word, which may be finer than the label."""
    confidence: float
    saliency: float
    cuboid: Cuboid
    box2d: tuple[int, int, int, int]
    """Left, top, width and height of the visible part, in the input's pixels; zeros if there is none."""
    attributes: tuple[str, ...] = ()
    """Only those sure enough to be said: a colour, wooden, bright, wide, tall, large, small."""
    likely_color: str = ""
    """The best guess, even when it is too unsure to be among the attributes. Empty if it cannot be told."""
    visibility: Visibility = Visibility.VISIBLE
    last_seen: float | None = None
    """The stamp of the last observation, in a tracked sequence."""
    parent: str = ""
    """The name of the kind that it had before it was given a word that the ontology lacks."""
    mask: Array | None = field(default=None, compare=False, repr=False)
    """Booleans over `box2d`, at any resolution, if it was found in this frame. Not stored or sent."""
    detection: Detection | None = field(default=None, compare=False, repr=False)
    """Likewise, the user's own detection that it was made from."""

    @cached_property
    def kind(self) -> Kind:
        """What the rules go by: that of its name, else of its label, else its `parent`, else the root."""
        return kind_of(self.name, self.label, self.parent)

    @property
    def doubtful(self) -> bool:
        """A doubtful object is reported but never spoken of."""
        return self.confidence < SURE_OBJECT

    def transformed(self, pose: Array) -> "SceneObject":
        """With its cuboid after a 4x4 rigid transform."""
        return replace(self, cuboid=self.cuboid.transformed(pose))


@dataclass(frozen=True)
class Change:
    kind: ChangeKind
    stamp: float
    subject: SceneObject | None = None
    """The object as it is now, or as it last was if it is gone. A new room has none."""
    previous: Cuboid | None = None
    """Where a moved object was."""


@dataclass(frozen=True)
class OtherRoom:
    """A room of the same map in which the camera is not."""

    id: int
    room: Room
    position: Vector
    """A place in it where the camera has been."""
    objects: tuple[SceneObject, ...]


@dataclass(frozen=True)
class Scene:
    frame: str
    room: Room
    up: Vector
    objects: tuple[SceneObject, ...]
    image_size: tuple[int, int] = (640, 480)
    """Width and height of the image that `box2d` refers to."""
    camera_height: float | None = None
    """Above the floor; None if the floor was neither seen nor inferred."""
    walls: tuple[Wall, ...] = ()
    view: View = View.CLEAR
    stamp: float | None = None
    changes: tuple[Change, ...] = ()
    """What this frame revealed, in a tracked sequence."""
    camera_pose: Array | None = field(default=None, compare=False)
    """The 4x4 transform from the optical frame to the fixed frame, while it is known."""
    image_vector: Array | None = field(default=None, compare=False)
    """The backbone's class token: 384 float32."""
    glimpsed: tuple[SceneObject, ...] = ()
    """Remembered objects of this room that never became sure."""
    other_rooms: tuple[OtherRoom, ...] = ()
    keyframe: bool = field(default=True, compare=False)
    """Whether the networks ran on this frame. If not, its objects are the map's, projected into it."""
    space: Space | None = field(default=None, compare=False, repr=False)
    """What is free, occupied and unseen around the camera. Scene JSON does not hold it."""

    @property
    def known_objects(self) -> tuple[SceneObject, ...]:
        """Its own, then those of other rooms, then the glimpsed."""
        return (*self.objects, *(one for room in self.other_rooms for one in room.objects), *self.glimpsed)

    def with_each_object(self, changed: Callable[[SceneObject], SceneObject]) -> "Scene":
        """The subjects of its changes too, and what it remembers of other places."""
        changes = (replace(one, subject=changed(one.subject)) if one.subject else one for one in self.changes)
        rooms = (replace(room, objects=tuple(map(changed, room.objects))) for room in self.other_rooms)
        return replace(
            self,
            objects=tuple(map(changed, self.objects)),
            changes=tuple(changes),
            glimpsed=tuple(map(changed, self.glimpsed)),
            other_rooms=tuple(rooms),
        )
