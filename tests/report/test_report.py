import re
from html import escape, unescape

import pandas as pd
import pytest
from browsing import check_fit, saved, watched_page
from made_up_results import HOPELESS, TIE, WIN, made_up

import braincurves
from braincurves.data.simulate import partly_nonlinear
from braincurves.models.registry import MODELS
from braincurves.report import write_report
from braincurves.report.methods import methods_paragraph
from braincurves.results.record import Control, FailedCell

MARKUP = """</script><img src=x onerror="throw 1"><!-- {{ 7 * 7 }} \\ '"""


def text_of(path):
    body = re.sub(r"(?s)<(script|style)\b.*?</\1>", "", path.read_text(encoding="utf-8"))
    return " ".join(unescape(re.sub(r"<[^>]*>", "", body.partition("<body>")[2])).split())


@pytest.mark.parametrize(
    ("results", "headline", "n_figures"),
    [
        (made_up(WIN), "Kernel models beat linear models", 3),
        (made_up(TIE), "do equally well", 3),
        (made_up(HOPELESS), "better than the baseline", 2),
        (made_up(splits=1), "no verdict", 1),
        (made_up({"ridge": WIN["ridge"]}), "no verdict", 2),
        (made_up({}, sizes=(50,)), "no verdict", 1),
    ],
)
def test_the_answer_comes_first_and_the_tables_match(results, headline, n_figures, tmp_path):
    path = write_report(results, tmp_path)
    text = text_of(path)
    assert headline in text[:200]
    assert ("There is no forecast" in text) == results.forecast().empty
    assert not re.search(r"\b(nan|None\.)", text)
    assert path.read_text(encoding="utf-8").count("<figure") == n_figures
    for name, table in {"verdict": results.verdict(), "forecast": results.forecast()}.items():
        written = pd.read_csv(tmp_path / f"{name}.csv", keep_default_na=False)
        pd.testing.assert_frame_equal(written, table, check_dtype=False, check_index_type=False)


def test_a_real_run_is_reported_alike_when_loaded_and_names_nobody(tmp_path):
    X, y = partly_nonlinear(120, 0.8, 0)
    ids = [f"person-{index}" for index in range(120)]
    options = {"models": "ridge", "profile": "quick", "sizes": "40,80", "jobs": 1}
    braincurves.learning_curves(X, y, ids=ids, out=tmp_path, **options)
    path = tmp_path / "report.html"
    assert "person-" not in path.read_text(encoding="utf-8")
    first = text_of(path)
    assert " nan " not in first
    path.unlink()
    assert text_of(write_report(braincurves.load(tmp_path), tmp_path)) == first


def test_a_page_is_kept_only_while_it_is_whole_and_current(tmp_path):
    path = write_report(made_up(), tmp_path)
    whole, written = path.read_bytes(), path.stat().st_mtime_ns
    assert write_report(made_up(), tmp_path).stat().st_mtime_ns == written
    path.write_bytes(whole[:5000])
    assert write_report(made_up(), tmp_path).read_bytes() == whole
    assert "do equally well" in text_of(write_report(made_up(TIE), tmp_path))


def test_trouble_is_reported(tmp_path):
    results = made_up(
        controls=[Control(kind="site", columns=("site",), score=0.6, chance=0, predictive=True)],
        failed=(FailedCell(model="krr-rbf", n_train=1000, split=0),),
        notes=("12 participants lack the target.",),
    )
    scores = results.scores
    scores.loc[scores.eval("model == 'ridge' and split == 0"), "converged"] = False
    scores.loc[scores.eval("model == 'ridge' and split < 2"), "at_edge"] = "alpha"
    scores["n_clipped"] = (960 + 420) * 12 / 100
    path = write_report(results, tmp_path)
    text = text_of(path)
    assert "Site alone scores 0.60" in text[:400]
    assert "add <code>--confounds</code> site" in path.read_text(encoding="utf-8")
    assert "12 participants lack the target." in text
    assert "krr-rbf, at training sizes 1,000" in text
    assert "1% of the standardised values" in text
    row = "<td>ridge</td><td>48</td><td>0</td><td>6</td><td>12 (alpha)</td>"
    assert row in path.read_text(encoding="utf-8")


CLASSES = {"classes": ("a", "b"), "task": "classification", "metric": "balanced_accuracy"}


