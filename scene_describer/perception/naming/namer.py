"""Gives objects finer names than the parser's: from the ontology, from a user's list, and from lessons."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from concurrent.futures import TimeoutError as StillRunning
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.ontology import ROOT, key_of
from scene_describer.core.recognition import Embedding, Lesson, NameMemory, Naming, renamed
from scene_describer.core.scene import Scene, SceneObject
from scene_describer.perception.naming import selection
from scene_describer.perception.naming.crops import Crop, crop_of, view_quality
from scene_describer.perception.naming.embedder import Embedder
from scene_describer.perception.naming.lessons import MAX_LESSONS, MAX_VIEWS, recognise
from scene_describer.perception.naming.siglip import Siglip
from scene_describer.perception.naming.vocabulary import Vocabulary, text_encoder
from scene_describer.perception.threads import with_one_blas_thread

_MAX_CROPS, _MAX_LIVE_CROPS = 30, 6
"""For one frame of a recording, and waiting at any time for a live camera."""
_MAX_REMEMBERED = 4000  # More than a map holds.
_LIVE_WAIT_SECONDS = 20.0
_TAUGHT_CONFIDENCE = 0.9
_Result = TypeVar("_Result")

_log = logging.getLogger(__name__)


@dataclass
class _Record:
    """What is known of one object."""

    embedding: Embedding | None = None
    pending: Future[Embedding | None] | None = None
    naming: Naming | None = None
    parsed_as: tuple[str, bool] | None = None
    """The parser's name and doubt, when `naming` was chosen."""
    was_doubtful: bool = True
    """False once the parser alone has been sure of it."""
    detected: Naming | None = None
    """From the user's detector, which outranks the vocabulary."""
    lesson: str = ""
    """The key of the lesson that it was last known by."""
    shown: bool = False
    """Whether that is certain, because the user has pointed it out."""
    observations: int = 0


