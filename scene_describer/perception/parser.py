"""A frame in, a scene out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import as_vector
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene, View, Wall
from scene_describer.geometry.gravity import SAME_AXIS, estimate_up
from scene_describer.geometry.roll import quarter_turns, turn_matrix, turned_frame, turned_scene
from scene_describer.geometry.room_layout import Cells
from scene_describer.geometry.surface import sample_surface
from scene_describer.perception.appearance.coloring import colored
from scene_describer.perception.close_person import close_person, with_person
from scene_describer.perception.doubt import UNKNOWN_ROOM, shows_a_room, with_due_doubt
from scene_describer.perception.learned_instances import learned_instances
from scene_describer.perception.levelling import MAX_SLANT, Levelling
from scene_describer.perception.model_files import load_arrays
from scene_describer.perception.models import HEADS_FILE, ParserModels, load_models
from scene_describer.perception.network.backbone import find_weights, patch_grid
from scene_describer.perception.network.channels import SURFACE_PER_PATCH, geometry_input
from scene_describer.perception.network.parser_network import ParserNetwork
from scene_describer.perception.network.presets import PRESETS
from scene_describer.perception.objects import to_objects
from scene_describer.perception.orientation import ORIENTATION_FILE, OrientationHead, UpSearch
from scene_describer.perception.overlaps import without_overlaps
from scene_describer.perception.region_source import EncodedFrame, RegionSource
from scene_describer.perception.threads import with_one_blas_thread
from scene_describer.perception.vocabulary import SHIPPED_MODELS

_MIN_MEASURED_SHARE = 0.03
_DARK_LEVEL = 16
"""Of 255. Below it a pixel is mostly the sensor's noise."""
_MIN_LIT_SHARE = 0.1


class VisualParser:
    """`exact` gives small scenes exact inference."""

    def __init__(
        self,
        backbone: Path | None = None,
        models: Path | None = None,
        device: str = "auto",
        preset: str = "default",
        exact: bool = False,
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
        own_orientation = (folder / ORIENTATION_FILE).exists()
        self._orientation = OrientationHead.load(
            (folder if own_orientation else SHIPPED_MODELS) / ORIENTATION_FILE
        )
        self._preset, self._exact = PRESETS[preset], exact

    def parse(self, frame: Frame, sources: Sequence[RegionSource] = (), *, learned: bool = True) -> Scene:
        """The regions of `sources` become objects beside the `learned` instances, or in their place."""
        return interpret(self.encode(frame), self.models, self._exact, sources, learned)

    def encode(self, frame: Frame, cells: Cells | None = None) -> EncodedFrame:
        """The frame turned upright, after the network's pass.

        It starts from `orient`'s `cells`, and repeats the pass only if the image casts doubt on their up.
        """
        cells = cells or self.orient(frame)
        passes = {0: self._see_upright(frame, cells)}
        if _view(passes[0]) is not View.CLEAR:
            return passes[0]
        search, row = UpSearch(cells, frame.up_hint), 0
        while True:
            encoded = passes[row]
            search.weigh(self._orientation, encoded)
            if (row := search.next_row()) in passes:
                return self._levelled(passes[row])
            passes[row] = self._see_upright(frame, Cells.of(cells.surface, search.ups[row]))

    def orient(self, frame: Frame) -> Cells:
        """By the depth and the hint alone."""
        rows, columns = patch_grid(frame.camera.width, frame.camera.height, self._preset.depth_patches)
        shape = rows * SURFACE_PER_PATCH, columns * SURFACE_PER_PATCH
        surface = sample_surface(frame.depth, frame.camera, shape)
        return Cells.of(surface, estimate_up(surface, frame.up_hint))

    def see(self, frame: Frame, cells: Cells) -> EncodedFrame:
        grid = patch_grid(frame.camera.width, frame.camera.height, self._preset.color_patches)
        return EncodedFrame(
            frame, cells, self._network(frame.color, grid, geometry_input(frame.color, cells))
        )

    def _levelled(self, encoded: EncodedFrame) -> EncodedFrame:
        up = encoded.cells.rotation[2]
        if abs(up[0]) < MAX_SLANT:
            return encoded
        levelling = Levelling(encoded.frame.camera, up)
        level = levelling.level(encoded.frame)
        output = self.see(level, Cells.of(self.orient(level).surface, levelling.up)).output
        return replace(encoded, output=levelling.restore(output, encoded.cells.shape))

    def _see_upright(self, frame: Frame, cells: Cells) -> EncodedFrame:
        if turns := quarter_turns(up := cells.rotation[2]):
            frame = turned_frame(frame, turns)
            cells, up = self.orient(frame), turn_matrix(turns) @ up
            # Where it agrees, this estimate is kept: it is what an upright camera would have had.
            cells = cells if cells.rotation[2] @ up > SAME_AXIS else Cells.of(cells.surface, up)
        return replace(self.see(frame, cells), quarter_turns=turns)


@with_one_blas_thread
def interpret(
    encoded: EncodedFrame,
    models: ParserModels,
    exact: bool = False,
    sources: Sequence[RegionSource] = (),
    learned: bool = True,
) -> Scene:
    """In the pixels and the optical frame of the image as it came, before it was turned upright."""
    return turned_scene(_upright_scene(encoded, models, exact, sources, learned), -encoded.quarter_turns)


def _upright_scene(
    encoded: EncodedFrame, models: ParserModels, exact: bool, sources: Sequence[RegionSource], learned: bool
) -> Scene:
    frame, cells = encoded.frame, encoded.cells
    size, up, view = (frame.camera.width, frame.camera.height), as_vector(cells.rotation[2]), _view(encoded)
    if view is not View.CLEAR:
        return Scene(frame.name, UNKNOWN_ROOM, up, (), size, view=view, stamp=frame.stamp)
    instances, room, layout = learned_instances(encoded, models, exact)
    regions = [*(instances if learned else ()), *(one for source in sources for one in source(encoded))]
    regions = with_due_doubt([one for one in without_overlaps(regions, cells) if one.mask.any()], cells)
    person = close_person(encoded, models.categories)
    if person and learned:
        regions = with_person(regions, person, cells)
    if person or not shows_a_room(instances, encoded):
        room = UNKNOWN_ROOM
    level_axes = cells.rotation[:2].astype(float)
    return Scene(
        frame.name,
        room,
        up,
        to_objects(colored(regions, encoded, models.categories, models.attributes), encoded, layout),
        size,
        camera_height=-layout.floor,
        walls=tuple(Wall(as_vector(wall[:2] @ level_axes), float(wall[2])) for wall in layout.walls),
        stamp=frame.stamp,
        image_vector=encoded.output.image_vector,
    )


def _view(encoded: EncodedFrame) -> View:
    lit = np.maximum.reduce(encoded.frame.color[::16, ::16].T.copy()) >= _DARK_LEVEL
    if lit.mean() < _MIN_LIT_SHARE:
        return View.DARK
    return View.NO_DEPTH if encoded.cells.measured.mean() < _MIN_MEASURED_SHARE else View.CLEAR
