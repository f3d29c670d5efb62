"""Candidate regions with their cuboids, and the evidence that the classifiers read from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import Trait
from scene_describer.geometry.completion import SizePriors
from scene_describer.geometry.extents import Extents, measure_extents
from scene_describer.geometry.room_layout import Cells, RoomLayout, averaging, cell_counts, find_layout
from scene_describer.perception.cuboids.outlines import DEPTH_EDGE, Outlines
from scene_describer.perception.cuboids.regions import propose_regions
from scene_describer.perception.network.channels import ELEVATION, EMBEDDING, LOG_SIZE, OFFSET, SEED
from scene_describer.perception.vocabulary import Category, flags, having

GUESSES = 3
"""How many of its likeliest classes a region may take in the CRF."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """One row per region."""

    cells: Cells
    layout: RoomLayout
    cell_probabilities: Array
    masks: Array
    iou: Array
    containment: Array
    probabilities: Array
    guesses: Array
    extents: Extents
    cut_off: Array
    embeddings: Array
    voted_centers: Array
    voted_sizes: Array
    """The heads' own idea of the whole object: long side, short side and height."""
    geometry_features: Array
    shape_features: Array
    """Evidence that the region is one whole object, whatever its class."""

    def __len__(self) -> int:
        return len(self.masks)


def find_candidates(
    probabilities: Array, cues: Array, cells: Cells, categories: Sequence[Category], priors: SizePriors
) -> Candidates:
    """`probabilities` and `cues` are the network's output, with one row for each of the `cells`."""
    layout = _layout(probabilities, cues, cells, categories)
    is_object = np.array([bool(category.name) for category in categories])
    masks, iou, containment = propose_regions(probabilities, cues, cells, is_object)
    areas, mean = cell_counts(masks), averaging(masks)
    pooled = mean @ probabilities
    guesses = np.argsort(-pooled * is_object, axis=1, kind="stable")[:, :GUESSES]
    likeliest = guesses[:, 0]
    extents = measure_extents(
        masks, cells, layout, priors.reach[likeliest], having(categories, Trait.SEE_THROUGH)[likeliest]
    )

    votes = np.column_stack([cells.points + cues[:, OFFSET], cues[:, EMBEDDING]])
    mean_votes, mean_cues = mean @ votes, mean @ cues
    scatter = np.maximum(mean @ votes**2 - mean_votes**2, 0)
    rim = Outlines.of(masks, cells)
    outline = _outline(rim, probabilities, likeliest, votes[:, 3:].copy())
    sides = extents.high - extents.low
    log_sides = np.log(np.column_stack([sides[:, :2].max(axis=1), sides[:, :2].min(axis=1), sides[:, 2]]))
    heights = np.column_stack([extents.low[:, 2], extents.high[:, 2], extents.main_height]) - layout.floor
    to_walls = extents.boxes.center[:, :2] @ layout.walls[:, :2].T + layout.walls[:, 2]
    log_area = np.log(mean @ cells.widths**2 * areas)
    to_nearest_wall = to_walls.min(axis=1, initial=1.5).clip(0)
    geometry = [log_sides, heights.clip(-0.5, 3), extents.level_share, log_area, to_nearest_wall]
    shape = [
        np.log(areas / masks.shape[1]),
        log_area - 2 * np.log(priors.size[likeliest]).mean(axis=1),
        log_sides - np.log(priors.size[likeliest]),
        log_sides - mean_cues[:, LOG_SIZE],
        mean_cues[:, SEED],
        np.log(scatter[:, :3].sum(axis=1) + 1e-4) - 2 * mean_cues[:, LOG_SIZE.start],
        np.log(scatter[:, 3:].sum(axis=1) + 1e-3),
        logit((pooled @ is_object).clip(0.01, 0.99)),
        np.log(mean @ cells.widths),
        mean @ cells.measured,
        outline,
        (containment * (areas > areas[:, None])).max(axis=1, initial=0),
        (iou * (areas > areas[:, None])).max(axis=1, initial=0),
        (iou * (areas < areas[:, None])).max(axis=1, initial=0),
    ]
    return Candidates(
        cells=cells,
        layout=layout,
        cell_probabilities=probabilities,
        masks=masks,
        iou=iou,
        containment=containment,
        probabilities=pooled,
        guesses=guesses,
        extents=extents,
        cut_off=rim.cut_off(),
        embeddings=mean_votes[:, 3:],
        voted_centers=mean_votes[:, :3],
        voted_sizes=np.exp(mean_cues[:, LOG_SIZE]),
        geometry_features=np.column_stack(geometry),
        shape_features=np.column_stack(shape),
    )


def _layout(probabilities: Array, cues: Array, cells: Cells, categories: Sequence[Category]) -> RoomLayout:
    floor, wall = (
        probabilities @ flags(categories, labels) > 0.5
        for labels in (("floor", "floor mat"), ("wall", "picture"))
    )
    # With no floor in view, the heads still know how high a desk or a sink usually is.
    heights, elevations = cells.points[:, 2][cells.measured], cues[:, ELEVATION][cells.measured]
    unseen = min(np.median(heights - elevations), np.quantile(heights, 0.02))
    return find_layout(cells, floor, wall, float(unseen))


def _outline(rim: Outlines, probabilities: Array, classes: Array, embeddings: Array) -> Array:
    """Shares of each outline that meet the image's edge, something nearer, something farther and more of the
    same class, and the mean change of embedding across it."""
    change = np.einsum("nk->n", np.abs(embeddings.take(rim.beyond, 0) - embeddings.take(rim.cell, 0)))
    evidence = (
        rim.at_border,
        rim.depth_step < -DEPTH_EDGE,
        rim.depth_step > DEPTH_EDGE,
        probabilities[rim.beyond, classes[rim.region]] * ~rim.at_border,
        np.where(rim.at_border, 1, change.clip(max=8) / 8),
    )
    return np.column_stack([rim.mean(values) for values in evidence])
