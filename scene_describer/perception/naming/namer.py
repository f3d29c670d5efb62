"""Gives objects finer names than the parser's: from the ontology, from a user's list, and from lessons."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence
from concurrent.futures import Future
from concurrent.futures import TimeoutError as StillRunning
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.ontology import ROOT, Trait, key_of
from scene_describer.core.recognition import Embedding, Lesson, NameMemory, Naming, renamed
from scene_describer.core.scene import Scene, SceneObject, Visibility
from scene_describer.perception.naming.crops import Crop, box_overlap, crop_of, view_quality
from scene_describer.perception.naming.embedder import Embedder
from scene_describer.perception.naming.lessons import MAX_LESSONS, MAX_VIEWS, recognise
from scene_describer.perception.naming.siglip import Siglip
from scene_describer.perception.naming.vocabulary import Vocabulary, text_encoder

_MAX_CROPS, _MAX_LIVE_CROPS = 30, 6
"""For one frame of a recording, and waiting at any time for a live camera."""
_MAX_REMEMBERED = 2000
_MIN_SIDE_PIXELS = 12
_MIN_QUALITY = {(False, True): 0.1, (False, False): 0.25, (True, True): 0.25, (True, False): 0.5}
"""By (doubtful, nameless). A smaller crop gives a wrong word, or adds nothing to the parser's."""
_MIN_CONFIDENCE = 0.25
_PIECE_SHARE = 0.3
_BETTER_VIEW = 1.4
_LIVE_WAIT_SECONDS = 20.0
_TAUGHT_CONFIDENCE = 0.9
_Result = TypeVar("_Result")

_log = logging.getLogger(__name__)


