"""Label volumes here are simulated, unless a test asks for real data."""

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from nibabel.affines import from_matvec
from nibabel.orientations import axcodes2ornt, ornt_transform
from scipy.spatial.transform import Rotation
from scipy.special import elliprg

from braincurves.core.errors import InputError
from braincurves.core.study import Study
from braincurves.data.catalog import sources
from braincurves.data.tables.cohort import read_cohort
from braincurves.imaging.atlases import ATLASES, pairs_by_name, read_names, recognise
from braincurves.imaging.extract import extract
from braincurves.imaging.labels import read_segmentation
from braincurves.imaging.shapes import FEATURES, Shapes

AFFINE = np.diag([1.0, 1.1, 1.2, 1])


def ellipsoid(radii, to_mm, size=61):
    voxels = np.indices([size] * 3).reshape(3, -1).T - (size / 2 - 0.3)
    inside = np.linalg.norm(voxels @ to_mm.T / radii, axis=1) <= 1
    return inside.reshape([size] * 3).astype(np.uint8)


def blocks(extra=0):
    labels = np.zeros((20, 22, 24), np.int16)
    labels[1:6, 2:10, 3 : 15 + extra] = 3
    labels[8:12, 2:20, 3:6] = labels[8:10, 2:5, 6:12] = 17
    labels[14:19, 5:9, 8:11] = 1002
    return labels


def nifti(values, affine=AFFINE):
    return nib.Nifti1Image(values, affine)


@pytest.fixture
def measure(tmp_path):
    def measure(image, name="labels.nii", **options):
        nib.save(image, tmp_path / name)
        row = Shapes(**options).measure(tmp_path / name, tmp_path)
        table = pd.DataFrame(row.values, row.columns, FEATURES)
        table.attrs["remarks"] = " ".join(row.check.remarks)
        return table

    return measure


@pytest.fixture
def shapes(tmp_path):
    def shapes(images, out="shapes.csv", **options):
        for number, image in enumerate(images):
            nib.save(image, tmp_path / f"sub-{number}_dseg.nii")
        return extract("shapes", [tmp_path / "sub-*"], tmp_path / out, jobs=1, **options)

    return shapes


@pytest.mark.parametrize("radii", [(24, 15, 9), (22, 11, 11), (20, 20, 8), (16, 16, 16)])
@pytest.mark.parametrize("voxel", [np.eye(3), np.diag([0.9, 0.9, 1]) + 0.03 * np.eye(3, k=1)])
def test_ellipsoids_give_their_analytic_values(radii, voxel, measure):
    a, b, c = radii
    volume = 4 / 3 * np.pi * a * b * c
    area = 3 * volume * elliprg(a**-2, b**-2, c**-2)
    roundness = (36 * np.pi * volume**2) ** (1 / 3) / area
    for turn in [np.eye(3), *Rotation.random(5, 0).as_matrix()]:
        found = measure(nifti(ellipsoid(radii, turn @ voxel), from_matvec(voxel))).loc["1"]
        np.testing.assert_allclose(found, [volume, a / b, area, roundness, b / c], rtol=0.03)


def plain_itk(mask, spacing):
    image = sitk.GetImageFromArray(mask.T.astype(np.uint8))
    image.SetSpacing(spacing.tolist())
    itk = sitk.LabelShapeStatisticsImageFilter()
    itk.Execute(sitk.ConnectedComponent(image))
    getters = ["PhysicalSize", "Elongation", "Perimeter", "Roundness", "Flatness"]
    pieces = [[getattr(itk, f"Get{name}")(n) for name in getters] for n in itk.GetLabels()]
    return pd.DataFrame(pieces, columns=FEATURES).pipe(lambda table: table[table > 1e-5])


