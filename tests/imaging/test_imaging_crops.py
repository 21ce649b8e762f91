"""Invented brains, most of them in the layout of the ABCD challenge."""

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from nibabel.affines import from_matvec
from typer.testing import CliRunner

from braincurves.cli import app
from braincurves.core.errors import InputError
from braincurves.core.study import Study
from braincurves.data.tables.cohort import read_cohort
from braincurves.imaging.extract import extract

AFFINE = np.diag([2.0, 2, 2, 1])


def brain(length=10):
    """Labels and a scan that are symmetric, but for the length of the left region 37."""
    labels, scan = np.zeros((2, 20, 40, 40), np.int16)
    scan[2:, 4:36, 4:36] = 200
    labels[4:7, 6:9, 6:9], labels[10:14, 14:24, 14:20], labels[4:6, 30:32, 30:32] = 1, 37, 71
    scan[10:12, 14:24, 14:20] = 100
    labels, scan = np.vstack([labels, (labels + (labels > 0))[::-1]]), np.vstack([scan, scan[::-1]])
    labels[10:14, 24 : 14 + length, 14:20] = 37
    return labels, scan


def save(path, values, affine=AFFINE):
    path.parent.mkdir(parents=True, exist_ok=True)
    nib.save(nib.Nifti1Image(values, affine), path)
    return path


@pytest.fixture
def challenge(tmp_path):
    folders = [tmp_path / f"NDAR_INVAAAA000{number}/baseline/structural" for number in range(3)]
    for number, folder in enumerate(folders):
        labels, scan = brain(10 + number)
        save(folder / "t1_gm_parc.nii.gz", labels)
        save(folder / "t1_brain.nii.gz", scan * (number + 1))
    return folders


@pytest.fixture
def crops(tmp_path):
    def crops(labels, scan, affine=AFFINE, scan_affine=None, **options):
        files = [save(tmp_path / "sub-1_dseg.nii", labels, affine)]
        scan = save(
            tmp_path / "sub-1_T1w.nii", scan, affine if scan_affine is None else scan_affine
        )
        options = {"atlas": "sri24", "scans": [scan]} | options
        with np.load(extract("crops", files, tmp_path / "crops.npz", **options).out) as arrays:
            return dict(arrays)

    return crops


def test_the_challenges_folder_works_as_it_lies(challenge, tmp_path):
    out = tmp_path / "crops.npz"
    words = ["extract", "crops", f"{tmp_path}/*/*/*/*.nii.gz", "--largest", "2", "--out", str(out)]
    assert "Took 2 of 3 pairs" in CliRunner().invoke(app, words, catch_exceptions=False).output
    with np.load(out) as arrays:
        X = arrays["X"]
        assert (X.dtype, X.shape) == (np.int8, (3, 2, 2, 32, 32, 32))
        assert (arrays["regions"].tolist(), arrays["representation"]) == (["37+38", "1+2"], "crops")
    assert np.unique(X[:, 0]).tolist() == [-64, 0, 32, 64]
    assert (X[:, 0] > 0).sum(axis=(2, 3, 4)).tolist() == [[240, 240], [264, 240], [288, 240]]
    np.testing.assert_array_equal(X[0, :, 0], X[0, :, 1])
    np.testing.assert_allclose(np.argwhere(X[0, 0, 0] > 0).mean(axis=0), 15.5)

    scores = tmp_path / "scores.csv"
    scores.write_text("subject,score\n" + "".join(f"NDAR_INVAAAA000{n},{n}.5\n" for n in (2, 1, 0)))
    dataset = read_cohort([scores, out], Study(target="score"))
    assert dataset.image_shape == X.shape[1:]
    expected = X[dataset.y.astype(int)].reshape(3, -1)
    np.testing.assert_array_equal(dataset.features(np.arange(3)), expected)


