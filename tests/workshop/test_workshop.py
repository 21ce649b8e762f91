"""The lessons, run as a learner runs them: unsolved, solved, and with the likely mistakes."""

import os
import sysconfig
from functools import partial
from pathlib import Path

import jupytext
import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from braincurves import learning_curves, load
from braincurves.workshop.checks import CHECKS, check
from braincurves.workshop.feedback import curve
from braincurves.workshop.lessons import exercise_notebook

LESSONS = {p.name[0]: p for p in (Path(__file__).parents[2] / "workshop").glob("[0-9]*.py")}
FILES = "['cohort/participants.tsv', 'cohort/aseg.tsv'], 'age', models='ridge,krr-rbf', sizes=100"
MENDED = f"{FILES}, missing='age=999', exclude_ids='cohort/withdrawn.txt'"
MISTAKES = [
    ("1.1", "model.score(X[:200], age[:200])", "training rows again"),
    ("1.1", "model.score(X, age)", "on everybody"),
    ("1.1", "LinearRegression().fit(X[200:], age[200:]).score(X[200:], age[200:])", "fit it again"),
    ("1.2", "0.53", "looks like a score"),
    ("1.2", "100", "not the best"),
    ("1.2", "400", "a smaller size"),
    ("1.3", "pilot", "size of 1600"),
    ("1.3", "learning_curves(X[:1600], age[:1600], models='ridge', sizes=50)", "all of X"),
    ("1.3", "learning_curves(X, age, models='lasso', sizes=1600, splits=2)", "Run ridge"),
    ("1.4", "learning_curves(X, age, models='ridge,krr-rbf', sizes=[25, 50])", "pilot's sizes"),
    ("1.4", "learning_curves(X, age, models='lasso,krr-rbf', sizes=25)", "no other model"),
    ("1.5", "pilot.participants_needed(r2=0.62).low.item()", "lucky end"),
    ("1.5", "0.85 * pilot.participants_needed(r2=0.62).participants.item()", "a training size"),
    ("1.4", "pilot", "no kernel model"),
    ("1.4", "learning_curves(X, age, models='krr-rbf', sizes=25)", "no linear model"),
    ("2.1", "learning_curves(best_voxels, memory, models='ridge', reduce='f-test:50')", "picked"),
    ("2.1", "learning_curves(voxels, memory, models='ridge', sizes=30)", "nothing is selected"),
    ("2.1", "learning_curves(voxels, memory, models='ridge', sizes=30, permute=True)", "shuffled"),
    ("2.1", "learning_curves(voxels, memory, models='lasso', reduce='f-test:50')", "Run ridge"),
    ("2.1", "learning_curves(voxels, memory, models='ridge', reduce='f-test:5')", "as many"),
    ("2.2", "learning_curves(brains, score, group=family, sizes=30, **setup)", "small sample"),
    ("2.2", "mixed", "still split"),
    ("2.2", "learning_curves(brains, score, confounds=family, **setup)", "subtracted"),
    ("2.2", "learning_curves(brains, score, ids=family, **setup)", "repeat visits"),
    ("2.2", "learning_curves(brains, score, group=np.arange(600), **setup)", "600 groups"),
    ("2.3", "half_cleaned", "still in the target"),
    ("2.3", "learning_curves(measures, severity, group=site, **setup)", "another one"),
    ("2.4", "{'a': 'confounds', 'b': 'confounds', 'c': 'reduce'}", "In a,"),
    ("3.1", "25", "on top is not enough"),
    ("3.1", "400", "a smaller size"),
    ("3.2", "clean", "noise up"),
    ("3.2", "experiment(nonlinear=0, sizes=400)", "instead of hiding"),
    ("3.2", "experiment(noise=10, sizes=400)", "drowns"),
    ("3.2", "experiment(sizes=25)", "small sample"),
    ("3.3", "0.3", "perfect measures"),
    ("3.3", "0.15", "needs two"),
    ("3.3", "0.25", "fraction which survives"),
    ("3.4", "'B'", "margin"),
    ("3.5", "learning_curves(X, y, **setup)", "does not win"),
    ("3.5", "learning_curves(X, np.exp(y / 2), **setup)", "bent the target"),
    ("3.5", "clean", "do not explain"),
    ("4.5", "compare(files, 'age', sets, models='ridge', **guards)", "start with Left-"),
    ("4.1", "pd.concat([people, aseg], axis=1)", "by row number"),
    ("4.1", "people.merge(aseg, 'left', None, 'participant_id', 'Measure:volume')", "both files"),
    ("4.2", f"learning_curves({FILES}, missing='age=none')", "real age"),
    ("4.2", f"learning_curves({FILES}, missing='age=999')", "withdrew"),
    ("4.3", "'runs/first'", "--confounds site"),
    ("4.3", f"learning_curves({MENDED}, confounds='site', group='none')", "siblings are split"),
    ("4.3", f"learning_curves({MENDED}, group='site')", "new scanner"),
    ("4.4", "['report.html', 'private/excluded.csv']", "who withdrew"),
    ("4.4", "['report.html']", "send more"),
]


