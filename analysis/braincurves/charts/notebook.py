"""Showing charts in a notebook, and so in the book, with no network."""

import os
from html import escape

from altair import TopLevelMixin

from braincurves.charts import embed
from braincurves.charts.learning import curves
from braincurves.results.comparison import Comparison
from braincurves.results.results import Results

# JupyterLab and VS Code draw this type live, with their own copy of Vega.
_VEGA_LITE_TYPE = "application/vnd.vegalite.v5+json"


def figure(
    chart: TopLevelMixin,
    caption: str,
    *,
    alt: str | None = None,
    by_model: TopLevelMixin | None = None,
) -> None:
    """Show a chart with a caption. `alt` describes it to readers who cannot see it.

    Both are plain text. In the book, the figure is live and offers its data, SVG and PNG, and
    a button shows the chart `by_model` in its place.
    """
    from IPython.display import HTML, display

    spec, alt = embed.specification(chart), alt or caption
    png = embed.picture(spec)
    if "BRAINCURVES_BOOK" in os.environ:
        name = embed.file_name(spec.get("usermeta", {}).get("title", caption))
        others = {f"{name}-models": embed.specification(by_model)} if by_model else {}
        html = embed.figure_html({name: spec} | others, caption, alt, png)
        display({"text/html": str(html), "text/plain": caption}, raw=True)
        return
    bundle = {_VEGA_LITE_TYPE: spec, "image/png": png, "text/plain": alt}
    display(bundle, raw=True, metadata={"image/png": {"width": embed.WIDTH, "alt": alt}})
    display(HTML(f"<p><small>{escape(caption)}</small></p>"))


def show(results: Results) -> None:
    """Show the answer in words, and then the learning curves."""
    from IPython.display import display

    answer = results.answer()
    data = results.run.main_notes
    paragraphs = (
        escape(" ".join(part))
        for part in (answer.details, answer.checks, answer.outlook, data)
        if part
    )
    html = f"<p><strong>{escape(answer.headline)}</strong></p>"
    html += "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    display({"text/html": html, "text/plain": repr(results)}, raw=True)
    caption = f"Learning curves: each family's mean {results.run.scored_on} score at each size."
    figure(curves(results), caption, alt=f"{caption} {answer.scores}")


def show_comparison(comparison: Comparison) -> None:
    from IPython.display import display

    html = "".join(f"<p>{escape(sentence)}</p>" for sentence in comparison.answer())
    display({"text/html": html, "text/plain": repr(comparison)}, raw=True)
    for target in comparison.targets:
        figure(comparison.plot(target), f"Learning curves for {target}.")