def test_the_challenges_scans_give_the_brain_that_is_not_grey(challenge, tmp_path):
    (challenge[2] / "t1_brain.nii.gz").unlink()
    files = [folder / "t1_gm_parc.nii.gz" for folder in challenge]
    summary = extract("shapes", files, tmp_path / "shapes.csv")
    labels, scan = brain()
    rest = pd.read_csv(summary.out)["non_grey_matter_volume"]
    assert rest[0] == pytest.approx(8 * np.count_nonzero((scan > 0) & (labels == 0)))
    assert "has no scan" in summary.left_out[files[2]]
    save(challenge[0] / "t1_brain.nii.gz", scan + 1)
    assert extract("shapes", files, tmp_path / "shapes.csv").reused == 1


def test_scans_are_paired_by_id(tmp_path):
    labels, scan = brain()
    files = [save(tmp_path / f"sub-{number}_dseg.nii", labels) for number in (1, 2, 3)]
    for number in (0, 2, 3):
        scan[labels > 0] = 50 * number
        save(tmp_path / f"scans/sub-{number}_T1w.nii", scan)
    options = {"scans": [tmp_path / "scans/*"], "atlas": "sri24"}
    summary = extract("crops", files, tmp_path / "crops.npz", **options)
    assert list(summary.left_out) == files[:1]
    with np.load(summary.out) as arrays:
        assert arrays["ids"].tolist() == ["sub-2", "sub-3"]
        assert arrays["X"].reshape(2, -1).max(axis=1).tolist() == [32, 48]


def test_the_grid_makes_no_difference(crops):
    labels, scan = brain()
    expected = crops(labels, scan)["X"][0, 0]
    fine = [values.repeat(2, 0).repeat(2, 1).repeat(2, 2) for values in (labels, scan)]
    np.testing.assert_array_equal(crops(*fine, np.eye(4))["X"][0, 0], expected)
    halves = from_matvec(np.eye(3), [-0.5] * 3)
    np.testing.assert_array_equal(crops(labels, fine[1], scan_affine=halves)["X"][0, 0], expected)
    flipped = crops(labels[::-1], scan[::-1], np.diag([-2.0, 2, 2, 1]))
    np.testing.assert_array_equal(flipped["X"][0, 0], expected)


def test_names_pair_an_unknown_atlas_and_an_absent_region_is_empty(crops, tmp_path):
    labels, scan = brain()
    (tmp_path / "lut.txt").write_text("1 lh.rear\n2 rh.rear\n37 Mid_L\n38 Mid_R\n71 Lone_L\n")
    found = crops(labels * (labels != 2), scan, atlas=None, names=tmp_path / "lut.txt")
    assert found["regions"].tolist() == ["Mid", "rear"]
    assert found["X"][0].any(axis=(2, 3, 4)).tolist() == [[True, True], [True, False]]


def test_a_skull_is_removed_where_the_labels_cover_the_brain(crops):
    labels, scan = brain()
    labels = np.select([labels == 37, labels == 38, scan > 0], [17, 53, 2]).astype(np.int16)
    large = np.diag([4.0, 4, 4, 1])
    head = np.where(scan > 0, scan, 90).astype(np.int16)
    expected = crops(labels, scan, large, atlas="freesurfer")["X"]
    np.testing.assert_array_equal(crops(labels, head, large, atlas="freesurfer")["X"], expected)
    with pytest.raises(InputError, match="Remove the skull"):
        crops(labels, head, large)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scans": ()}, "--scans"),
        ({"scans": ["other.nii"]}, "never paired by position"),
        ({"scans": ["sub-1_dseg.nii"]}, "as labels and as a scan"),
        ({"scan_affine": from_matvec(2 * np.eye(3), [40, 0, 0])}, "outside its scan"),
        ({"atlas": None}, "Add --atlas, or --names"),
        ({"atlas": "freesurfer"}, "no grey-matter label of FreeSurfer"),
        ({"atlas": "sri"}, "Did you mean 'sri24'"),
        ({"names": "other.nii"}, "not a look-up table"),
        ({"names": "absent.txt"}, "cannot be read"),
        ({"largest": 0}, "--largest cannot be 0"),
        ({"register": True}, "--register does not apply"),
    ],
)
def test_what_cannot_be_cropped(options, message, crops, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.nii").touch()
    with pytest.raises(InputError, match=message):
        crops(*brain(), **options)
