"""Measured motions between keyframes, each with its error, and the poses that fit them all best."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from scene_describer.core.arrays import Array

_TYPICAL_RANGE = 2.0  # Metres, at which the error of a turn is counted.
_UP_ERROR = np.radians(2.5)  # Of one frame's up vector.
_UP_OUTLIER = np.radians(6)  # One that is further from the pose's own is a slanted surface's.
_RIGID = 1e8  # The information of what must not move.


@dataclass(frozen=True, eq=False)
class Motion:
    """A rigid transform that knows its error."""

    matrix: Array
    covariance: Array
    """6x6, of a small turn and travel in the frame that it leads to."""

    @classmethod
    def known_to(cls, matrix: Array, radians: float, metres: float) -> "Motion":
        return cls(matrix, np.diag([radians**2] * 3 + [metres**2] * 3))

    def __matmul__(self, other: "Motion") -> "Motion":
        return Motion(self.matrix @ other.matrix, self.covariance + _carried(other.covariance, self.matrix))

    @property
    def inverse(self) -> "Motion":
        matrix = np.linalg.inv(self.matrix)
        return Motion(matrix, _carried(self.covariance, matrix))

    def error_at(self, point: Array | Sequence[float] = (0, 0, _TYPICAL_RANGE)) -> float:
        """Metres, along the worst direction, for a point in the frame that it leads to."""
        slopes = np.hstack([-_cross_matrix(point), np.eye(3)])
        return float(np.sqrt(np.linalg.eigvalsh(slopes @ self.covariance @ slopes.T)[-1]))


@dataclass(frozen=True, eq=False)
class Link:
    """The motion from one keyframe's optical frame to another's. Both are given by their index."""

    reference: int
    view: int
    motion: Motion

    @cached_property
    def error(self) -> float:
        return self.motion.error_at()

    def leading_to(self, index: int) -> "Link":
        return self if self.reference == index else Link(self.view, self.reference, self.motion.inverse)


def mean_pose(estimates: Sequence[tuple[Array, Motion]]) -> Array:
    """Of a camera, from the poses of several references and its motion to each. They must nearly agree."""
    first = estimates[0][0] @ estimates[0][1].matrix
    to_camera, information, pull = np.linalg.inv(first), np.zeros((6, 6)), np.zeros(6)
    for reference, motion in estimates:
        local = to_camera @ reference
        offset, weight = local @ motion.matrix, np.linalg.inv(_carried(motion.covariance, local))
        information += weight
        pull += weight @ step_of(offset)
    return first @ small_motion(np.linalg.solve(information, pull))


def combined(first: Motion, second: Motion) -> Motion:
    """From two measurements of one motion."""
    information = np.linalg.inv(first.covariance) + np.linalg.inv(second.covariance)
    return Motion(mean_pose([(np.eye(4), first), (np.eye(4), second)]), np.linalg.inv(information))


def small_motion(step: Array) -> Array:
    """The transform of a rotation vector and a translation."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = cv2.Rodrigues(step[:3])[0], step[3:]
    return matrix


def step_of(matrix: Array) -> Array:
    """The inverse of `small_motion`."""
    return np.append(cv2.Rodrigues(matrix[:3, :3])[0], matrix[:3, 3])


def drift_from(index: int, links: Sequence[Link], count: int) -> Array:
    """For each keyframe, the error in metres that adds up along the best chain of links to this one."""
    ends = np.array([(link.reference, link.view) for link in links], np.int32).reshape(-1, 2).T
    graph = coo_array((np.square([link.error for link in links]), tuple(ends)), shape=(count, count))
    return np.sqrt(dijkstra(graph.tocsr(), directed=False, indices=index))


def without_keyframe(links: Sequence[Link], index: int) -> list[Link]:
    """Its neighbours stay linked by way of the nearest of them, and later indices move down."""
    own = [link.leading_to(index) for link in links if index in (link.reference, link.view)]
    kept = {
        frozenset((one.reference, one.view)): one for one in links if index not in (one.reference, one.view)
    }
    if own:
        heir = min(own, key=lambda link: link.error)
        for link in own:
            if link.view != heir.view:
                bridge = Link(heir.view, link.view, heir.motion.inverse @ link.motion)
                rival = kept.get(pair := frozenset((heir.view, link.view)), bridge)
                kept[pair] = min(rival, bridge, key=lambda one: one.error)
    return [
        Link(one.reference - (one.reference > index), one.view - (one.view > index), one.motion)
        for one in kept.values()
    ]


def optimised(poses: Sequence[Array], links: Sequence[Link], ups: Sequence[Array | None]) -> list[Array]:
    """Poses that fit the links and the up vectors, with z up. The first keeps its place and heading."""
    import open3d  # Slow to load, and a camera that stays in one place never needs it.

    registration = open3d.pipelines.registration
    graph, world = registration.PoseGraph(), len(poses)
    graph.nodes.extend([registration.PoseGraphNode(pose) for pose in (*poses, np.eye(4))])

    def tie(reference: int, view: int, motion: Array, information: Array) -> None:
        graph.edges.append(registration.PoseGraphEdge(reference, view, np.linalg.inv(motion), information))

    for link in links:
        tie(link.reference, link.view, link.motion.matrix, np.linalg.inv(link.motion.covariance))
    tie(world, 0, poses[0], np.diag([1.0, 1.0] + [_RIGID] * 4))
    for index, (pose, up) in enumerate(zip(poses, ups, strict=True)):
        if up is not None and (measured := pose[:3, :3] @ up)[2] > np.cos(_UP_OUTLIER):
            levelled = small_motion(np.append(np.cross(measured, (0, 0, 1)), np.zeros(3))) @ pose
            tie(world, index, levelled, np.diag([_UP_ERROR**-2] * 2 + [0] * 4))
    criteria = registration.GlobalOptimizationConvergenceCriteria()
    criteria.max_iteration, criteria.min_relative_residual_increment = 4, 1e-2
    with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):
        registration.global_optimization(
            graph,
            registration.GlobalOptimizationGaussNewton(),
            criteria,
            registration.GlobalOptimizationOption(reference_node=world),
        )
    fitted = [np.array(node.pose) for node in graph.nodes][:world]
    return fitted if np.isfinite(fitted).all() else list(poses)


def _carried(covariance: Array, matrix: Array) -> Array:
    """Into the frame that `matrix` leads to."""
    adjoint = np.zeros((6, 6))
    adjoint[:3, :3] = adjoint[3:, 3:] = matrix[:3, :3]
    adjoint[3:, :3] = _cross_matrix(matrix[:3, 3]) @ matrix[:3, :3]
    return adjoint @ covariance @ adjoint.T


def _cross_matrix(vector: Array | Sequence[float]) -> Array:
    x, y, z = vector
    return np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
