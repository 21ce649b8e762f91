"""The catalog's sets, loaded from real data."""

import functools

import numpy as np
import pytest
from made_up_tables import notes_of

from braincurves.book import pictures
from braincurves.core.errors import InputError
from braincurves.core.study import Study
from braincurves.data import catalog
from braincurves.data.catalog import cache, derived, frames, sources

REGISTERED = ["ixi-voxels", "ixi-axial", "ixi-coronal", "ixi-sagittal"]
REGIONAL = ["ixi-volumes", "ixi-shapes", "ixi-volumes-shapes", "ixi-crops"]
N_SCANS = 5
unpack = functools.cache(derived._unpack_ixi)


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    monkeypatch.setattr(cache, "download", lambda *_: pytest.skip("the set is not in the cache"))


def load(name, **options):
    return catalog.load(name, Study(jobs=1, **options))


@pytest.fixture
def few_scans(monkeypatch, tmp_path_factory):
    """Registering all 181 takes minutes. The tests share what is derived from the first few."""
    location = derived.location
    folder = tmp_path_factory.getbasetemp() / "derived"
    monkeypatch.setattr(derived, "location", lambda name: folder / location(name).name)
    monkeypatch.setattr(derived, "_unpack_ixi", lambda *what: unpack(*what)[:N_SCANS])


@pytest.mark.parametrize("name", catalog.CATALOG)
def test_a_set_is_as_its_entry_says(name, real_data, few_scans):
    entry, dataset = catalog.CATALOG[name], load(name)
    n_rows, n_features = dataset.X.shape
    if name in REGISTERED + REGIONAL[1:]:
        assert n_rows == N_SCANS
        n_rows += len(frames.ixi_scanned()) - N_SCANS
    assert f"{n_rows:,} × {n_features:,}" == entry.size
    assert (dataset.name, dataset.target) == (name, entry.target)
    if dataset.ids is not None:
        notes = " ".join(notes_of(dataset))
        assert not any(id_ in notes for id_ in dataset.ids)


def test_mnist_follows_the_published_protocol(real_data):
    digit, parity = load("mnist"), load("mnist", target="parity")
    assert (digit.X.dtype, digit.image_shape) == (np.uint8, (28, 28))
    assert digit.defaults == {"pool": 9300, "holdout": 650, "clip": 0}
    odd = np.isin(np.array(digit.classes)[digit.y], list("13579"))
    np.testing.assert_array_equal(np.array(parity.classes)[parity.y] == "odd", odd)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("fashon", {}, "Did you mean 'fashion'"),
        ("mnist", {"target": "digits"}, "Did you mean 'digit'"),
        ("mnist", {"confounds": "age", "group": "site"}, "--group and --confounds cannot apply"),
        ("fashion", {"task": "regression"}, "--task regression cannot apply"),
    ],
)
def test_what_cannot_apply_is_refused(name, options, message):
    with pytest.raises(InputError, match=message):
        load(name, **options)


@pytest.mark.parametrize("name", ["abide", "fcon1000", "openneuro", "aomic", "ixi", "ixi-volumes"])
def test_sex_is_coded_alike(name, real_data):
    """Men's heads are larger on average, which shows a swapped code or a bad join."""
    head = {"abide": "IntraCranialVol", "ixi": "eTIV", "ixi-volumes": "MUSE_702_ICV"}
    dataset = load(name, target="sex", features=head.get(name, "EstimatedTotalIntraCranialVol"))
    assert dataset.classes == ("female", "male")
    female, male = (np.median(dataset.X[dataset.y == code]) for code in (0, 1))
    assert male > 1.05 * female


def test_lifespan_takes_a_studys_options(real_data):
    assert np.bincount(load("lifespan", target="sex").y).tolist() == [1125, 1630]
    dataset = load("lifespan", target="sex,age", group="site", exclude="*_thickness")
    assert (len(dataset.classes), dataset.X.shape[1], len(set(dataset.groups))) == (10, 47, 49)


