"""Downloads, from a server on this machine that stands in for every address."""

import gzip
import hashlib
import os
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import nibabel as nib
import numpy as np
import pandas as pd
import pytest

from braincurves.core.errors import InputError
from braincurves.data import catalog
from braincurves.data.catalog import cache, pixels, sources


@pytest.fixture
def web(tmp_path, monkeypatch):
    """An empty cache, and a loopback server that has whatever `publish` gives it."""
    served, requests, refusals = tmp_path / "served", [], []

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if not refusals:
                return super().do_GET()
            self.send_response(refusals.pop(0))
            self.send_header("Retry-After", "1")
            return self.end_headers()

        def log_message(self, *_):
            requests.append(self.path)

    def publish(url, content):
        path = served / url.removeprefix("https://")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def stop():
        server.shutdown()
        server.server_close()

    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=served))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    local, download = f"http://127.0.0.1:{server.server_port}/", cache.download
    monkeypatch.setattr(
        cache, "download", lambda url, *rest: download(local + url.removeprefix("https://"), *rest)
    )
    monkeypatch.setattr(cache, "user_cache", lambda: tmp_path / "user")
    monkeypatch.setenv("BRAINCURVES_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield SimpleNamespace(
        publish=publish, requests=requests, refusals=refusals, stop=stop, data=tmp_path / "data"
    )
    stop()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


TABLE = cache.Copy("set/table.csv", sha256(b"a,b\n"), "https://publisher.invalid/table.csv")


def test_a_busy_server_is_asked_again_after_the_wait_that_it_names(web, monkeypatch):
    waits = []
    monkeypatch.setattr("urllib3.util.retry.time.sleep", waits.append)
    web.publish(TABLE.url, b"a,b\n")
    web.refusals.extend([429, 503])
    assert TABLE.fetch().read_bytes() == b"a,b\n"
    assert waits == [1, 1]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_both_zeros_have_one_hash(dtype):
    plus, minus, other = ({"affine": np.array([x, 2], dtype)} for x in (0.0, -0.0, 1.0))
    assert cache.array_digest(plus) == cache.array_digest(minus) != cache.array_digest(other)


def test_a_file_is_downloaded_once(web):
    web.publish(TABLE.url, b"a,b\n")
    assert TABLE.fetch() == TABLE.fetch() == web.data / TABLE.path
    assert len(web.requests) == 1


def test_a_read_only_folder_is_left_alone(web, monkeypatch):
    web.publish(TABLE.url, b"a,b\n")
    web.data.mkdir()
    monkeypatch.setattr(os, "access", lambda path, mode: path != web.data)  # root ignores chmod
    assert TABLE.fetch() == cache.user_cache() / TABLE.path
    assert not list(web.data.iterdir())


def test_wrong_contents_are_never_kept(web):
    with pytest.raises(InputError, match="404"):
        TABLE.fetch()
    web.publish(TABLE.url, b"<html>")
    with pytest.raises(InputError, match="wrong contents"):
        TABLE.fetch()
    assert not TABLE.find()


def test_a_damaged_file_is_named(web):
    web.publish(TABLE.url, b"a,b\n")
    TABLE.fetch().write_text("a,")
    with pytest.raises(InputError, match=r"table\.csv is damaged"):
        TABLE.fetch()


@pytest.mark.parametrize("name", ["mnist", "fcon1000", "ixi-axial"])
def test_with_no_network_it_says_what_to_put_where(name, web):
    web.stop()
    assert not catalog.is_cached(name)
    with pytest.raises(InputError, match=r"connection failed.*BRAINCURVES_DATA") as error:
        catalog.fetch(name)
    assert str(web.data / catalog.CATALOG[name].sources[0].path) in str(error.value)


def test_gzip_is_checked_by_its_contents(web, tmp_path):
    source = replace(pixels.FASHION["y_test"], sha256=sha256(b"labels"), debian_folder=tmp_path)
    debian = tmp_path / "t10k-labels-idx1-ubyte.gz"
    debian.write_bytes(gzip.compress(b"labels", 1))
    assert source.fetch() == debian
    debian.unlink()
    web.publish(source.url, gzip.compress(b"others"))
    with pytest.raises(InputError, match="dataset-fashion-mnist"):
        source.fetch()
    web.publish(source.url, gzip.compress(b"labels", 9))
    assert source.fetch() == web.data / source.path


def test_mnist_is_packed_from_idx_files_and_resumes(web):
    rng = np.random.default_rng(0)
    shapes = {"x_train": (5, 28, 28), "y_train": (5,), "x_test": (3, 28, 28), "y_test": (3,)}
    arrays = {key: rng.integers(0, 10, shape, np.uint8) for key, shape in shapes.items()}
    source = replace(pixels.MNIST, sha256=cache.array_digest(arrays))
    for key, array in arrays.items():
        with pytest.raises(InputError, match="404"):
            source.fetch()
        idx = (
            bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()
        )
        web.publish(f"{pixels._MNIST}/{pixels._IDX_FILES[key]}", gzip.compress(idx))
    web.requests.clear()
    assert list(source.fetch().parent.iterdir()) == [web.data / source.path]
    assert len(web.requests) == 1

    source.fetch().unlink()
    with pytest.raises(InputError, match="wrong contents"):
        pixels.MNIST.fetch()
    assert not pixels.MNIST.find()


