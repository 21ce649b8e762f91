"""The built book, as a reader's browser meets it. `make book` builds it."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urldefrag

import pandas as pd
import pytest
from browsing import check_fit, saved, watched_page

from braincurves import load
from braincurves.results.scores import mean_scores

SITE = Path(__file__).parents[2] / "_build" / "html"
PAGES = sorted(
    path.relative_to(SITE).as_posix()
    for path in SITE.rglob("*.html")
    if not path.relative_to(SITE).parts[0].startswith("_")
)
PHONE = {"width": 360, "height": 640}
WITHOUT_AN_ANSWER = {"explorer", "own_cohort"}  # there the reader's own choice decides
pytestmark = pytest.mark.skipif(not PAGES, reason="run 'make book' to test the site")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def home():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITE)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser(home):
    with watched_page(home) as watched:
        yield watched


def is_alive(link):
    name, anchor = map(unquote, urldefrag(link))
    path = SITE / name
    return path.is_file() and (not anchor or f'id="{anchor}"' in path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_live_self_contained_and_fits(name, home, browser):
    page, problems = browser
    problems.clear()
    page.set_viewport_size(PHONE)
    page.goto(home + name)
    page.wait_for_selector(".bd-main")  # index.html only leads on to the first chapter
    page.wait_for_load_state()
    if name.startswith("notebooks/") and Path(name).stem not in WITHOUT_AN_ANSWER:
        answer = page.locator(".bc-answer").bounding_box()
        assert answer["y"] + answer["height"] < PHONE["height"]
    for width, theme in ((PHONE["width"], "light"), (1300, "dark")):
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        check_fit(page, width, theme)
    links = set(page.eval_on_selector_all("a[href]", "links => links.map((link) => link.href)"))
    internal = [link.removeprefix(home) for link in links if link.startswith(home)]
    assert [link for link in internal if not is_alive(link)] == []
    assert problems == []


def test_charts_follow_the_readers_theme(home, browser):
    page, _ = browser
    page.goto(home + "notebooks/index.html")
    inks = set()
    for theme in ("dark", "light"):
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        figure = page.locator(f".bc-figure[data-drawn*={theme}]").first
        inks.add(figure.locator(".role-axis-label text").first.get_attribute("fill"))
    assert len(inks) == 2


def test_stacked_panels_show_only_the_rows_that_they_fill(home, browser):
    page, _ = browser
    page.goto(home + "notebooks/nineteen_models.html")
    check_fit(page, PHONE["width"])
    names = page.locator(".bc-figure").first.locator(".role-axis-label text").all_text_contents()
    assert (names.count("Ridge"), names.count("ResNets on both")) == (3, 1)


def test_a_reader_can_look_up_the_verdict_of_every_study(home, browser):
    page, problems = browser
    problems.clear()
    page.goto(home + "notebooks/explorer.html")
    offered = []
    for cohort in page.locator("[name=cohort] option").all_inner_texts():
        page.select_option("[name=cohort]", cohort)
        offered += [(cohort, t) for t in page.locator("[name=study] option").all_inner_texts()]
    studies = map(load, (path.parent for path in SITE.parents[1].glob("results/*/run.json")))
    assert len(set(offered)) == sum(not results.verdict().empty for results in studies)

    page.select_option("[name=cohort]", "Fashion-MNIST")
    page.locator("[name=size]").fill("3")
    row = load(SITE.parents[1] / "results/fashion").verdict().query("n_train == 1000").iloc[0]
    assert f"{row.difference:+.3f}".replace("-", "−") in page.inner_text("[data-shows=details]")
    assert "training size of 1,000" in page.inner_text("[data-shows=verdict]")
    assert problems == []


def test_the_explorer_comes_back_as_it_was_left_and_saves_its_own_study(home, browser):
    page, _ = browser
    page.goto(home + "notebooks/explorer.html")
    page.select_option("[name=study]", "rbc-area-age-beyond-site")
    verdict = page.inner_text("[data-shows=verdict]")
    assert "adjusted for site" in verdict
    assert "study=rbc-area-age-beyond-site" in page.url
    page.click(".bd-article a[href='own_cohort.html']")
    page.go_back()
    page.wait_for_selector(".bc-figure[data-drawn$=adjusted-for-site]")
    assert page.input_value("[name=study]") == "rbc-area-age-beyond-site"
    assert page.inner_text("[data-shows=verdict]") == verdict

    figure = page.locator(".bc-figure")
    name, svg = saved(page, figure, "SVG")
    assert name == "reproducible-brain-charts-area-age-adjusted-for-site.svg"
    assert b"area: age, adjusted for site" in svg
    rows = pd.read_csv(BytesIO(saved(page, figure, "Data")[1]))
    results = load(SITE.parents[1] / "results/rbc-area-age-beyond-site")
    means = mean_scores(results.scores, results.run, "family")
    assert sorted(rows.score) == pytest.approx(sorted(means.score), abs=1e-5)


def test_the_ledgers_gains_are_those_of_the_chapters_that_it_links_to(home, browser):
    page, _ = browser
    page.goto(home + "notebooks/claims.html")
    with page.expect_download() as download:
        page.get_by_text("Download the ledger").click()
    ledger = pd.read_csv(download.value.path()).dropna(subset="ours")
    on_brains = ledger.status.str.contains("stand-in") & ledger.paper.str.startswith("Schulz")
    gains = ledger[on_brains & ledger.measured.str.contains(r"best \w+ − best linear at")]
    assert gains.chapter.nunique() == 4
    for chapter, rows in gains.groupby("chapter"):
        page.goto(f"{home}notebooks/{chapter}.html")
        figures = page.locator(".bc-figure:has-text('minus that of linear models')").all()
        drawn = pd.concat(pd.read_csv(BytesIO(saved(page, each, "Data")[1])) for each in figures)
        for row in rows.itertuples():
            misses = (drawn[["difference", "low", "high"]] - [row.ours, row.low, row.high]).abs()
            assert misses.max(axis="columns").min() < 1e-4, row.measured


def test_a_lessons_page_has_its_figures():
    pages = list(SITE.glob("book/workshop/[0-9]*.html"))
    assert len(pages) == 4
    assert all(b'<figure class="bc-figure"' in page.read_bytes() for page in pages)
