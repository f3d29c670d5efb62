"""Lets the network see a level image where quarter turns leave it askew."""

import math
from dataclasses import replace
from itertools import product

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.frame import Frame
from scene_describer.perception.network.parser_network import NetworkOutput

MAX_SLANT = math.sin(math.radians(25))
"""Of up's x. The level image is smaller, which for a lesser roll costs about what it gains."""

_GRAY = (124, 116, 104)  # The mean colour, with which the heads' training views were padded.


class Levelling:
    """Turns an image about the optical axis until `up` has no x, and shrinks it to keep its corners."""

    def __init__(self, camera: Camera, up: Array) -> None:
        cosine, sine = np.array([-up[1], up[0]]) / np.hypot(up[0], up[1])
        turn = np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])
        to_slopes, self._size = turn @ np.linalg.inv(camera.matrix), np.array([camera.width, camera.height])
        corners = np.array(list(product((0, camera.width), (0, camera.height), (1,)))) @ to_slopes[:2].T
        focal = float((self._size / np.ptp(corners, axis=0)).min())
        cx, cy = (self._size / 2 - focal * corners.mean(axis=0)).tolist()
        self._camera = replace(camera, fx=focal, fy=focal, cx=cx, cy=cy)
        self._warp = (self._camera.matrix @ to_slopes)[:2]
        self.up = turn @ up
        """In the level image's optical frame."""

    def level(self, frame: Frame) -> Frame:
        size = frame.camera.width, frame.camera.height
        color = cv2.warpAffine(frame.color, self._warp, size, borderValue=_GRAY)
        depth = cv2.warpAffine(frame.depth, self._warp, size, flags=cv2.INTER_NEAREST)
        return Frame(color, depth, self._camera)

    def restore(self, output: NetworkOutput, shape: tuple[int, int]) -> NetworkOutput:
        """On the cells of the image as it was. The cues are in the upright frame, which is the same."""
        cells, tokens = self._sources(shape), output.tokens
        tokens = tokens.reshape(-1, tokens.shape[2])[self._sources(tokens.shape[:2])].reshape(tokens.shape)
        return NetworkOutput(output.probabilities[cells], output.cues[cells], tokens, output.image_vector)

    def _sources(self, shape: tuple[int, ...]) -> Array:
        """For each cell of a grid over the image, the one over the level image that shows the same."""
        step = self._size / shape[::-1]
        pixels = (np.indices(shape)[::-1].reshape(2, -1).T + 0.5) * step
        columns, rows = ((pixels @ self._warp[:, :2].T + self._warp[:, 2]) // step).astype(int).T
        return np.ravel_multi_index((rows, columns), shape, mode="clip")