class Lesson:
    """The learner's notebook run from top to bottom, and then each solution on its own."""

    def __init__(self, number, shell):
        self.number, self.shell, self.printed = number, shell, ""
        self.exercises = [exercise for exercise in CHECKS if exercise.startswith(number)]
        cells = [c for c in exercise_notebook(LESSONS[number]).cells if c.cell_type == "code"]
        results = [self.run(cell.source) for cell in cells]
        self.unsolved = [r for r, c in zip(results, cells, strict=True) if c.metadata.get("tags")]
        shell.user_ns.update(learning_curves=learning_curves)
        self.names, self.given, self.solved = dict(shell.user_ns), {}, {}
        for cell in jupytext.read(LESSONS[number]).cells:
            if "solution" in cell.metadata.get("tags", ()):
                shell.user_ns.update(self.names, check=self.noting_check)
                feedback = self.run(cell.source)
                self.solved[feedback.exercise] = feedback

    def run(self, source):
        with capture_output() as output:
            outcome = self.shell.run_cell(source)
        outcome.raise_error()
        assert "Traceback" not in output.stdout + output.stderr
        self.printed += output.stdout
        return outcome.result

    def noting_check(self, exercise, answer, *given):
        self.given[exercise] = given
        return check(exercise, answer, *given)

    def answer(self, exercise, answer):
        return check(exercise, answer, *self.given[exercise])


@pytest.fixture(scope="module", params=sorted(LESSONS))
def lesson(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("lab"))
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        patch.setenv("IPYTHONDIR", str(tmp_path_factory.mktemp("ipython")))
        shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        try:
            yield Lesson(request.param, shell)
        finally:
            shell.cleanup()
            InteractiveShell.clear_instance()


def test_each_check_fails_unsolved_and_passes_solved(lesson):
    assert lesson.exercises
    unsolved = [(feedback.exercise, feedback.state) for feedback in lesson.unsolved]
    assert unsolved == [(exercise, "unsolved") for exercise in lesson.exercises]
    solved = {exercise: feedback.state for exercise, feedback in lesson.solved.items()}
    assert solved == dict.fromkeys(lesson.exercises, "right"), lesson.solved


def test_each_likely_mistake_gets_its_own_advice(lesson):
    mistakes = [mistake for mistake in MISTAKES if mistake[0] in lesson.exercises]
    assert {exercise for exercise, *_ in mistakes} == set(lesson.exercises)
    names = lesson.shell.user_ns | {"learning_curves": partial(learning_curves, splits=4)}
    for exercise, code, advice in mistakes:
        feedback = lesson.answer(exercise, eval(code, names))
        assert feedback.state == "wrong" and advice in feedback.message, (code, feedback)


def test_an_answer_of_any_kind_gets_advice_and_no_traceback(lesson):
    odd = [None, "", "abc", np.nan, 7, [], [[1]], {}, np.ones(3), pd.Series([1]), pd.DataFrame()]
    for exercise in lesson.exercises:
        assert "right" not in {lesson.answer(exercise, answer).state for answer in odd}


def test_the_text_tells_the_truth(lesson):
    [curves_text, leaks_text, nonlinearity_text, cohort_text][int(lesson.number) - 1](lesson)


def curves_text(lesson):
    names, slopes = lesson.names, curve(lesson.names["pilot"], "linear").diff()
    assert names["model"].score(names["X"][200:], names["age"][200:]) < 0
    assert 0 < slopes[400] < slopes[50]
    assert lesson.solved["1.4"].results.verdict().difference.abs().max() < slopes[400] / 5


def leaks_text(lesson):
    names = lesson.names
    assert curve(names["selected"], "linear").iloc[-1] > 0.3
    for false_win in (names["mixed"], names["half_cleaned"]):
        assert false_win.verdict().verdict.iloc[-1] == "better"
        assert false_win.verdict().difference.iloc[[0, -1]].is_monotonic_increasing
    assert abs(curve(names["half_cleaned"], "linear").iloc[-1]) < 0.02


def nonlinearity_text(lesson):
    clean = lesson.names["clean"]
    assert curve(clean, "linear").iloc[-1] == pytest.approx(0.4, abs=0.03)
    assert clean.forecast().score.max() > 0.7
    assert "not explained" in clean.answer().headline


def cohort_text(lesson):
    first, guarded = load("runs/first"), load("runs/guarded")
    assert "--missing age=999" in lesson.printed
    assert "Site alone" in first.answer().headline
    assert curve(guarded, "linear").iloc[-1] > 0.5
