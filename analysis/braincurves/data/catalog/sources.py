"""The pinned addresses of the cohorts' files, and how the packed ones are made."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from braincurves.data.catalog import cache
from braincurves.data.catalog.cache import Copy, Packed, github

# The hash of an .npz file is that of its arrays.
_LINES = Path(__file__).with_name("sha256.txt").read_text(encoding="ascii").splitlines()
_HASHES = {path: sha256 for sha256, path in map(str.split, _LINES)}
_ABIDE = github(
    "preprocessed-connectomes-project/abide", "fda1ec5d3f53eb97d94352e779f37c3ce46caee1"
)
_ABIDE_FREESURFER = github(
    "dfsp-spirit/abide_preproc_smri_freesurfer6", "869ca75f49cd3e799035109819c43cc6a779156e"
)
_ABIDE_REST = (
    github("SilviaTr/ABIDE_connectivity_analysis", "e3bf191a8675e216a919b8112fd492775bb8661e")
    + "/0_download_data/preprocessed_dataset/Outputs/cpac/filt_global/rois_cc400"
)
_PCN = github(
    "predictive-clinical-neuroscience/PCNtoolkit-demo", "81967c1e158feeaa3651aed6decee80f3018a563"
)
_AOMIC = github("OpenNeuroDatasets/ds002790", "81c3294a906d03d41952a06df94c83746c2d7509")
_NICHART = github("CBICA/NiChart_Project", "494c25e00cbd3fea601f5f27970f2e2de876a8ac")
_NICHART_LATER = github("CBICA/NiChart_Project", "1a04acb4ce41cc69472c79647ddeb85e73946544")
_IXI = f"{_NICHART}/test_data/processed/IXI"
_AOMIC_LESSON = github(
    "carpentries-incubator/SDC-BIDS-sMRI", "03fb1e742c7b54e66cd093a322977b52dd63efc8"
)
_RBC = github("gshafiei/rbc_data_analysis", "958369ff7ada1b8697047d67a03b2d8c13a224df")
_QTIM = github("OpenNeuroDatasets/ds004169", "ded8d76a35de53f126abd18f9a624a48e3a9235a")
_SRI24 = github("muschellij2/sri24", "1910b84536976ba5c72498ac19a6ebca40d8d943")
_SUPERCONDUCTORS = github(
    "Dehlela/predicting-superconductivity-critical-temperature",
    "b54f7f2f810ea61dc5e3a053fcc083adab7f3996",
)
# Spread over the brain by farthest-point sampling, without regard to any target.
_PARCELS = (
    1, 6, 7, 9, 10, 11, 14, 26, 27, 30, 35, 42, 43, 46, 53, 56, 63, 66, 67, 68, 69, 74, 78, 83, 94,
    96, 103, 109, 114, 117, 118, 122, 131, 133, 135, 137, 139, 150, 154, 159, 162, 163, 164, 165,
    166, 168, 169, 174, 175, 176, 183, 193, 203, 205, 206, 207, 216, 220, 227, 233, 239, 245, 246,
    249, 255, 256, 258, 269, 271, 276, 278, 279, 280, 284, 285, 286, 290, 291, 293, 298, 305, 310,
    318, 325, 326, 333, 345, 348, 351, 352, 364, 374, 376, 379, 381, 386, 394, 396, 398, 399,
)  # fmt: skip
_MOST_MOTION_MM = 0.2


def _copy(path: str, remote_folder: str, remote_name: str = "") -> Copy:
    return Copy(path, _HASHES[path], f"{remote_folder}/{remote_name or Path(path).name}")


ABIDE_PEOPLE = _copy("abide1/Phenotypic_V1_0b_preprocessed1.csv", _ABIDE)
ABIDE_TABLES = tuple(
    _copy(path, f"{_ABIDE_FREESURFER}/stats" + ("/aparc.a2009s" if "a2009s" in path else ""))
    for path in _HASHES
    if path.startswith("abide1/freesurfer/")
)
ABIDE_ATLAS = _copy("abide1/rest/CC400.nii.gz", f"{_ABIDE}/preprocessing/resources/abide_rois")
RBC_TABLES = {
    measure: tuple(
        _copy(path, f"{_RBC}/data/dataR")
        for path in _HASHES
        if path.startswith("rbc/") and f"_df_{code}_" in path
    )
    for measure, code in (
        ("area", "sa"),
        ("volume", "gv"),
        ("thickness", "ct"),
        ("connectivity", "withinbetween"),
    )
}
QTIM_PEOPLE = _copy("qtim/participants.tsv", _QTIM)
QTIM_SESSIONS = tuple(
    _copy(f"qtim/fs5.3_ses-0{number}.tsv", f"{_QTIM}/derivatives/freesurfer_5.3")
    for number in (1, 2)
)
FCON1000 = _copy("fcon1000/fcon1000.csv", f"{_PCN}/data")
AOMIC_PEOPLE = _copy("aomic_piop2/participants.tsv", _AOMIC)
AOMIC_TABLES = tuple(
    _copy(path, f"{_AOMIC}/derivatives/fs_stats")
    for path in _HASHES
    if path.startswith("aomic_piop2/fs_stats/")
)
AOMIC_SEGMENTATIONS = tuple(
    _copy(
        f"aomic_piop2/segmentations/{id_}_aparc+aseg.mgz",
        f"{_AOMIC_LESSON}/local_data/AOMIC/derivatives/freesurfer/{id_}/mri",
        "aparc+aseg.mgz",
    )
    for id_ in ("sub-0001", "sub-0002")
)
SRI24_LABELS, SRI24_NAMES, SRI24_TISSUES, SRI24_TEMPLATE = SRI24 = tuple(
    _copy(f"sri24/{name}", f"{_SRI24}/inst/extdata")
    for name in ("tzo116plus.nii.gz", "SRI24-tzo116plus.txt", "tissues.nii.gz", "spgr.nii.gz")
)
IXI_PEOPLE = _copy("ixi_thickness/IXI_age_gender.csv", f"{_PCN}/data")
IXI_THICKNESS = _copy("ixi_thickness/IXI_aparc_thickness.csv", f"{_PCN}/data")
IXI_SCANNED = _copy("ixi_images/IXI_Demog_n181.csv", f"{_IXI}/Lists")
IXI_VOLUMES = _copy("ixi_images/DLMUSE_Volumes.csv", f"{_IXI}/DLMUSE")
MUSE_NAMES = _copy("ixi_images/list_MUSE_all.csv", f"{_NICHART_LATER}/resources/MUSE")
SUPERCONDUCTIVITY = _copy(
    "superconductivity/superconductivity_4252.csv", f"{_SUPERCONDUCTORS}/Data", "test_set.csv"
)


def _download(url: str, downloads: Path) -> Path:
    return cache.download(url, downloads / url.rpartition("/")[2])


def _pack_openneuro(downloads: Path, packed: Path) -> None:
    """Both halves of the table, less ds000115, whose description states no licence."""
    train, test = (
        _download(f"{_PCN}/data/OpenNeuroTransfer_ct_{half}.csv", downloads).read_bytes()
        for half in ("tr", "te")
    )
    lines = train.splitlines() + test.splitlines()[1:]
    packed.write_bytes(b"".join(line + b"\n" for line in lines if b",ds000115," not in line))


def _ixi_ids() -> list[str]:
    return sorted(pd.read_csv(IXI_VOLUMES.fetch())["MRID"])


def _pack_ixi_labels(downloads: Path, packed: Path) -> None:
    import nibabel as nib

    ids = _ixi_ids()
    urls = (f"{_IXI}/DLMUSE/{id_}_T1_DLMUSE.nii.gz" for id_ in ids)
    images = [nib.Nifti1Image.from_filename(_download(url, downloads)) for url in urls]
    np.savez_compressed(
        packed,
        labels=np.array(
            [image.get_fdata("unchanged").round().astype(np.uint8) for image in images]
        ),
        id=np.array(ids),
        affine=np.array([image.affine for image in images]),
    )


def _pack_ixi_scans(downloads: Path, packed: Path) -> None:
    """The stored 8-bit values, set to 0 where the label is, which removes skull and face."""
    import nibabel as nib

    ids = _ixi_ids()
    brains, affines, slopes = [], [], []
    for id_ in ids:
        scan, labels = (
            nib.Nifti1Image.from_filename(_download(f"{_IXI}/{path}", downloads))
            for path in (f"Nifti/T1/{id_}_T1.nii.gz", f"DLMUSE/{id_}_T1_DLMUSE.nii.gz")
        )
        stored: Any = scan.dataobj
        brains.append(np.where(labels.get_fdata().round() > 0, stored.get_unscaled(), 0))
        affines.append(scan.affine)
        slopes.append(stored.slope)
    np.savez_compressed(
        packed,
        t1=np.array(brains, np.uint8),
        id=np.array(ids),
        affine=np.array(affines),
        scl_slope=np.array(slopes, np.float32),
    )


def _pack_abide_series(downloads: Path, packed: Path) -> None:
    """100 parcels of everyone who lay still, end to end."""
    import nibabel as nib

    people = pd.read_csv(ABIDE_PEOPLE.fetch()).sort_values("FILE_ID")
    people = people[(people.FILE_ID != "no_filename") & (people.func_mean_fd < _MOST_MOTION_MM)]
    atlas = nib.Nifti1Image.from_filename(ABIDE_ATLAS.fetch())
    labels = atlas.get_fdata()
    # A file has a column for each of the atlas's labels, in rising order.
    columns = np.searchsorted(np.unique(labels[labels > 0]), _PARCELS).tolist()
    series = [
        np.loadtxt(_download(f"{_ABIDE_REST}/{id_}_rois_cc400.1D", downloads), usecols=columns)
        for id_ in people.FILE_ID
    ]
    centres = [np.argwhere(labels == parcel).mean(axis=0) for parcel in _PARCELS]
    np.savez_compressed(
        packed,
        timeseries=np.concatenate(series).astype(np.float16),
        n_timepoints=np.array([len(one) for one in series], np.int16),
        file_id=np.array(people.FILE_ID.tolist()),
        sub_id=people.SUB_ID.to_numpy(np.int32),
        parcel_label=np.array(_PARCELS, np.int16),
        parcel_centroid_mni=nib.affines.apply_affine(atlas.affine, centres).astype(np.float32),
    )


OPENNEURO, IXI_LABELS, IXI_SCANS, ABIDE_SERIES = (
    Packed(path, _HASHES[path], pack)
    for path, pack in {
        "openneuro_pooled/openneuro_ct.csv": _pack_openneuro,
        "ixi_images/ixi_labels_2mm.npz": _pack_ixi_labels,
        "ixi_images/ixi_t1_brain_2mm.npz": _pack_ixi_scans,
        "abide1/rest/abide1_cc400_100parcels.npz": _pack_abide_series,
    }.items()
)