@pytest.mark.parametrize(
    ("changes", "phrase"),
    [
        (CLASSES, "stratified by class"),
        ({"options": {"permute": True}}, "shuffled"),
        ({"n_participants": 700}, "700 participants (1,400 observations)"),
        ({"pool": 1000}, "filled from outside"),
        ({"models": {"mine": ("trees", 0.5)}}, "trees (mine)"),
    ],
)
def test_the_methods_follow_the_options(changes, phrase):
    assert phrase in methods_paragraph(made_up(**changes))
    assert phrase not in methods_paragraph(made_up())


def test_the_methods_claim_nothing_that_was_not_done():
    X, y = partly_nonlinear(120, 0.8, 0)
    options = {"models": "ridge", "splits": 1, "sizes": 50, "clip": 0}
    methods = methods_paragraph(braincurves.learning_curves(X, y, **options))
    assert not re.search("interval|power law|nested|clipped|onfound|weight", methods)


def test_the_methods_can_name_every_model():
    assert [name for name, model in MODELS.items() if not model.description] == ["baseline"]


def test_in_a_browser_the_page_is_live_offline_and_users_text_stays_text(tmp_path):
    models = {"ridge": WIN["ridge"], MARKUP: WIN["krr-rbf"]}
    results = made_up(models, target=MARKUP, dataset=MARKUP, notes=(MARKUP,))
    path = write_report(results, tmp_path)
    with watched_page(path.as_uri()) as (page, problems):
        page.goto(path.as_uri())
        for width in (420, 1300):
            check_fit(page, width)
        figure = page.locator(".bc-figure").first
        assert MARKUP in page.inner_text("#data")
        assert MARKUP in figure.locator(".role-title-text").text_content()

        markers = figure.locator(".mark-symbol.role-mark path")
        markers.last.hover(force=True)
        assert "kernel" in page.inner_text("#vg-tooltip-element.visible")
        assert page.locator("img").count() == 0

        figure.get_by_role("button", name="Each model").click()
        figure.locator(".role-legend-label text", has_text="</script>").wait_for()
        for name, start in {"SVG": b"<svg", "PNG": b"\x89PNG", "Data": b"model,"}.items():
            assert saved(page, figure, name)[1].startswith(start)
        assert problems == []


def test_the_legend_hides_a_curve_on_the_screen_and_in_the_saved_picture(tmp_path):
    address = write_report(made_up(), tmp_path).as_uri()
    with watched_page(address) as (page, problems):
        page.goto(address)
        figure = page.locator(".bc-figure").first
        kernel = figure.locator(".role-legend-label text", has_text="kernel")
        whole = saved(page, figure, "PNG")[1]
        kernel.click(force=True)
        page.wait_for_selector(".bc-figure[data-drawn$=kernel]")
        for svg in (
            figure.locator(".bc-chart").inner_html(),
            saved(page, figure, "SVG")[1].decode(),
        ):
            assert "Family: linear" in svg
            assert "Family: kernel" not in svg
        assert saved(page, figure, "PNG")[1] != whole
        kernel.click(force=True)
        figure.locator("[aria-label*='Family: kernel']").first.wait_for()
        assert problems == []


def test_a_tap_near_a_marker_shows_its_value(tmp_path):
    results = made_up()
    address = write_report(results, tmp_path).as_uri()
    phone = {"has_touch": True, "is_mobile": True, "viewport": {"width": 390, "height": 700}}
    with watched_page(address, **phone) as (page, _):
        page.goto(address)
        marker = page.locator(".bc-figure [aria-label*='Family: kernel']").nth(5)
        marker.scroll_into_view_if_needed()
        page.wait_for_timeout(200)  # scrolling closes a tooltip
        box = marker.bounding_box()
        page.touchscreen.tap(box["x"] - 8, box["y"] - 8)
        score = results.scores.query("family == 'kernel' and n_train == 960").test_score.mean()
        assert f"{score:.3f}" in page.inner_text("#vg-tooltip-element.visible")


def test_a_viewer_that_blocks_downloads_is_named(tmp_path):
    """JupyterLab shows a trusted page in such a frame."""
    page_text = write_report(made_up(), tmp_path).read_text(encoding="utf-8")
    viewer = tmp_path / "viewer.html"
    frame = f'<iframe sandbox="allow-scripts allow-popups" srcdoc="{escape(page_text)}"></iframe>'
    viewer.write_text(f'<meta charset="utf-8">{frame}', encoding="utf-8")
    with watched_page(viewer.as_uri()) as (page, _):
        page.goto(viewer.as_uri())
        figure = page.frame_locator("iframe").locator(".bc-figure").first
        figure.get_by_role("button", name="SVG").click()
        assert "open the saved file" in figure.locator(".bc-blocked").inner_text()
