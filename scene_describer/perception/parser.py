"""A frame in, a scene out."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from scene_describer.core.arrays import as_vector
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.scene import Room, Scene, SceneObject, View, Wall
from scene_describer.geometry.extents import measure_extents
from scene_describer.geometry.gravity import estimate_up
from scene_describer.geometry.room_layout import Cells
from scene_describer.geometry.surface import sample_surface
from scene_describer.geometry.upright import to_cuboids
from scene_describer.perception.appearance.attributes import judge_attributes, measure_appearance
from scene_describer.perception.appearance.saliency import judge_saliency, saliency_evidence
from scene_describer.perception.crf.potentials import room_features
from scene_describer.perception.crf.selection import select_objects, without_doubles
from scene_describer.perception.cuboids.candidates import Candidates, find_candidates
from scene_describer.perception.cuboids.regions import connected_pieces, pixel_boxes
from scene_describer.perception.model_files import load_arrays
from scene_describer.perception.models import HEADS_FILE, ParserModels, load_models
from scene_describer.perception.network.backbone import find_weights, patch_grid
from scene_describer.perception.network.channels import SURFACE_PER_PATCH, geometry_input
from scene_describer.perception.network.parser_network import NetworkOutput, ParserNetwork
from scene_describer.perception.network.presets import PRESETS
from scene_describer.perception.vocabulary import SHIPPED_MODELS, flags

MAX_OBJECTS = 48

_MIN_CONFIDENCE = 0.05
_MIN_MEASURED_SHARE = 0.03
_DARK_LEVEL = 16
_MIN_LIT_SHARE = 0.1
_MAX_UNNAMED = 8
_THREAD_POOLS = ThreadpoolController()


@dataclass(frozen=True, eq=False)
class EncodedFrame:
    """A frame after the network's pass."""

    frame: Frame
    cells: Cells
    output: NetworkOutput


class VisualParser:
    """`exact` gives small scenes exact inference; `unnamed` reports things of no known class too."""

    def __init__(
        self,
        backbone: Path | None = None,
        models: Path | None = None,
        device: str = "auto",
        preset: str = "default",
        exact: bool = False,
        unnamed: bool = False,
    ) -> None:
        if preset not in PRESETS:
            raise InputError(f"unknown preset '{preset}'; choose from {', '.join(PRESETS)}")
        folder = models or SHIPPED_MODELS
        self.models = load_models(folder)
        if len(load_arrays(folder / HEADS_FILE)[0].get("fine_classes.bias", ())) != len(
            self.models.categories
        ):
            raise InputError(f"the files in {folder} are not from one run of `train vision`")
        self._network = ParserNetwork(find_weights(backbone), folder / HEADS_FILE, device)
        self._preset, self._exact, self._unnamed = PRESETS[preset], exact, unnamed

    def parse(self, frame: Frame) -> Scene:
        return interpret(self.see(frame, self.orient(frame)), self.models, self._exact, self._unnamed)

    def orient(self, frame: Frame) -> Cells:
        rows, columns = patch_grid(frame.camera.width, frame.camera.height, self._preset.depth_patches)
        surface = sample_surface(
            frame.depth, frame.camera, (rows * SURFACE_PER_PATCH, columns * SURFACE_PER_PATCH)
        )
        return Cells.of(surface, estimate_up(surface, frame.up_hint))

    def see(self, frame: Frame, cells: Cells) -> EncodedFrame:
        grid = patch_grid(frame.camera.width, frame.camera.height, self._preset.color_patches)
        return EncodedFrame(
            frame, cells, self._network(frame.color, grid, geometry_input(frame.color, cells))
        )