class Namer:
    """Looks at an object once, and again when a clearly better view comes. Not thread-safe."""

    def __init__(
        self, embedder: Embedder, *, open_vocabulary: bool = True, live: bool = False, preload: bool = False
    ) -> None:
        self.listed: tuple[str, ...] = ()
        """The user's own names, which may change at any time."""
        self._embedder, self._open, self._live = embedder, open_vocabulary, live
        self._preload = preload
        self._vocabulary: Vocabulary | None = None
        self._next_vocabulary: Future[Vocabulary | None] | None = None
        self._lessons: dict[str, Lesson] = {}
        self._model = ""
        self._tracked: dict[int, _Record] = {}
        self._records = self._tracked
        """Those of the latest frame's ids. A still has its own, since they mean nothing in the sequence."""
        self._deferred: Callable[[], None] | None = None
        """Embeds the rest of a still's objects."""

    @property
    def problem(self) -> str:
        return self._embedder.problem

    @property
    def busy(self) -> bool:
        """Whether a name is on its way."""
        return bool(self._next_vocabulary) or any(one.pending for one in [*self._tracked.values()])

    @property
    def memory(self) -> NameMemory:
        embeddings = {identity: one.embedding for identity, one in self._tracked.items() if one.embedding}
        return NameMemory(self._model, embeddings, self._namings(self._tracked), [*self._lessons.values()])

    def forget_objects(self) -> None:
        """For when ids start to mean other objects. Lessons are kept."""
        self._records = self._tracked = {}
        self._deferred = None

    def restore(self, memory: NameMemory) -> None:
        """Its objects replace the present ones, and its lessons join them."""
        usable = bool(memory.model) and self._model in ("", memory.model)
        if usable:
            self._model = memory.model
            self._lessons |= {key_of(lesson.naming.name): lesson for lesson in memory.lessons}
        self.forget_objects()
        for identity in memory.embeddings.keys() | memory.namings.keys():
            record = self._tracked[identity] = _Record(memory.embeddings.get(identity) if usable else None)
            if (naming := memory.namings.get(identity)) and key_of(naming.name) in self._lessons:
                record.lesson = key_of(naming.name)
            else:
                record.naming = naming

    def look(self, frame: Frame, scene: Scene) -> None:
        """Embeds the objects that are due."""
        self._records = {} if frame.stamp is None else self._tracked
        records = self._records
        for item in scene.objects:
            record = records[item.id] = records.pop(item.id, _Record())
            record.observations += 1
            if found := item.detection:
                record.detected = Naming(found.name, found.name, found.confidence)
        for item in scene.known_objects:
            if item.id in records:
                records[item.id] = records.pop(item.id)
        for identity in [*records][:-_MAX_REMEMBERED]:
            del records[identity]
        due = [one for one in scene.objects if self._is_due(one, scene) and selection.has_depth(one, frame)]
        # A walk pays for each object once. A still would pay for all, so the unlikely wait for a question.
        self._deferred = None
        if frame.stamp is None and not (self.listed or self._lessons):
            likely = {one.id for one in due if selection.is_likely_to_get_a_name(one, scene)}
            later = [one for one in due if one.id not in likely and not one.doubtful]
            self._deferred = partial(self._embed_all, frame, scene, later)
            due = [one for one in due if one.id in likely]
        self._embed_all(frame, scene, due)

    @with_one_blas_thread
    def names(self, scene: Scene) -> dict[int, Naming]:
        """By id, those that are known by now for the scene that was last looked at."""
        self._collect()
        present = {one.id: self._records[one.id] for one in scene.objects if one.id in self._records}
        for item in scene.objects:
            if self._vocabulary and (record := present.get(item.id)):
                self._name(item, record, self._vocabulary)
        shown = {one.lesson for one in present.values() if one.shown}
        others = {
            identity: one.embedding for identity, one in present.items() if one.embedding and not one.shown
        }
        known = recognise([lesson for key, lesson in self._lessons.items() if key not in shown], others)
        for identity in others:
            present[identity].lesson = key_of(known[identity].name) if identity in known else ""
        return self._namings(self._records)

    def named_still(self, frame: Frame, scene: Scene) -> Scene:
        self.look(frame, scene)
        return renamed(scene, self.names(scene))

    def teach(self, name: str, frame: Frame, scene: Scene, item: SceneObject) -> None:
        """Teaching a name again adds a view of its object. Teaching an object again changes its name."""
        key, record = key_of(name), self._records.setdefault(item.id, _Record())
        if item.kind.is_person:
            raise InputError("people are not recognised by their looks, so one cannot be given a name")
        if key not in self._lessons and len(self._lessons) >= MAX_LESSONS:
            raise InputError(f"at most {MAX_LESSONS} names can be taught; forget one first")
        if not selection.is_in_plain_view(item):
            raise InputError(f"object {item.id} is not in plain view; show it to the camera")
        view = self._wait_for(self._embedder.submit(partial(_embed, crop_of(frame, scene, item))))
        self._adopt_model()
        if record.shown and record.lesson != key:
            self.forget(record.lesson)
        earlier = record.detected or record.naming
        kind = (earlier.applied_to(item) if earlier else item).kind
        naming = Naming(name, kind.label, _TAUGHT_CONFIDENCE, "" if kind.name == ROOT else kind.name)
        views = self._lessons[key].views if key in self._lessons else []
        self._lessons[key] = Lesson(naming, [*views, view][-MAX_VIEWS:])
        _release(key, self._records.values())
        record.embedding, record.lesson, record.shown = record.embedding or view, key, True

    def forget(self, name: str) -> None:
        if self._lessons.pop(key := key_of(name), None) is None:
            taught = ", ".join(lesson.naming.name for lesson in self._lessons.values()) or "none"
            raise InputError(f"{name!r} was not taught; the taught names are: {taught}")
        _release(key, [*self._tracked.values(), *self._records.values()])

    def look_up(self, phrase: str, scene: Scene) -> list[int]:
        """The sure objects that look like the phrase, the best first. Raises InputError if it cannot tell."""
        if self._deferred:
            self._deferred()
            self._deferred = None
            self._collect()
        vocabulary, sure = self._vocabulary, [one for one in scene.objects if not one.doubtful]
        records = {one.id: self._records[one.id] for one in sure if one.id in self._records}
        embeddings = {identity: one.embedding for identity, one in records.items() if one.embedding}
        if vocabulary is None or not embeddings:
            raise InputError(self.problem or "no object has been looked at closely yet")
        job = self._embedder.submit(
            lambda _: vocabulary.resembling(phrase, [*embeddings.values()]), vital=False
        )
        ranked = sorted(zip(self._wait_for(job), embeddings, strict=True), reverse=True)
        found = [identity for score, identity in ranked if score > 0]
        if not found and any(one.kind.is_root and one.id not in embeddings for one in sure):
            raise InputError("some things have not been looked at closely")
        return found

    def close(self) -> None:
        self._embedder.close()

    def _namings(self, records: Mapping[int, _Record]) -> dict[int, Naming]:
        chosen = {
            identity: self._lessons[one.lesson].naming if one.lesson else one.detected or one.naming
            for identity, one in records.items()
        }
        return {identity: naming for identity, naming in chosen.items() if naming}

    def _embed_all(self, frame: Frame, scene: Scene, items: Iterable[SceneObject]) -> None:
        ranked = sorted(
            items, key=lambda one: (one.doubtful, not one.kind.is_root, -view_quality(one, scene))
        )
        waiting = sum(bool(one.pending) for one in self._records.values())
        for item in ranked[: max(0, _MAX_LIVE_CROPS - waiting) if self._live else _MAX_CROPS]:
            crop = crop_of(frame, scene, item)
            self._records[item.id].pending = self._embedder.submit(partial(_embed, crop))

    def _is_due(self, item: SceneObject, scene: Scene) -> bool:
        record = self._records[item.id]
        # A live camera passes over regions that last a single frame.
        fleeting = self._live and record.observations < 2
        if fleeting or record.pending or item.kind.is_person or not selection.is_in_plain_view(item):
            return False
        if record.embedding:
            return selection.is_better_view(item, scene, record.embedding)
        if selection.may_have_been_taught(item, self._lessons.values()):
            return True
        return not record.detected and (
            bool(self.listed) or (self._open and selection.may_get_a_finer_name(item, scene))
        )

    def _collect(self) -> None:
        for record in self._records.values():
            if record.pending and record.pending.done():
                view, record.pending = record.pending.result(), None
                if view:
                    self._adopt_model()
                    record.embedding, record.parsed_as = _fused(record.embedding, view), None
        outdated = self._vocabulary is None or self._vocabulary.listed != self.listed
        if outdated and not self._next_vocabulary and any(one.embedding for one in self._records.values()):
            self._next_vocabulary = self._embedder.submit(partial(_vocabulary, self.listed))
        if self._next_vocabulary and self._next_vocabulary.done():
            if vocabulary := self._next_vocabulary.result():
                if self._preload and self._vocabulary is None:  # So that no question waits for it.
                    self._embedder.submit(lambda siglip: siglip.prepare_for_texts(), vital=False)
                self._adopt_model()
                self._vocabulary = vocabulary
                for record in [*self._tracked.values(), *self._records.values()]:
                    record.parsed_as = None
            self._next_vocabulary = None

    def _name(self, item: SceneObject, record: _Record, vocabulary: Vocabulary) -> None:
        # An object that is sure only by its name must not then be judged as leniently as a sure one.
        outdone = record.naming is not None and record.naming.confidence >= item.confidence
        promoted = record.was_doubtful and outdone
        record.was_doubtful = item.doubtful or promoted
        if record.embedding and record.parsed_as != (parsed_as := (item.name, item.doubtful or promoted)):
            parsed = replace(item, confidence=0.0) if promoted else item
            record.naming = vocabulary.name(record.embedding, parsed, unlisted=self._open)
            record.parsed_as = parsed_as

    def _adopt_model(self) -> None:
        """Vectors that another model made, and a memory file brought, mean nothing to this one."""
        if (siglip := self._embedder.siglip) and siglip.fingerprint != self._model:
            if self._lessons:
                _log.warning("warning: another model learned the taught names; teach them again")
            self._model, self._lessons = siglip.fingerprint, {}
            for record in [*self._tracked.values(), *self._records.values()]:
                record.embedding, record.lesson, record.shown = None, "", False

    def _wait_for(self, job: "Future[_Result | None]") -> _Result:
        try:
            result = job.result(_LIVE_WAIT_SECONDS)
        except StillRunning:
            raise InputError("the naming model is still loading; try again shortly") from None
        if result is None:
            raise InputError(self.problem or "the text model cannot be run; see the log")
        return result


def _release(lesson: str, records: Iterable[_Record]) -> None:
    for record in records:
        if record.lesson == lesson:
            record.lesson, record.shown = "", False


def _embed(crop: Crop, siglip: Siglip) -> Embedding:
    return crop.embedding(siglip.encode_image(crop.image))


def _vocabulary(listed: Sequence[str], siglip: Siglip) -> Vocabulary:
    return Vocabulary(text_encoder(siglip), listed)


def _fused(earlier: Embedding | None, better: Embedding) -> Embedding:
    if earlier is None:
        return better
    vector = earlier.quality**2 * earlier.vector + better.quality**2 * better.vector
    return replace(better, vector=vector / np.linalg.norm(vector))
