"""Scans and time series here are simulated."""

import tracemalloc
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

from braincurves.book import pictures
from braincurves.core.errors import InputError
from braincurves.core.study import Study
from braincurves.data.mapped import map_member
from braincurves.data.tables.cohort import read_cohort
from braincurves.imaging import output, scans, template
from braincurves.imaging.connectomes import Connectomes
from braincurves.imaging.extract import WORK_FOLDER, extract
from braincurves.imaging.grids import MNI_2MM
from braincurves.imaging.ids import participant_ids
from braincurves.imaging.rows import Check, Row


def write_scan(path, seed, shift=0):
    noise = np.random.default_rng(seed).normal(1, 0.05, MNI_2MM.shape)
    affine = MNI_2MM.affine
    affine[:3, 3] += shift
    nib.save(nib.Nifti1Image((200 * template.intensities() * noise).astype("u1"), affine), path)
    return path


@pytest.fixture
def cohort(tmp_path):
    return [write_scan(tmp_path / f"sub-0{number}_T1w.nii", number) for number in range(4)]


def series(seed, parcels=6):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(80, parcels)) @ rng.normal(size=(parcels, parcels))


def test_the_output_is_mappable_and_the_same_in_parallel(cohort, tmp_path):
    seen = []
    summary = extract("slices", cohort, tmp_path / "a.npz", progress=lambda *at: seen.append(at))
    extract("slices", [tmp_path / "*.nii"], tmp_path / "b.npz", jobs=2)
    with np.load(summary.out) as one, np.load(tmp_path / "b.npz") as two:
        assert one["ids"].tolist() == ["sub-00", "sub-01", "sub-02", "sub-03"]
        assert one["representation"] == "axial slice"
        assert one["X"].shape == summary.shape == (4, 109, 91)
        np.testing.assert_array_equal(one["X"], two["X"])
        mapped = map_member(summary.out, "X")
        np.testing.assert_array_equal(mapped[np.arange(4)], one["X"].reshape(4, -1))
    assert seen == [(done, 4) for done in range(5)]
    assert sitk.ReadImage(summary.sheet).GetWidth() > 1000


def test_a_truncated_file_is_named_and_finished_work_is_kept(cohort, tmp_path):
    cohort[1].write_bytes(cohort[1].read_bytes()[:5000])
    first = extract("voxels", cohort, tmp_path / "voxels.npz")
    assert list(first.left_out) == [cohort[1]]
    assert f"{cohort[1]} is cut short" in str(first)
    assert pd.read_csv(first.checks).used.tolist() == [True, False, True, True]
    write_scan(cohort[1], 1)
    second = extract("voxels", cohort, tmp_path / "voxels.npz")
    assert (first.shape[0], second.shape[0], second.reused) == (3, 4, 3)


def test_an_interruption_keeps_rows_but_a_change_does_not(cohort, tmp_path):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    out = tmp_path / "slices.npz"
    with pytest.raises(KeyboardInterrupt):
        extract("slices", cohort, out, progress=interrupt)
    assert not out.exists()
    assert extract("slices", cohort, out).reused == 2
    write_scan(cohort[0], 9)
    assert extract("slices", cohort, out).reused == 3
    assert extract("slices", cohort[:2], out, plane="coronal").reused == 0
    assert len(list((tmp_path / WORK_FOLDER / "slices.rows").iterdir())) == 2


def test_native_scans_stop_early_and_name_register(tmp_path):
    scan = write_scan(tmp_path / "native.nii", 0, shift=20)
    for number in range(60):
        (tmp_path / f"sub-{number}.nii").symlink_to(scan)
    with pytest.raises(InputError, match=r"sub-0.nii is not aligned.*--register.* 20 of the 20"):
        extract("voxels", [tmp_path / "sub-*"], tmp_path / "voxels.npz", jobs=1)
    assert not (tmp_path / "voxels.npz").exists()


def test_one_registration_serves_voxels_and_slices(tmp_path, monkeypatch):
    scan = write_scan(tmp_path / "sub-01.nii", 0, shift=20)
    assert extract("voxels", [scan], tmp_path / "a.npz", register=True).median_dice > 0.97
    monkeypatch.delattr(scans.registration, "register")
    assert extract("slices", [scan], tmp_path / "b.npz", register=True).median_dice > 0.97