def test_abide_has_no_missing_codes_and_offers_every_table(real_data):
    dataset = load("abide", target="PIQ", confounds="site", features="*_thickness")
    assert dataset.X.shape == (870, 2 * (34 + 74 + 1))
    assert dataset.y.min() > 0


def test_superconductivity_is_not_clipped_and_says_what_it_is(real_data):
    dataset = load("superconductivity")
    assert dataset.defaults == {"clip": 0}
    assert "random fifth" in notes_of(dataset)[-1]


def test_the_regional_sets_hold_the_same_people_and_confounds(real_data, few_scans):
    volumes, shapes, both, crops = (load(name, confounds="sex,brain_volume") for name in REGIONAL)
    volumes = volumes.subset(np.isin(volumes.keys, crops.keys))
    for dataset in (shapes, both, crops):
        np.testing.assert_array_equal(dataset.keys, volumes.keys)
        np.testing.assert_array_equal(dataset.y, volumes.y)
        assert dataset.confounds.to_dict("list") == volumes.confounds.to_dict("list")
    assert set(both.feature_names) == {*volumes.feature_names, *shapes.feature_names}
    assert "brain_volume" not in load("ixi-volumes").feature_names + both.feature_names
    assert crops.image_shape == (8, 2, 32, 32, 32)
    # The publisher's count of a compact region, our largest piece of it, and our crop of it.
    columns = dict(zip(both.feature_names, both.X.T, strict=True))
    cropped = crops.features(np.arange(N_SCANS)).reshape(N_SCANS, 16, -1)[:, 0]
    published = columns["MUSE_39_CerebellumExterior_L"][:N_SCANS]
    np.testing.assert_allclose(
        columns["CerebellumExterior_L_volume"][:N_SCANS], published, rtol=0.02
    )
    np.testing.assert_allclose(8 * (cropped > 0).sum(axis=1), published, rtol=0.05)


def test_pictures_of_the_atlas(real_data, tmp_path):
    import SimpleITK as sitk

    for draw in (pictures.atlas_regions, pictures.shape_examples, pictures.crop_examples):
        path = draw(tmp_path / "picture.png")
        assert sitk.GetArrayFromImage(sitk.ReadImage(path))[..., :3].std() > 30
        assert path.stat().st_size < 200_000
        assert "SRI24" in pictures.CREDITS[draw.__name__]


def test_every_file_has_its_hash(real_data):
    files = {source for entry in catalog.CATALOG.values() for source in entry.sources}
    for source in [*files, sources.ABIDE_ATLAS, *sources.SRI24, *sources.AOMIC_SEGMENTATIONS]:
        if source.path.startswith(("abide", "aomic", "ixi", "sri24")):
            assert source.fetch() == real_data / source.path


def test_pictures_of_means(real_data, few_scans, tmp_path):
    import SimpleITK as sitk

    slices, connectome = (
        sitk.GetArrayFromImage(sitk.ReadImage(draw(tmp_path / "picture.png")))
        for draw in (pictures.mean_slices, pictures.mean_connectome)
    )
    assert slices.shape == (2 * 109, 2 * (91 + 91 + 109), 3)
    red, blue = connectome[..., 0].astype(int), connectome[..., 2]
    assert (red > blue + 50).any() and (blue > red + 50).any()


def test_rbc_leaves_out_and_counts_the_sex_other(real_data):
    dataset = load("rbc", target="sex")
    assert (dataset.classes, len(dataset.y)) == (("female", "male"), 4827 - 82)
    assert "Left out 82 participants with no sex." in notes_of(dataset)
    assert (dataset.site_name, len(set(dataset.site))) == ("site", 9)


@pytest.mark.parametrize("target", ["age", "bmi", "p_factor", "sex,age"])
def test_rbc_has_only_brain_measures_as_features(target, real_data):
    assert load("rbc-connectivity", target=target).X.shape[1] == 28


def test_qtim_keeps_families_and_visits_together(real_data):
    dataset = load("qtim")
    assert (dataset.group_name, len(dataset.y) - len(set(dataset.keys))) == ("family_id", 128)
    assert 660 < len(set(dataset.groups)) < 675
