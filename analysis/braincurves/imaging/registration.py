"""Affine registration of a brain to the template."""

from typing import Any

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from scipy import ndimage

from braincurves.core.errors import InputError
from braincurves.imaging import template
from braincurves.imaging.grids import MNI_2MM, resample
from braincurves.imaging.volumes import Volume

_SEED = 1  # ITK takes 0 to mean the clock


def register(brain: Volume) -> np.ndarray:
    """The 4 × 4 matrix from the template's millimetres to those of a skull-stripped scan."""
    import SimpleITK as sitk

    fixed = template.intensities()
    centre = _centre(fixed, MNI_2MM.affine)
    centring = from_matvec(np.eye(3), _centre(brain.values.clip(0), brain.affine) - centre)
    # ITK sees both images on one grid, so a header's rotation or shear never reaches it.
    moving = resample(brain, MNI_2MM, centring)

    affine = sitk.AffineTransform(3)
    affine.SetCenter(centre.tolist())
    method = sitk.ImageRegistrationMethod()
    method.SetMetricAsCorrelation()
    method.SetMetricSamplingStrategy(method.RANDOM)
    method.SetMetricSamplingPercentage(0.2, _SEED)
    method.SetInterpolator(sitk.sitkLinear)
    method.SetOptimizerAsRegularStepGradientDescent(
        learningRate=2.0, minStep=0.01, numberOfIterations=200, gradientMagnitudeTolerance=1e-8
    )
    method.SetOptimizerScalesFromPhysicalShift()
    method.SetShrinkFactorsPerLevel([4, 2])
    method.SetSmoothingSigmasPerLevel([4, 2])
    method.SetInitialTransform(affine, inPlace=True)
    # Sums over threads round differently, and a result must not depend on the machine's cores.
    threads = sitk.ProcessObject.GetGlobalDefaultNumberOfThreads()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    method.SetNumberOfThreads(1)
    method.SetNumberOfWorkUnits(1)
    try:
        method.Execute(_as_itk(fixed), _as_itk(moving / moving.max()))
    except RuntimeError:
        raise InputError("could not be registered. Check that it is a T1 scan.") from None
    finally:
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads)
    matrix = np.reshape(affine.GetMatrix(), (3, 3))
    return centring @ from_matvec(matrix, centre + affine.GetTranslation() - matrix @ centre)


def _centre(values: np.ndarray, affine: np.ndarray) -> np.ndarray:
    return apply_affine(affine, ndimage.center_of_mass(values))


def _as_itk(values: np.ndarray) -> Any:
    import SimpleITK as sitk

    image = sitk.GetImageFromArray(values.T)
    image.SetOrigin(MNI_2MM.origin)
    image.SetSpacing([MNI_2MM.spacing] * 3)
    return image