def test_rows_are_never_all_in_memory(tmp_path):
    row = tmp_path / "row.npz"
    Row(Check(), np.zeros((1, 1, 3), "u1"), np.ones(50_000)).save(row)
    outcomes = [output.Extraction(row, str(number), Check(), row) for number in range(100)]
    tracemalloc.start()
    output.write_features(tmp_path / "out.npz", outcomes, "voxels")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "out.npz").stat().st_size / 10


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": "voxel"}, "Did you mean 'voxels'"),
        ({"kind": "connectomes", "register": True}, "--register does not apply"),
        ({"plane": "axial"}, "--plane does not apply"),
        ({"kind": "slices", "plane": "saggital"}, "Did you mean 'sagittal'"),
        ({"files": ["nothing*.nii"]}, "matches no file"),
        ({"files": ["."]}, "is a folder"),
        ({"files": []}, "No files"),
        ({"out": "voxels.csv"}, "Name an .npz"),
        ({"out": "scan.nii/voxels.npz"}, "cannot be written"),
        ({"jobs": 0}, "--jobs"),
    ],
)
def test_bad_options(change, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scan.nii").touch()
    with pytest.raises(InputError, match=message):
        extract(**{"kind": "voxels", "files": ["scan.nii"], "out": "voxels.npz"} | change)


@pytest.mark.parametrize(
    ("pattern", "ids"),
    [
        ("{0}/ses-1/anat/{0}_ses-1_T1w.nii.gz", ["sub-01", "sub-02"]),
        ("freesurfer/{}/mri/brain.mgz", ["sub-01"]),
        ("{}_20252_2_0/T1/T1_brain_to_MNI.nii.gz", ["1000011", "1000022"]),
        ("{}_25753_2_0.txt", ["1000011"]),
        ("{}/T1/T1_brain_to_MNI.nii.gz", ["1000011", "1000022"]),
        ("{}-T1.nii.gz", ["IXI000-Guys-0000", "IXI999-HH-9999"]),
        ("{}/baseline/structural/t1_brain.nii.gz", ["NDAR_INVAAAA0001", "NDAR_INVAAAA0002"]),
        ("{}_rois_cc400.1D", ["Site_a_0000010", "Site_a_0000020"]),
        ("sub-study/{}/mri/brain.mgz", ["ann", "bob"]),
        ("{}.nii", ["p.1", "p.11"]),
    ],
)
def test_ids_come_from_names(pattern, ids):
    assert participant_ids([Path("/data", pattern.format(id_)) for id_ in ids]) == ids


def test_sessions_tell_a_participants_files_apart():
    ids = ["sub-1_ses-a", "sub-1_ses-b", "sub-2_ses-a"]
    assert participant_ids([Path(f"{id_}_T1w.nii") for id_ in ids]) == ids


def test_the_output_joins_a_participants_table(cohort, tmp_path):
    summary = extract("slices", cohort, tmp_path / "slices.npz", plane="sagittal")
    people = tmp_path / "participants.csv"
    people.write_text("participant_id,age\n3,33.5\n0,30.5\n2,32.5\n")
    dataset = read_cohort([people, summary.out], Study(target="age"))
    assert (dataset.image_shape, dataset.representation) == ((91, 109), "sagittal slice")
    with np.load(summary.out) as arrays:
        expected = arrays["X"][(dataset.y - 30.5).astype(int)].reshape(3, -1)
    np.testing.assert_array_equal(dataset.features(np.arange(3)), expected)


def test_two_files_of_one_participant_are_refused():
    names = ["sub-1_run-1_T1w.nii", "sub-1_run-2_T1w.nii", "sub-2_run-1_T1w.nii"]
    with pytest.raises(InputError, match=r"run-2_T1w\.nii belong to one participant"):
        participant_ids(list(map(Path, names)))


def test_partial_correlations_match_nilearn(tmp_path):
    from nilearn.connectome import ConnectivityMeasure

    values = series(0)
    np.save(tmp_path / "series.npy", values)
    scaled = (values - values.mean(0)) / values.std(0)
    [expected] = ConnectivityMeasure(kind="partial correlation").fit_transform([scaled])
    row = Connectomes().measure(tmp_path / "series.npy", tmp_path)
    np.testing.assert_allclose(row.values, np.arctanh(expected[np.triu_indices(6, 1)]), atol=1e-8)
    assert row.columns[:2].tolist() == ["1__2", "1__3"]


WRITERS = {
    "afni.1D": lambda path, frame: frame.add_prefix("#").to_csv(path, sep="\t", index=False),
    "plain.txt": lambda path, frame: np.savetxt(path, frame),
    "named.tsv": lambda path, frame: frame.add_prefix("L ").to_csv(path, sep="\t", index=False),
    "numbered.csv": lambda path, frame: frame.to_csv(path),
    "excel.csv": lambda path, frame: frame.to_csv(
        path, header=False, index=False, encoding="utf-8-sig", lineterminator="\r\n"
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_time_series_in_any_text_format(name, tmp_path):
    np.save(tmp_path / "clean.npy", series(0))
    WRITERS[name](tmp_path / name, pd.DataFrame(series(0)))
    found, clean = (Connectomes().measure(tmp_path / n, tmp_path) for n in (name, "clean.npy"))
    np.testing.assert_allclose(found.values, clean.values, atol=1e-9)


def test_finished_connectomes_are_taken_as_they_are(tmp_path):
    edges, matrix = np.linspace(-3, 3, 1485), np.corrcoef(series(0).T)
    np.savetxt(tmp_path / "line.txt", edges[None])
    np.savetxt(tmp_path / "matrix.txt", matrix)
    line, square = (
        Connectomes().measure(tmp_path / n, tmp_path) for n in ("line.txt", "matrix.txt")
    )
    np.testing.assert_allclose(line.values, edges)
    np.testing.assert_allclose(square.values, matrix[np.triu_indices(6, 1)])


def test_unusable_time_series_are_left_out(tmp_path):
    flat, gap = series(1), series(2)
    flat[:, 2], gap[5, 1] = 0, np.nan
    tables = [series(0, parcels=7), flat, gap, *map(series, range(3, 8))]
    for number, table in enumerate(tables):
        np.savetxt(tmp_path / f"<p>&{number}.txt", table)
    (tmp_path / "<p>&8.txt").write_text("1 2\n3 x\n")
    summary = extract("connectomes", [tmp_path / "*.txt"], tmp_path / "out.npz")
    causes = ["of 7 parcels, but others", "no signal in 1", "missing values", "cannot be read"]
    for cause, fault in zip(causes, summary.left_out.values(), strict=True):
        assert cause in fault
    assert summary.shape == (5, 15)


def test_the_picture_of_the_mask(tmp_path):
    picture = sitk.GetArrayFromImage(sitk.ReadImage(pictures.grey_matter(tmp_path / "mask.png")))
    tinted = picture[..., 0] > picture[..., 2]
    assert 0.2 < tinted.mean() < 0.6
    assert not tinted[0, 0]
