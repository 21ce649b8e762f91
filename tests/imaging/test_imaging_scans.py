"""Scans here are simulated from the template, unless a test asks for real data."""

import gzip

import nibabel as nib
import numpy as np
import pytest
from nibabel.affines import apply_affine, from_matvec
from nibabel.eulerangles import euler2mat
from nibabel.orientations import axcodes2ornt
from scipy import ndimage

from braincurves.core.errors import InputError
from braincurves.imaging import template
from braincurves.imaging.grids import MNI_2MM, MNI_3MM
from braincurves.imaging.registration import register
from braincurves.imaging.scans import Scans
from braincurves.imaging.volumes import Volume, read_volume

MOVED = from_matvec(euler2mat(0.1, -0.05, 0.25) * [0.9, 0.95, 0.9], [12, 30, -25])


@pytest.fixture(scope="module")
def brain():
    """Brighter on the right, so that a swap of sides would show."""
    noise = np.random.default_rng(0).normal(1, 0.05, MNI_2MM.shape)
    ramp = np.linspace(0.8, 1.2, 91)[:, None, None]
    return (800 * template.intensities() * noise * ramp).astype(np.int16)


@pytest.fixture
def measure(tmp_path):
    def measure(image, name="scan.nii", **options):
        nib.save(image, tmp_path / name)
        return Scans(**options).measure(tmp_path / name, tmp_path)

    return measure


def nifti(values, affine=MNI_2MM.affine):
    return nib.Nifti1Image(values, affine)


def turned(image, codes):
    return image.as_reoriented(
        nib.orientations.ornt_transform(axcodes2ornt("RAS"), axcodes2ornt(codes))
    )


def with_slope(brain):
    image = nifti(brain * 0.37)
    image.set_data_dtype(np.int16)
    return image


def in_metres(brain):
    image = nifti(brain, np.diag([1e-3, 1e-3, 1e-3, 1]) @ MNI_2MM.affine)
    image.header.set_xyzt_units("meter")
    return image


SAME_BRAIN = {
    "las.nii": lambda brain: turned(nifti(brain), "LAS"),
    "zipped.nii.gz": nifti,
    "lia.mgz": lambda brain: nib.MGHImage.from_image(turned(nifti(brain), "LIA")),
    "fourth_axis.nii": lambda brain: nifti(brain[..., None]),
    "slope.nii": with_slope,
    "metres.nii": in_metres,
    "nifti2.nii": lambda brain: nib.Nifti2Image(brain, MNI_2MM.affine),
}


@pytest.mark.parametrize("name", SAME_BRAIN)
def test_the_same_brain_gives_the_same_features(name, brain, measure):
    row = measure(SAME_BRAIN[name](brain), name)
    assert (row.check.fault, row.check.remarks) == ("", ())
    np.testing.assert_allclose(row.values, measure(nifti(brain)).values, atol=2e-4)


@pytest.mark.parametrize(
    "to_grid",
    [
        np.eye(4),
        from_matvec(np.diag([0.7, 0.7, 1.5]), [0.3, -0.2, 0.1]),
        from_matvec(euler2mat(x=0.03) + 0.02 * np.eye(3, k=1)),
    ],
    ids=["on the grid", "anisotropic", "oblique and sheared"],
)
def test_voxels_match_nilearn(to_grid, brain, measure):
    from nilearn import image, masking

    shape = np.ceil(MNI_2MM.shape / np.diag(to_grid)[:3]).astype(int)
    values = ndimage.affine_transform(brain, to_grid, 0, shape, np.float32, order=1)
    scan = nifti(values, MNI_2MM.affine @ to_grid)
    mask = nifti(template.grey_matter_mask().astype(np.int8), MNI_3MM.affine)
    smoothed = image.smooth_img(image.resample_img(scan, MNI_2MM.affine, MNI_2MM.shape), 8)
    expected = masking.apply_mask(image.resample_to_img(smoothed, mask), mask)
    found = measure(scan).values
    assert np.corrcoef(found, expected)[0, 1] > 0.999
    assert expected.mean() / found.mean() == pytest.approx(np.median(brain[brain > 0]), rel=0.02)


def test_the_grey_matter_mask_is_nilearns():
    from nilearn.datasets import load_mni152_gm_mask

    theirs = load_mni152_gm_mask(resolution=3)
    np.testing.assert_array_equal(theirs.affine, MNI_3MM.affine)
    np.testing.assert_array_equal(theirs.get_fdata(), template.grey_matter_mask())


def test_slices_are_central_and_upright(brain, measure):
    smoothed = ndimage.gaussian_filter(brain / np.median(brain[brain > 0]), 8 / 2.3548 / 2)
    planes = {"axial": smoothed[:, :, 45], "coronal": smoothed[:, 54], "sagittal": smoothed[45]}
    for plane, expected in planes.items():
        found = measure(nifti(brain), plane=plane).values
        np.testing.assert_allclose(found, expected.T[::-1], atol=0.015)
        assert found[found != 0].min() > 1e-3


def test_the_sform_wins_with_a_remark(brain, measure):
    image = nifti(brain)
    image.header.set_qform(MOVED @ MNI_2MM.affine, code=1)
    row = measure(image)
    assert "qform and an sform that disagree" in row.check.remarks[0]
    np.testing.assert_array_equal(row.values, measure(nifti(brain)).values)


def test_nan_is_outside_the_brain_with_a_remark(brain, measure):
    row = measure(nifti(np.where(brain > 0, brain, np.nan)))
    assert "NaN" in row.check.remarks[0]
    np.testing.assert_array_equal(row.values, measure(nifti(brain)).values)


