"""The package as Python's users meet it."""

import doctest
import inspect
import subprocess
import sys

import altair as alt
import numpy as np
import pandas as pd
import pytest
import vl_convert
from made_up_results import TIE, made_up
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import braincurves
from braincurves import InputError, api, charts, learning_curves
from braincurves.core.study import Study
from braincurves.data.simulate import partly_nonlinear
from braincurves.engine import budget

X, Y = partly_nonlinear(120, 0.6, 0, n_features=8)
SMALL = {"models": "ridge", "sizes": 50, "splits": 2, "jobs": 1}


@pytest.mark.parametrize("name", braincurves.__all__)
def test_a_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(getattr(braincurves, name))
    example = doctest.DocTestParser().get_doctest(text, {}, name, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert outcome.attempted and not outcome.failed


def test_every_public_method_has_a_signature_without_its_libraries_loaded():
    methods = [*vars(braincurves.Results).values(), *vars(braincurves.Comparison).values()]
    public = [each for each in methods if inspect.isfunction(each) and each.__name__[0] != "_"]
    assert public and all("self" in inspect.signature(each).parameters for each in public)


@pytest.mark.parametrize("name", charts.__all__)
def test_every_chart_has_a_signature(name):
    assert inspect.signature(getattr(charts, name)).parameters


def test_help_and_editors_see_every_option():
    options = Study.model_fields.keys() - {"data", "targets", "feature_sets"}
    assert options == api.Options.__annotations__.keys()
    parameters = inspect.signature(learning_curves).parameters
    assert options <= parameters.keys() and parameters["margin"].default == 0.01
    assert all(f"\n{name} : " in learning_curves.__doc__ for name in parameters)


@pytest.mark.parametrize("models", [Ridge(), ["ridge", Ridge()], make_pipeline(Ridge())])
def test_a_bare_estimator_is_told_what_it_needs(models):
    with pytest.raises(InputError, match="from_estimator"):
        learning_curves(X, Y, models=models)


def test_charts_combine():
    first, second = made_up().plot(), made_up(TIE).plot(forecast=True)
    for chart, n_panels in (
        (first | second, 2),
        (first & second & first, 3),
        (alt.hconcat(first, second), 2),
    ):
        svg = vl_convert.vegalite_to_svg(chart.to_dict(validate=True))
        assert svg.count(">Predicting age<") == n_panels


def test_an_array_and_a_table_pass_the_same_gate():
    values, y = X.copy(), Y.copy()
    values[3, 2] = values[5] = y[7] = np.nan
    from_array = learning_curves(values, y, **SMALL)
    from_table = learning_curves(pd.DataFrame(values).assign(y=y), "y", **SMALL)
    assert from_array.run.left_out == {"with no y": 1, "with no value for any feature": 1}
    assert list(from_array.scores.cell) == list(from_table.scores.cell)


@pytest.mark.parametrize(
    ("shape", "image"), [((2, 2, 2), (2, 2, 2)), ((1, 2, 4), (2, 4)), ((8, 1), None)]
)
def test_an_image_has_one_shape_on_every_way_in(shape, image, tmp_path):
    images, ids = X.reshape(-1, *shape), [f"p{row}" for row in range(120)]
    np.savez(tmp_path / "alone.npz", X=images, y=Y)
    np.savez(tmp_path / "features.npz", X=images, ids=ids)
    pd.DataFrame({"participant_id": ids, "y": Y}).to_csv(tmp_path / "people.csv", index=False)
    joined = [tmp_path / "people.csv", tmp_path / "features.npz"]
    for arguments in ((images, Y), (tmp_path / "alone.npz",), (joined, "y")):
        assert learning_curves(*arguments, **SMALL).run.image_shape == image


def test_the_published_convolutions_refuse_volumes():
    with pytest.raises(InputError, match="needs images with 2 axes"):
        learning_curves(X.reshape(-1, 2, 2, 2), Y, models="cnn")


@pytest.mark.parametrize(
    ("driver", "seen", "device"),
    [(None, "", "the CPU"), ("smi", "True", "the GPU"), ("smi", "False", "braincurves[gpu])")],
)
def test_the_networks_device_is_known_beforehand(monkeypatch, driver, seen, device):
    monkeypatch.setattr("shutil.which", lambda name: driver)
    monkeypatch.setattr("subprocess.run", lambda *_, **__: subprocess.CompletedProcess([], 0, seen))
    assert budget.training_device.__wrapped__().endswith(device)


def test_a_solver_compiles_where_no_cache_can_be_written():
    from braincurves.core.compiling import njit

    namespace = {}
    exec("def double(x): return 2 * x", namespace)  # with no file, Numba finds no place for it
    assert njit()(namespace["double"])(2) == 4


def test_ctrl_c_while_the_command_loads_prints_nothing():
    code = (
        "import sys, braincurves.__main__ as command\n"
        "class Interrupting:\n"
        "    def find_spec(name, *rest):\n"
        "        if name == 'typer': raise KeyboardInterrupt\n"
        "sys.meta_path.insert(0, Interrupting)\n"
        "command.main()"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")
