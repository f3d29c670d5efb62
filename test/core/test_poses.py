import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from scene_describer.core.poses import rotation_matrix, to_quaternion

HALF_TURNS = Rotation.from_rotvec(np.pi * np.array([[1, 0, 0], [0, 0.6, -0.8], [0, 0, 0], [0, 0, 1 - 1e-7]]))


@pytest.mark.parametrize(
    "rotations", [Rotation.from_quat(np.random.default_rng(0).normal(size=(200, 4))), HALF_TURNS]
)
def test_rotations_agree_with_scipy(rotations):
    for quaternion, matrix in zip(rotations.as_quat(), rotations.as_matrix(), strict=True):
        assert rotation_matrix(quaternion) == pytest.approx(matrix, abs=1e-9)
        assert rotation_matrix(to_quaternion(matrix)) == pytest.approx(matrix, abs=1e-6)
        assert to_quaternion(matrix)[3] > -1e-9