# After a product, BLAS's idle threads spin on the cores that the next frame's network needs.
@_THREAD_POOLS.wrap(limits=1, user_api="blas")
def interpret(sight: EncodedFrame, models: ParserModels, exact: bool = False, unnamed: bool = False) -> Scene:
    frame, cells, output = sight.frame, sight.cells, sight.output
    size, up, view = (frame.camera.width, frame.camera.height), as_vector(cells.rotation[2]), _view(sight)
    if view is not View.CLEAR:
        return Scene(frame.name, Room("room", 0.0), up, (), size, view=view, stamp=frame.stamp)

    labeller, categories = models.labeller, models.categories
    candidates = find_candidates(output.probabilities, output.cues, cells, categories, labeller.priors)
    selection = select_objects(
        candidates, room_features(output), labeller.potentials, labeller.crf_weights, labeller.priors, exact
    )
    confidences = without_doubles(labeller.confidence.probability(selection.evidence), selection)
    masks = candidates.masks[selection.regions]
    appearance = measure_appearance(
        frame.color,
        output,
        cells,
        masks,
        selection.classes,
        candidates.extents[selection.regions],
        candidates.cut_off[selection.regions],
        candidates.layout.floor,
        categories,
        labeller.priors,
    )
    attributes = judge_attributes(appearance, models.attributes, categories)
    evidence = saliency_evidence(appearance, masks, cells.shape, selection.boxes, len(categories))
    saliencies = judge_saliency(evidence, selection.classes, selection.room_beliefs, models.saliency)

    rotation = cells.rotation.astype(float)
    cuboids, boxes2d = to_cuboids(selection.boxes, rotation), pixel_boxes(masks, cells.shape, size)
    ranked = [row for row in np.argsort(-confidences, kind="stable") if confidences[row] >= _MIN_CONFIDENCE]
    objects = [
        SceneObject(
            number,
            categories[selection.classes[row]].label,
            categories[selection.classes[row]].name,
            float(confidences[row]),
            float(saliencies[row]),
            cuboids[row],
            boxes2d[row],
            *attributes[row],
        )
        for number, row in enumerate(ranked[:MAX_OBJECTS], start=1)
    ]
    if unnamed:
        objects += _unnamed_objects(sight, candidates, models, first_id=len(objects) + 1)
    room = int(selection.room_beliefs.argmax())
    return Scene(
        frame.name,
        Room(models.rooms[room], float(selection.room_beliefs[room])),
        up,
        tuple(objects),
        size,
        camera_height=-candidates.layout.floor,
        walls=tuple(
            Wall(as_vector(wall[:2] @ rotation[:2]), float(wall[2])) for wall in candidates.layout.walls
        ),
        stamp=frame.stamp,
        image_vector=output.image_vector,
    )


def _view(sight: EncodedFrame) -> View:
    lit = np.maximum.reduce(sight.frame.color[::16, ::16].T.copy()) >= _DARK_LEVEL
    if lit.mean() < _MIN_LIT_SHARE:
        return View.DARK
    return View.NO_DEPTH if sight.cells.measured.mean() < _MIN_MEASURED_SHARE else View.CLEAR


def _unnamed_objects(
    sight: EncodedFrame, candidates: Candidates, models: ParserModels, first_id: int
) -> Iterator[SceneObject]:
    """Always doubtful, so they are spoken of only once something else names them."""
    share = sight.output.probabilities @ flags(models.categories, ("otherprop", "otherfurniture"))
    masks = connected_pieces(np.where(share > 0.4, 0, -1), sight.cells)[:_MAX_UNNAMED]
    reach, see_through = np.ones(len(masks)), np.zeros(len(masks), bool)
    boxes = measure_extents(masks, sight.cells, candidates.layout, reach, see_through).boxes
    size = sight.frame.camera.width, sight.frame.camera.height
    cuboids = to_cuboids(boxes, sight.cells.rotation.astype(float))
    found = zip(masks, cuboids, pixel_boxes(masks, sight.cells.shape, size), strict=True)
    for number, (mask, cuboid, box2d) in enumerate(found, start=first_id):
        yield SceneObject(number, "otherprop", "object", float(share[mask].mean()) / 2, 0.3, cuboid, box2d)
