"""The compiled loops against SciPy."""

import numpy as np
import pytest
from nibabel.affines import from_matvec
from nibabel.eulerangles import euler2mat
from scipy import ndimage

from braincurves.imaging.grids import Grid, resample
from braincurves.imaging.pieces import Pieces
from braincurves.imaging.volumes import Volume


@pytest.mark.parametrize("nearest", [False, True])
@pytest.mark.parametrize("dtype", ["u1", ">f4", "i4"])
def test_oblique_resampling_is_scipys(dtype, nearest):
    values = np.random.default_rng(0).uniform(0, 255, (12, 13, 14)).astype(dtype)[::-1]
    to_voxels = from_matvec(1.013 * euler2mat(0.1, 0.2, 0.3), [-2.1, -1.3, -2.7])
    grid = Grid((17, 18, 19), (0, 0, 0), 1)
    expected = ndimage.affine_transform(
        values, to_voxels, 0, grid.shape, np.float32, 1 - nearest, "grid-constant"
    )
    found = resample(Volume(values, np.eye(4)), grid, to_voxels, nearest=nearest)
    np.testing.assert_allclose(found, expected, rtol=2e-7)


@pytest.mark.parametrize("shape", [(11, 12, 13), (1, 9, 9), (9, 1, 9), (9, 9, 1)])
@pytest.mark.parametrize("n_labels", [1, 3])
def test_pieces_are_scipys_in_its_order(shape, n_labels):
    labels = np.random.default_rng(0).integers(0, n_labels + 1, shape)
    pieces = Pieces(labels)
    for label in range(1, n_labels + 1):
        own, expected = pieces.labels == label, ndimage.label(label == labels.T)[0].T
        np.testing.assert_array_equal(pieces.numbered(own.cumsum() * own), expected)
        np.testing.assert_array_equal(pieces.sizes[own], np.bincount(expected.ravel())[1:])