def with_skull(brain):
    head = ndimage.binary_dilation(brain > 0, iterations=12)
    return np.where(brain > 0, brain, head * np.int16(300))


@pytest.mark.parametrize("prepare", [np.copy, with_skull])
def test_a_native_scan_needs_register(prepare, brain, measure):
    row = measure(nifti(prepare(brain), MOVED @ MNI_2MM.affine))
    assert "--register" in row.check.fault
    assert not row.values.size


def test_an_aligned_head_gives_the_brains_scale(brain, measure):
    head, stripped = measure(nifti(with_skull(brain))), measure(nifti(brain))
    assert (head.check.fault, head.check.dice) == ("", None)
    assert np.median(head.values / stripped.values) == pytest.approx(1, abs=0.01)


def test_other_contrasts_in_mni_space(measure):
    assert not measure(nifti(template.intensities("gm"))).check.fault
    noise = nifti(np.random.default_rng(0).random(MNI_2MM.shape, np.float32))
    assert "--assume-aligned" in measure(noise).check.fault
    assert measure(noise, assume_aligned=True).values.size == template.grey_matter_mask().sum()


@pytest.mark.parametrize(
    ("tissue", "sigma", "unit"),
    [("gm", 0, 1.4), ("gm", 1.7, 1), ("gm", 0, 255), ("wm", 0, 1), ("wm", 1.7, 1), ("csf", 0, 1)],
)
def test_tissue_maps_keep_their_scale(tissue, sigma, unit, measure):
    inside = template.intensities(tissue) * template.brain_mask()
    values = unit * ndimage.gaussian_filter(inside, sigma)
    row = measure(nifti(values), plane="axial")
    assert (row.check.fault, row.check.dice) == ("", None)
    expected = ndimage.gaussian_filter(values, 8 / 2.3548 / 2)[:, :, 45].T[::-1]
    inside = row.values != 0
    np.testing.assert_allclose(row.values[inside], expected[inside], atol=0.002 * unit)


def test_a_scan_is_rescaled_in_any_unit_unless_told_not_to(brain, measure):
    usual = measure(nifti(brain)).values
    np.testing.assert_allclose(measure(nifti(brain / 900)).values, usual, atol=1e-5)
    kept = measure(nifti(brain), rescale=False).values
    assert kept.sum() / usual.sum() == pytest.approx(np.median(brain[brain > 0]), rel=0.02)
    t2 = np.where(template.brain_mask(), 1300.0 - brain, 0)
    np.testing.assert_allclose(measure(nifti(t2)).values, measure(nifti(3 * t2)).values, atol=1e-5)


def test_a_native_tissue_map_is_not_aligned(measure):
    assert measure(nifti(template.intensities("gm"), MOVED @ MNI_2MM.affine)).check.fault


def test_registration_undoes_a_known_movement_and_repeats_itself(brain):
    volume = Volume(brain, MOVED @ MNI_2MM.affine)
    found = register(volume)
    points = apply_affine(MNI_2MM.affine, np.argwhere(template.brain_mask()))
    error = np.linalg.norm(apply_affine(found, points) - apply_affine(MOVED, points), axis=1)
    assert error.mean() < 1.5
    np.testing.assert_array_equal(register(volume), found)


def test_a_failed_alignment_is_left_out(measure):
    cross = np.zeros((60, 60, 60), np.uint8)
    cross[20:40, 20:40] = cross[:, 20:40, 20:40] = 100
    row = measure(nifti(cross, np.diag([3, 3, 3, 1])), register=True)
    assert row.check.dice < 0.9
    assert "after registration" in row.check.fault


def test_register_refuses_a_skull(brain, measure):
    with pytest.raises(InputError, match="Remove the skull"):
        measure(nifti(with_skull(brain)), register=True)


def test_real_scans_align_in_any_orientation(real_data, measure):
    with np.load(real_data / "ixi_images/ixi_t1_brain_2mm.npz") as packed:
        scans = list(map(nifti, packed["t1"][:2], packed["affine"][:2], strict=True))
    for number, scan in enumerate(scans):
        assert "--register" in measure(scan).check.fault
        row = measure(scan, f"{number}.nii", register=True)
        assert row.check.dice > 0.93
    again = measure(nib.as_closest_canonical(scan), "ras.nii", register=True)
    np.testing.assert_allclose(again.values, row.values, atol=1e-3)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.ones((4, 4, 4, 3), np.uint8), "not one 3D volume"),
        (np.ones((4, 4), np.uint8), "not one 3D volume"),
        (np.ones((4, 4, 4), np.complex64), "complex"),
        (np.zeros((4, 4, 4), np.uint8), "is empty"),
    ],
)
def test_what_is_no_scan_is_refused(values, cause, measure):
    with pytest.raises(InputError, match=cause):
        measure(nifti(values))


@pytest.mark.parametrize("name", ["cut.nii", "cut.nii.gz", "cut.mgz"])
@pytest.mark.parametrize("kept", [0, 100, 100_000])
def test_a_truncated_file_is_refused(name, kept, brain, tmp_path):
    path = tmp_path / name
    nib.save(nifti(brain), path)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match="cut short"):
        read_volume(path)


@pytest.mark.parametrize(("side", "cause"), [(30_000, "impossible size"), (600, "too small")])
def test_an_absurd_header_is_refused_before_reading(side, cause, tmp_path):
    header = nib.Nifti1Header()
    header.set_data_shape((side,) * 3)
    path = tmp_path / "huge.nii.gz"
    path.write_bytes(gzip.compress(header.binaryblock + bytes(1000)))
    with pytest.raises(InputError, match=cause):
        read_volume(path)