@pytest.mark.parametrize("source", sources.AOMIC_SEGMENTATIONS, ids=["first", "second"])
def test_real_segmentations_match_plain_simpleitk(source, real_data, tmp_path):
    image = nib.load(real_data / source.path)
    labels, spacing = np.asarray(image.dataobj), nib.affines.voxel_sizes(image.affine)
    row = Shapes().measure(real_data / source.path, tmp_path)
    *regions, grey, rest = row.values
    numbers = row.columns[:-2].astype(int)
    assert {17, 53, 1035} <= set(numbers) and not {2, 4, 16} & set(numbers)
    voxels = np.argwhere(labels)
    own = labels[tuple(voxels.T)]
    for number, found in zip(numbers, regions, strict=True):
        where = voxels[own == number]
        near = labels[tuple(map(slice, where.min(axis=0) - 3, where.max(axis=0) + 4, strict=True))]
        pieces = plain_itk(near == number, spacing)
        largest = pieces[pieces.volume == pieces.volume.max()]
        assert np.isclose(largest, found, 1e-6, 0, equal_nan=True).all(axis=1).any()
    is_grey = np.isin(labels, numbers)
    for found, mask in ((grey, is_grey), (rest, (labels > 0) & ~is_grey)):
        np.testing.assert_allclose(found, plain_itk(mask, spacing).mean(), rtol=1e-6)


def turned(codes):
    return nifti(blocks()).as_reoriented(ornt_transform(axcodes2ornt("RAS"), axcodes2ornt(codes)))


def with_slope():
    image = nifti(blocks().astype(float))
    image.set_data_dtype(np.int16)
    return image


def with_another_qform():
    image = nifti(blocks())
    image.set_qform(np.diag([3.0, 3, 3, 1]), code=1)
    image.set_sform(AFFINE, code=1)
    return image


FORMS = {
    "las.nii.gz": lambda: turned("LAS"),
    "lia.mgz": lambda: nib.MGHImage.from_image(turned("LIA")),
    "fourth-axis.nii": lambda: nifti(blocks()[..., None]),
    "slope.nii": with_slope,
    "below.nii": lambda: nifti(blocks() - 5e-5),
    "above.nii": lambda: nifti(blocks() + 0.02),
    "oblique.nii": lambda: nifti(
        blocks(), from_matvec(Rotation.from_rotvec([0.3, 0.2, 1.1]).as_matrix()) @ AFFINE
    ),
    "NaN.nii": lambda: nifti(np.where(blocks(), blocks(), np.nan)),
    "qform.nii": with_another_qform,
}


@pytest.mark.parametrize("name", FORMS)
def test_the_same_labels_in_any_form(name, measure):
    found = measure(FORMS[name](), name)
    pd.testing.assert_frame_equal(found, measure(nifti(blocks())), rtol=1e-5)
    if name in ("NaN.nii", "qform.nii"):
        assert name.removesuffix(".nii") in found.attrs["remarks"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (blocks().clip(0, 1) * 0.6, "map of probabilities"),
        (blocks().clip(0, 1) * 0.9, "map of probabilities"),
        (np.random.default_rng(0).integers(1, 200, (30, 30, 30), np.uint8), "looks like a scan"),
        (0 * blocks(), "is empty"),
        (-blocks(), "labels from 1"),
        (blocks() * 1e9, "labels from 1"),
    ],
)
def test_what_is_not_labels_is_refused(values, message, measure):
    with pytest.raises(InputError, match=message):
        measure(nifti(values))


def test_ratios_without_a_thickness_are_missing(measure):
    labels = np.zeros((12, 12, 12), np.uint8)
    labels[0, 0, 0], labels[2, 2, 2:9], labels[5, 2:6, 2:11] = 1, 2, 3
    found = measure(nifti(labels, from_matvec(Rotation.from_rotvec([0.1, 0.2, 0.3]).as_matrix())))
    assert found.elongation.isna().tolist()[:4] == [True, True, False, False]
    assert found.flatness.isna().all()
    np.testing.assert_allclose(found.volume[:4], [1, 7, 36, 44 / 3], rtol=1e-6)
    assert found.elongation["grey_matter"] == found.elongation["3"]


def test_a_piece_joins_by_faces_and_a_sheared_voxel_has_its_true_volume(measure):
    labels = np.zeros((9, 9, 9), np.uint8)
    labels[:2, :2, :2] = labels[2:5, 2:5, :3] = 1
    found = measure(nifti(labels, from_matvec(np.diag([1, 1, 3]) + 0.2 * np.eye(3, k=1))))
    np.testing.assert_allclose(found.volume[:2], [27 * 3, 17.5 * 3])