def test_openneuro_is_filtered_from_its_two_halves(real_data, web):
    header, *lines = (real_data / sources.OPENNEURO.path).read_bytes().splitlines(keepends=True)
    unlicensed = b"sub-invented,30,1,ds000115,4\n"
    for half, part in {"tr": lines[:200], "te": lines[200:]}.items():
        url = f"{sources._PCN}/data/OpenNeuroTransfer_ct_{half}.csv"
        web.publish(url, b"".join([header, unlicensed, *part]))
    assert catalog.fetch("openneuro") == web.data / "openneuro_pooled"


def published(web, monkeypatch, name, frame):
    """Put a smaller table at one of the catalog's addresses."""
    content = frame.to_csv(index=False).encode()
    source = replace(getattr(sources, name), sha256=sha256(content))
    web.publish(source.url, content)
    monkeypatch.setattr(sources, name, source)


def test_ixi_is_packed_without_the_skull(web, monkeypatch):
    rng = np.random.default_rng(0)
    ids, affine = ["IXI998-HH-9998", "IXI999-HH-9999"], np.diag([2.0, 2, 2, 1])
    heads, labels = rng.integers(0, [[[[[256]]]], [[[[3]]]]], (2, 2, 4, 4, 3)).astype(np.uint8)
    published(web, monkeypatch, "IXI_VOLUMES", pd.DataFrame({"MRID": ids[::-1]}))
    for id_, head, label in zip(ids, heads, labels, strict=True):
        scan = nib.Nifti1Image(head, affine)
        scan.header.set_slope_inter(2.5, 0)
        files = {
            f"Nifti/T1/{id_}_T1": scan,
            f"DLMUSE/{id_}_T1_DLMUSE": nib.Nifti1Image(label, affine),
        }
        for path, image in files.items():
            web.publish(f"{sources._IXI}/{path}.nii.gz", gzip.compress(image.to_bytes()))
    expected = {
        "t1": heads * (labels > 0),
        "id": np.array(ids),
        "affine": np.array([affine] * 2),
        "scl_slope": np.full(2, 2.5, np.float32),
    }
    assert replace(sources.IXI_SCANS, sha256=cache.array_digest(expected)).fetch().exists()
    expected = {"labels": labels, "id": expected["id"], "affine": expected["affine"]}
    assert replace(sources.IXI_LABELS, sha256=cache.array_digest(expected)).fetch().exists()


def test_abide_is_packed_as_the_real_file_is(real_data, web, monkeypatch):
    """The first two people's files are rebuilt from the packed file, and then packed again."""
    with np.load(real_data / sources.ABIDE_SERIES.path) as packed:
        expected = {key: packed[key] for key in packed}
    expected |= {key: expected[key][:2] for key in ("n_timepoints", "sub_id")}
    expected["file_id"] = np.array(expected["file_id"][:2].tolist())
    expected["timeseries"] = expected["timeseries"][: expected["n_timepoints"].sum()]

    people = pd.read_csv(real_data / sources.ABIDE_PEOPLE.path)
    unused = (people.func_mean_fd >= 0.2) | (people.FILE_ID == "no_filename")
    published(
        web, monkeypatch, "ABIDE_PEOPLE", people[people.SUB_ID.isin(expected["sub_id"]) | unused]
    )
    atlas = real_data / sources.ABIDE_ATLAS.path
    web.publish(sources.ABIDE_ATLAS.url, atlas.read_bytes())
    labels = np.unique(nib.load(atlas).get_fdata())[1:].astype(int)
    both = np.split(expected["timeseries"].astype(float), expected["n_timepoints"][:1])
    for id_, series in zip(expected["file_id"], both, strict=True):
        table = pd.DataFrame(series, columns=expected["parcel_label"])
        text = (
            table.reindex(columns=labels, fill_value=0)
            .add_prefix("#")
            .to_csv(sep="\t", index=False)
        )
        web.publish(f"{sources._ABIDE_REST}/{id_}_rois_cc400.1D", text.encode())
    assert replace(sources.ABIDE_SERIES, sha256=cache.array_digest(expected)).fetch().exists()


@pytest.mark.parametrize("name", ["rbc-connectivity", "qtim"])
def test_a_cohort_is_fetched_from_its_pinned_addresses(name, real_data, web):
    for source in catalog.CATALOG[name].sources:
        web.publish(source.url, (real_data / source.path).read_bytes())
    assert not catalog.is_cached(name)
    assert catalog.fetch(name).is_relative_to(web.data) and catalog.is_cached(name)
