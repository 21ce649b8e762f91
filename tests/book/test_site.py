"""The built book, as a reader's browser meets it. `make book` builds it."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urldefrag

import pytest
from browsing import WIDTHS, check_fit, watched_page

from braincurves import load

SITE = Path(__file__).parents[2] / "_build" / "html"
PAGES = sorted(
    path.relative_to(SITE).as_posix()
    for path in SITE.rglob("*.html")
    if not path.relative_to(SITE).parts[0].startswith("_")
)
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
    page.goto(home + name)
    page.wait_for_selector(".bd-main")  # index.html only leads on to the first chapter
    page.wait_for_load_state()
    for width, theme in zip(WIDTHS * 2, ("light", "dark", "dark", "light"), strict=True):
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        check_fit(page, width, theme)
    links = set(page.eval_on_selector_all("a[href]", "links => links.map((link) => link.href)"))
    internal = [link.removeprefix(home) for link in links if link.startswith(home)]
    assert [link for link in internal if not is_alive(link)] == []
    assert problems == []


def test_charts_follow_the_readers_theme(home, browser):
    page, _ = browser
    with_charts = [name for name in PAGES if b"bc-figure" in (SITE / name).read_bytes()]
    page.goto(home + with_charts[0])
    inks = set()
    for theme in ("dark", "light"):
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        figure = page.locator(f".bc-figure[data-drawn$={theme}]").first
        inks.add(figure.locator(".role-axis-label text").first.get_attribute("fill"))
    assert len(inks) == 2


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
    page.wait_for_selector(".bc-figure [aria-label*='Training size: 8,000']", state="attached")
    assert problems == []
