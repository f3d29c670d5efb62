"""One-sentence captions of layouts and of the robot's scenes. Needs no torch."""

import re
from pathlib import Path

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.scene import Scene
from scene_describer.language.captions.grounding import Facts, GroundedWording, written
from scene_describer.language.captions.language_model import LanguageModel
from scene_describer.language.captions.object_layout import Layout
from scene_describer.language.captions.scene_layout import layout_facts, scene_layout
from scene_describer.language.captions.search import FreeWording, beam_search
from scene_describer.language.captions.weights import SHIPPED, load_weights, weights_path
from scene_describer.language.description import Description, Sentence

DEFAULT_VARIANT = "self-critical"
DEFAULT_BEAM_SIZE = 2
CAPTION_MODES = ("off", "add", "only")

_LARGEST_BEAM = 64
_STUTTER = re.compile(r"\b(\w+(?: \w+)+)(?: (?:and )?\1\b)+")
"""Training for CIDEr rewards "a sink and a sink". The paper's variants are left as they speak."""


class Captioner:
    def __init__(
        self,
        variant: str = DEFAULT_VARIANT,
        *,
        models: Path | None = None,
        beam_size: int = DEFAULT_BEAM_SIZE,
    ) -> None:
        """`models` is a folder that `train captioner` wrote, in place of the shipped one."""
        if not 1 <= beam_size <= _LARGEST_BEAM:
            raise InputError(f"the beam size is {beam_size}; it must be from 1 to {_LARGEST_BEAM}")
        self._network = LanguageModel(load_weights(weights_path(models or SHIPPED, variant)))
        self._beam_size, self._stutters = beam_size, variant == "self-critical"
        self._free = FreeWording(self._network.vocabulary)
        self._numbers = {word: number for number, word in enumerate(self._network.vocabulary)}
        self.architecture = self._network.architecture

    def caption(self, layout: Layout, image_vector: Array | None = None, *, grounded: bool = False) -> str:
        """Empty if there is nothing to go by. Unless `grounded`, the network may add what it finds likely."""
        sentence = self._say(layout, image_vector, layout_facts(layout) if grounded else None)
        return sentence.text if sentence else ""

    def caption_scene(self, scene: Scene, *, grounded: bool = True) -> Sentence | None:
        """None if no sure, visible object has a COCO category."""
        layout, facts = scene_layout(scene)
        return self._say(layout, scene.image_vector, facts if grounded else None) if layout else None

    def _say(self, layout: Layout, image_vector: Array | None, facts: Facts | None) -> Sentence | None:
        sees_image = self.architecture.image and image_vector is not None
        if not (sees_image or (layout and self.architecture.layout)) or (facts and not facts.kinds):
            return None
        start = self._network.start(layout, image_vector)
        if facts is None:
            text = " ".join(beam_search(self._network, start, self._free, self._beam_size))
            text = _STUTTER.sub(r"\1", text) if self._stutters else text
            return Sentence(written(text.replace(" 's", "'s")), "caption", ())
        wording = GroundedWording(facts, self._numbers)
        return wording.sentence(beam_search(self._network, start, wording, self._beam_size))


def with_caption(description: Description, caption: Sentence | None, mode: str) -> Description:
    """The gist before the paragraph (`add`) or in its place (`only`). Without a gist, the paragraph."""
    if mode not in CAPTION_MODES:
        raise InputError(f"unknown caption mode {mode!r}; choose from {', '.join(CAPTION_MODES)}")
    if caption is None or mode == "off":
        return description
    return Description((caption, *description.sentences) if mode == "add" else (caption,))
