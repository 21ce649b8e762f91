"""Opening pages in Chromium, and noting all that goes wrong in them."""

import shutil
from contextlib import contextmanager

import pytest

# Blocking requests by Playwright's routing would turn the browser's cache off.
_OFFLINE = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextmanager
def watched_page(home, **options):
    """A page, and a list of its console errors and of its requests outside `home`, all blocked."""
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if not chromium:
        pytest.skip("put chromium on PATH to test the pages")
    problems = []

    def note(request):
        if not request.url.startswith((home, "blob:")):
            problems.append(f"outside request: {request.url}")

    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_OFFLINE)
        page = browser.new_page(**options)
        page.on("request", note)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        yield page, problems


def saved(page, figure, button):
    """The name and the bytes of what one of a figure's buttons downloads."""
    with page.expect_download() as download:
        figure.get_by_role("button", name=button).click()
    return download.value.suggested_filename, download.value.path().read_bytes()


_COLLIDING_LABELS = """() => [...document.querySelectorAll(".bc-chart")].flatMap((chart) => {
    const labels = [...chart.querySelectorAll(".role-axis-label text:not([opacity='0'])")]
        .map((label) => [label.textContent, label.getBoundingClientRect()]);
    const touch = (a, b) => a.left < b.right && b.left < a.right && Math.abs(a.top - b.top) < 3;
    return labels.flatMap(([text, a], at) =>
        labels.slice(0, at).filter(([, b]) => touch(a, b)).map(([other]) => `${other} | ${text}`));
})"""
_AXES_WITHOUT_A_PANEL = """() => [...document.querySelectorAll(".bc-chart")].filter((chart) => {
    const count = (role) => chart.querySelectorAll(`${role} > g`).length;
    return count(".cell") % (count(".role-column-footer") || 1);
}).length"""


def check_fit(page, width, theme=""):
    """At this width every figure is drawn, live and legible, and nothing scrolls sideways."""
    page.set_viewport_size({"width": width, "height": 900})
    page.wait_for_function(
        """(theme) => [...document.querySelectorAll(".bc-figure")].every((figure) =>
            figure.dataset.drawn?.startsWith(`${figure.clientWidth} ${theme}`)
            && figure.querySelector("svg .role-mark > *"))""",
        arg=theme,
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert not page.evaluate(_COLLIDING_LABELS)
    assert not page.evaluate(_AXES_WITHOUT_A_PANEL)