def test_the_largest_regions_by_median_are_everyones_columns(shapes):
    odd = blocks()
    odd[odd == 17], odd[12:, 10:] = 0, 1002
    summary = shapes([nifti(odd), nifti(blocks()), nifti(blocks())], largest=2)
    table = pd.read_csv(summary.out, index_col="participant_id")
    parts = ["3", "17", "grey_matter", "non_grey_matter"]
    assert list(table) == [f"{part}_{feature}" for part in parts for feature in FEATURES]
    assert table["17_volume"].isna().tolist() == [True, False, False]
    assert table["non_grey_matter_volume"].isna().all()
    assert all(words in str(summary) for words in ("unknown atlas", "missing: 1", "--scans"))


def test_unlike_voxels_never_share_a_table_silently(shapes):
    summary = shapes([nifti(blocks(), np.diag([1, 1, z, 1])) for z in (3, 1.2, 1, 1, 1.01)])
    [fault], [remark] = summary.left_out.values(), summary.remarks.values()
    assert "1 × 1 × 3 mm, but others have 1 × 1 × 1 mm" in fault
    assert "1 × 1 × 1.2 mm" in remark


def test_damaged_files_are_named_and_finished_work_is_kept(shapes, tmp_path):
    shapes([nifti(blocks())] * 3)
    (tmp_path / "sub-8_dseg.nii").write_bytes(nifti(blocks()).to_bytes()[:2000])
    header = nifti(blocks()).header
    header.set_data_shape((30_000,) * 3)
    (tmp_path / "sub-9_dseg.nii").write_bytes(header.binaryblock + bytes(100))
    summary = shapes([])
    cut, absurd = summary.left_out.values()
    assert ("cut short" in cut, "impossible size" in absurd, summary.reused) == (True, True, 3)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "xlsx"])
def test_every_format_goes_into_a_run(suffix, shapes, tmp_path):
    summary = shapes([nifti(blocks(extra)) for extra in range(4)], f"shapes.{suffix}")
    people = tmp_path / "participants.csv"
    people.write_text("participant_id,age\n3,33.5\n0,30.5\n2,32.5\n")
    dataset = read_cohort([people, summary.out], Study(target="age"))
    volumes = dataset.X[:, dataset.feature_names.index("3_volume")]
    np.testing.assert_allclose(volumes, 40 * 1.32 * (dataset.y - 18.5), rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lut.txt", "#No. Label Name: R G B A\n\n3  =SUM(A1)  1 2 3 0\n17\tLeft-Hippocampus 1 2 3"),
        ("dseg.tsv", 'index\tname\tcolor\n3\t=SUM(A1)\t#000\n17\t"Left-Hippocampus"\t#fff\n'),
        ("list.csv", "\ufeffIndex,Code,Name\r\n3,a,=SUM(A1)\r\n17,b,Left-Hippocampus\r\n"),
    ],
)
def test_a_look_up_table_names_the_columns(name, text, shapes, tmp_path):
    (tmp_path / name).write_text(text, encoding="utf-8")
    columns = pd.read_csv(shapes([nifti(blocks())], names=tmp_path / name).out).columns
    assert list(columns[1:16:5]) == ["3_=SUM(A1)_volume", "Left-Hippocampus_volume", "1002_volume"]


def test_an_atlas_is_known_by_its_labels_and_where_they_lie():
    rng = np.random.default_rng(0)
    for key in ("freesurfer", "sri24", "muse"):
        x = {}
        for left, right in ATLASES[key].pairs:
            x[right] = rng.uniform(5, 60)
            x[left] = -x[right]
        assert recognise(x) == key
    for n_parcels in (12, 100, 120, 400):
        by_hemisphere = np.sort(rng.uniform(-60, 60, n_parcels))
        assert recognise(dict(enumerate(by_hemisphere, start=1))) == "other"


def test_the_atlases_agree_with_their_publishers(real_data):
    tables = {
        "freesurfer": "aomic_piop2/segmentations/desc-aparcaseg_dseg.tsv",
        "sri24": sources.SRI24_NAMES.path,
        "muse": sources.MUSE_NAMES.path,
    }
    for key, table in tables.items():
        assert set(ATLASES[key].pairs) <= set(pairs_by_name(read_names(real_data / table)))
    volumes = pd.read_csv(real_data / sources.IXI_VOLUMES.path)
    grey = [str(label) for label in ATLASES["muse"].grey(range(300))]
    np.testing.assert_allclose(volumes[grey].sum(axis=1), volumes["601"])
    atlas = read_segmentation(real_data / sources.SRI24_LABELS.path, None, None)
    assert (atlas.atlas_key, atlas.labels.remarks) == ("sri24", ())
