"""Pictures that may be published: the template, and means over a whole cohort."""

from pathlib import Path

import numpy as np

from braincurves.data.catalog import derived, sources
from braincurves.files import replacing
from braincurves.imaging import drawing, template
from braincurves.imaging.connectomes import as_matrix
from braincurves.imaging.grids import MNI_1MM, MNI_3MM, resample
from braincurves.imaging.volumes import Volume

CREDITS = {
    "mean_slices": "Mean of the IXI scans (brain-development.org/ixi-dataset), as segmented by "
    "NiChart (CBICA), registered and smoothed. CC BY-SA 3.0.",
    "grey_matter": "The ICBM152 2009a template (Fonov et al., 2011), as shipped with nilearn.",
    "mean_connectome": "Mean of ABIDE Preprocessed connectomes (Di Martino et al., 2014; "
    "Craddock et al., 2013). CC BY-NC-SA 3.0.",
}
"""The line that goes under each function's picture."""


def mean_slices(path: Path) -> Path:
    """The mean axial, coronal and sagittal slice of all IXI scans, as the models receive them."""
    means = [_mean(derived.ixi_features(plane)) for plane in drawing.PLANES]
    white = max(mean.max() for mean in means)
    return _write(path, drawing.side_by_side([drawing.grey(mean, white) for mean in means]), 2)


def grey_matter(path: Path) -> Path:
    """The voxels that `extract voxels` takes, in orange on the template's three planes."""
    brain = template.intensities("t1", MNI_1MM)
    mask = resample(Volume(template.grey_matter_mask(), MNI_3MM.affine), MNI_1MM, nearest=True)
    pictures = []
    for plane in drawing.PLANES:
        picture = drawing.grey(drawing.central(brain, plane), 1)
        inside = drawing.central(mask, plane) > 0
        picture[inside] = 0.6 * picture[inside] + 0.4 * np.array(drawing.ORANGE)
        pictures.append(picture)
    return _write(path, drawing.side_by_side(pictures), 1)


def mean_connectome(path: Path) -> Path:
    """ABIDE's mean partial correlations: left, then right parcels, each from back to front."""
    with np.load(sources.ABIDE_SERIES.fetch()) as packed:
        x, y, _ = packed["parcel_centroid_mni"].T
    order = np.lexsort((y, x > 0))
    matrix = as_matrix(_mean(derived.abide_connectomes()))
    return _write(path, drawing.heat_map(matrix[np.ix_(order, order)]), 3)


def _mean(features: Path) -> np.ndarray:
    with np.load(features) as arrays:
        return arrays["X"].mean(axis=0)


def _write(path: Path, picture: np.ndarray, zoom: int) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_bytes(drawing.png(picture.repeat(zoom, axis=0).repeat(zoom, axis=1)))
    return path