class Namer:
    """Looks at an object once, and again when a clearly better view comes. Not thread-safe."""

    def __init__(self, embedder: Embedder, *, open_vocabulary: bool = True, live: bool = False) -> None:
        self.listed: tuple[str, ...] = ()
        """The user's own names, which may change at any time."""
        self._embedder, self._open, self._live = embedder, open_vocabulary, live
        self._vocabulary: Vocabulary | None = None
        self._next_vocabulary: Future[Vocabulary | None] | None = None
        self._pending: dict[int, Future[Embedding | None]] = {}
        self._lessons: dict[str, Lesson] = {}
        self._model = ""
        self.forget_objects()

    @property
    def problem(self) -> str:
        return self._embedder.problem

    @property
    def busy(self) -> bool:
        """Whether a name is on its way."""
        return bool(self._pending or self._next_vocabulary)

    @property
    def memory(self) -> NameMemory:
        return NameMemory(self._model, dict(self._embeddings), dict(self._namings), [*self._lessons.values()])

    def forget_objects(self) -> None:
        """For when ids start to mean other objects. Lessons are kept."""
        for job in self._pending.values():
            job.cancel()
        self._pending = {}
        self._embeddings: dict[int, Embedding] = {}
        self._namings: dict[int, Naming] = {}
        self._named_as: dict[int, tuple[str, bool]] = {}
        """What the parser said of each object when its name was last chosen."""
        self._shown: dict[int, str] = {}
        self._observations: Counter[int] = Counter()

    def restore(self, memory: NameMemory) -> None:
        """Its objects replace the present ones, and its lessons join them."""
        self.forget_objects()
        self._namings = dict(memory.namings)
        if memory.model and self._model in ("", memory.model):
            self._model, self._embeddings = memory.model, dict(memory.embeddings)
            self._lessons |= {key_of(lesson.naming.name): lesson for lesson in memory.lessons}

    def look(self, frame: Frame, scene: Scene, fixed_names: Collection[str] = ()) -> None:
        """Embeds the objects that are due. Those with one of `fixed_names` are left alone."""
        if frame.stamp is None:
            self.forget_objects()
        self._observations = Counter({one.id: self._observations[one.id] + 1 for one in scene.objects})
        due = [one for one in scene.objects if one.name not in fixed_names and self._is_due(one, scene)]
        due.sort(key=lambda one: (one.doubtful, not one.kind.is_root, -view_quality(one, scene)))
        for item in due[: _MAX_LIVE_CROPS - len(self._pending) if self._live else _MAX_CROPS]:
            self._pending[item.id] = self._embedder.submit(partial(_embed, crop_of(frame, scene, item)))

    def names(self, scene: Scene) -> dict[int, Naming]:
        """By id, those that are known by now for a parsed and tracked scene."""
        self._collect()
        items = [*(change.subject for change in scene.changes if change.subject), *scene.objects]
        for item in items:
            parsed = (item.name, item.doubtful)
            if self._vocabulary and item.id in self._embeddings and self._named_as.get(item.id) != parsed:
                self._name(item, self._vocabulary)
        present = {one.id: self._embeddings[one.id] for one in items if one.id in self._embeddings}
        shown = {
            identity: self._lessons[key].naming
            for identity, key in self._shown.items()
            if identity in present
        }
        lessons = [lesson for lesson in self._lessons.values() if lesson.naming not in shown.values()]
        return self._namings | recognise(lessons, present) | shown

    def named_still(self, frame: Frame, scene: Scene) -> Scene:
        self.look(frame, scene)
        return renamed(scene, self.names(scene))

    def teach(self, name: str, frame: Frame, scene: Scene, item: SceneObject) -> None:
        """Teaching a name again adds a view of its object."""
        key = key_of(name)
        if item.kind.is_person:
            raise InputError("people are not recognised by their looks, so one cannot be given a name")
        if key not in self._lessons and len(self._lessons) >= MAX_LESSONS:
            raise InputError(f"at most {MAX_LESSONS} names can be taught; forget one first")
        if item.visibility is not Visibility.VISIBLE or min(item.box2d[2:]) < _MIN_SIDE_PIXELS:
            raise InputError(f"object {item.id} is not in plain view; show it to the camera")
        view = self._wait_for(self._embedder.submit(partial(_embed, crop_of(frame, scene, item))))
        self._adopt_model()
        kind = self._namings[item.id].applied_to(item).kind if item.id in self._namings else item.kind
        naming = Naming(name, kind.label, _TAUGHT_CONFIDENCE, "" if kind.name == ROOT else kind.name)
        earlier = self._lessons[key].views if key in self._lessons else []
        self._lessons[key] = Lesson(naming, [*earlier, view][-MAX_VIEWS:])
        self._embeddings.setdefault(item.id, view)
        self._shown = {identity: one for identity, one in self._shown.items() if one != key} | {item.id: key}

    def forget(self, name: str) -> None:
        if self._lessons.pop(key := key_of(name), None) is None:
            taught = ", ".join(lesson.naming.name for lesson in self._lessons.values()) or "none"
            raise InputError(f"{name!r} was not taught; the taught names are: {taught}")
        self._shown = {identity: one for identity, one in self._shown.items() if one != key}

    def look_up(self, phrase: str, scene: Scene) -> list[int]:
        """The sure objects that look like the phrase, the best first. Raises InputError if it cannot tell."""
        vocabulary, sure = self._vocabulary, [one for one in scene.objects if not one.doubtful]
        embeddings = {one.id: self._embeddings[one.id] for one in sure if one.id in self._embeddings}
        if vocabulary is None or not embeddings:
            raise InputError(self.problem or "no object has been looked at closely yet")
        scores = self._wait_for(
            self._embedder.submit(lambda _: vocabulary.resembling(phrase, [*embeddings.values()]))
        )
        found = [
            identity
            for score, identity in sorted(zip(scores, embeddings, strict=True), reverse=True)
            if score > 0
        ]
        if not found and any(one.kind.is_root and one.id not in embeddings for one in sure):
            raise InputError("some things have not been looked at closely")
        return found

    def close(self) -> None:
        self._embedder.close()

    def _is_due(self, item: SceneObject, scene: Scene) -> bool:
        kind, quality = item.kind, view_quality(item, scene)
        if item.visibility is not Visibility.VISIBLE or item.id in self._pending or kind.is_person:
            return False
        # A live camera passes over regions that last a single frame.
        if min(item.box2d[2:]) < _MIN_SIDE_PIXELS or (self._live and self._observations[item.id] < 2):
            return False
        if item.id in self._embeddings:
            return quality > _BETTER_VIEW * self._embeddings[item.id].quality
        if self.listed:
            return True
        taught = any(kind.is_a(one.naming.parent) for one in self._lessons.values() if one.naming.parent)
        if kind.has(Trait.FURNISHING) or kind.on_wall or kind.overhead or kind.is_a("pillow", "rug", "lamp"):
            return taught and not item.doubtful
        if item.doubtful and _is_piece(item, scene):
            return False
        return (
            (self._open or bool(self._lessons))
            and item.confidence >= _MIN_CONFIDENCE
            and quality >= _MIN_QUALITY[item.doubtful, kind.is_root]
        )

    def _collect(self) -> None:
        for identity in [identity for identity, job in self._pending.items() if job.done()]:
            if view := self._pending.pop(identity).result():
                self._adopt_model()
                self._embeddings[identity] = _fused(self._embeddings.pop(identity, None), view)
                self._named_as.pop(identity, None)
        for identity in [*self._embeddings][:-_MAX_REMEMBERED]:
            for table in (self._embeddings, self._namings, self._named_as):
                table.pop(identity, None)
        outdated = self._vocabulary is None or self._vocabulary.listed != self.listed
        if outdated and self._embeddings and not self._next_vocabulary:
            self._next_vocabulary = self._embedder.submit(partial(_vocabulary, self.listed))
        if self._next_vocabulary and self._next_vocabulary.done():
            if vocabulary := self._next_vocabulary.result():
                self._adopt_model()
                self._vocabulary, self._named_as = vocabulary, {}
            self._next_vocabulary = None

    def _name(self, item: SceneObject, vocabulary: Vocabulary) -> None:
        earlier = self._namings.pop(item.id, None)
        # An object that is sure only by its name must not then be judged as leniently as one that is sure.
        parsed = replace(item, confidence=0.0) if earlier and earlier.confidence >= item.confidence else item
        if naming := vocabulary.name(self._embeddings[item.id], parsed, unlisted=self._open):
            self._namings[item.id] = naming
        self._named_as[item.id] = (item.name, item.doubtful)

    def _adopt_model(self) -> None:
        """Vectors that another model made, and a memory file brought, mean nothing to this one."""
        if (siglip := self._embedder.siglip) and siglip.fingerprint != self._model:
            if self._lessons:
                _log.warning(
                    "warning: the taught names were learned by another model, and must be taught again"
                )
            self._model, self._embeddings, self._lessons, self._shown = siglip.fingerprint, {}, {}, {}

    def _wait_for(self, job: "Future[_Result | None]") -> _Result:
        try:
            result = job.result(_LIVE_WAIT_SECONDS)
        except StillRunning:
            raise InputError("the naming model is still loading; try again shortly") from None
        if result is None:
            raise InputError(self.problem)
        return result


def _is_piece(item: SceneObject, scene: Scene) -> bool:
    """A doubtful region that overlaps a sure thing would be given its name, and be counted again."""
    return any(
        not (other.doubtful or other.kind.has(Trait.FURNISHING))
        and box_overlap(item.box2d, other.box2d) > _PIECE_SHARE
        for other in scene.objects
    )


def _embed(crop: Crop, siglip: Siglip) -> Embedding:
    return crop.embedding(siglip.encode_image(crop.image))


def _vocabulary(listed: Sequence[str], siglip: Siglip) -> Vocabulary:
    return Vocabulary(text_encoder(siglip), listed)


def _fused(earlier: Embedding | None, better: Embedding) -> Embedding:
    if earlier is None:
        return better
    vector = earlier.quality**2 * earlier.vector + better.quality**2 * better.vector
    return replace(better, vector=vector / np.linalg.norm(vector))
