"""What all charts share: colours, markers, axes and titles."""

from collections.abc import Iterable, Mapping, Sequence
from textwrap import wrap
from typing import Any, NamedTuple

import altair as alt
import pandas as pd

from braincurves.core.errors import listing
from braincurves.results.results import Results

# The paper's hues, moved to where red-green colour blindness keeps them apart. All are of middle
# lightness, so that they show on white and on black.
SHADES = {
    "linear": ("#dc4a1e", "#f08c5a", "#b02a2a", "#c98a00"),
    "kernel": ("#009e7f", "#4cc4ab", "#0b7565", "#7fa83a"),
    "trees": ("#bd5bbf", "#de93d9", "#92459c", "#e0609a"),
    "deep": ("#2f6fe4", "#74a9f7", "#5551cf", "#1fa5d0"),
    "baseline": ("#8b9098", "#b0b4ba", "#6a6f77"),
}
_HEXAGON = "M1 0L.5 .87L-.5 .87L-1 0L-.5 -.87L.5 -.87Z"
_STAR = "M0 -1.3L.35 -.4L1.25 -.4L.5 .2L.8 1.1L0 .55L-.8 1.1L-.5 .2L-1.25 -.4L-.35 -.4Z"
_SALTIRE = "M0 -.4L.7 -1.1L1.1 -.7L.4 0L1.1 .7L.7 1.1L0 .4L-.7 1.1L-1.1 .7L-.4 0L-1.1 -.7L-.7 -1.1Z"
_HOURGLASS = "M-1 -1H1L-1 1H1Z"
_BOW = "M-1 -1V1L1 -1V1Z"
_DASH = "M-1 -.3H1V.3H-1Z"
# No two families share a marker, so a chart can be read without its colours.
MARKERS = {
    "linear": ("circle", "square", _HEXAGON, "M-.5 -1.1H.5V1.1H-.5Z"),
    "kernel": ("triangle-up", "triangle-down", "triangle-right", "triangle-left"),
    "trees": ("diamond", "M0 -1.4L.6 0L0 1.4L-.6 0Z", _BOW, "M-1.4 0L0 .6L1.4 0L0 -.6Z"),
    "deep": ("cross", _STAR, _SALTIRE, _HOURGLASS),
    "baseline": (_DASH,),
}
GREY = SHADES["baseline"][0]
FILLED_IF_CLEAR = (
    alt.when("datum.low > 0 || datum.high < 0").then(alt.value(1)).otherwise(alt.value(0))
)
INTERVAL_KEY = "Lines are 95% intervals, and a marker is filled if its interval excludes 0."
WIDTH = 700
"""Pixels, in a saved picture. On a page, a chart takes the width that it is given."""
_BETWEEN_PANELS = 18
_INK, _SOFT_INK, _GRID = "#1f2328", "#57606a", "#e6e8eb"
_CHANNELS = ("color", "shape", "stroke", "fill")
_LEADING_MODELS = {"logistic", "ridge", "svm-rbf", "krr-rbf", "boosting", "cnn"}
THEME: dict[str, Any] = {
    "font": "Helvetica, Arial, 'Liberation Sans', sans-serif",
    "view": {"stroke": None},
    "title": {
        "anchor": "start",
        "frame": "bounds",
        "fontSize": 15,
        "offset": 12,
        "color": _INK,
        "subtitleColor": _SOFT_INK,
        "subtitleFontSize": 11.5,
        "subtitleLineHeight": 15,
        "subtitlePadding": 6,
    },
    "axis": {
        "labelFontSize": 11.5,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 8,
        "labelColor": _SOFT_INK,
        "titleColor": _INK,
        "gridColor": _GRID,
        "domainColor": GREY,
        "tickColor": GREY,
    },
    "legend": {
        "orient": "bottom",
        "direction": "horizontal",
        "columns": 6,
        "labelFontSize": 12,
        "labelLimit": 140,
        "labelColor": _INK,
        "titleColor": _INK,
        "symbolOpacity": 1,
        "offset": 12,
        "rowPadding": 5,
    },
    "header": {
        "labelFontSize": 12.5,
        "labelFontWeight": "bold",
        "labelColor": _INK,
        "labelPadding": 4,
    },
    "text": {"color": _INK, "fontSize": 11.5},
    "rule": {"color": _SOFT_INK},
}


def _shade(shades: Sequence[str], rank: int) -> str:
    """Past the family's own shades come the same again, each time greyer."""
    turn, at = divmod(rank, len(shades))
    channels = zip(bytes.fromhex(shades[at][1:]), bytes.fromhex(GREY[1:]), strict=True)
    return "#" + bytes(round(grey + (own - grey) * 0.6**turn) for own, grey in channels).hex()


class Series:
    """Colours and markers for the values of one column."""

    def __init__(self, column: str, families: Mapping[str, str]) -> None:
        self.column, self._field = column, f"{column}:N"
        self.names: list[str] = []
        colours, markers = [], []
        for family, shades in SHADES.items():
            members = [name for name in families if families[name] == family]
            # A family's usual model has its main shade in every chart.
            for rank, name in enumerate(sorted(members, key=lambda m: m not in _LEADING_MODELS)):
                self.names.append(name)
                colours.append(_shade(shades, rank))
                markers.append(MARKERS[family][rank % len(MARKERS[family])])
        self._colours = alt.Scale(domain=self.names, range=colours)
        self._markers = alt.Scale(domain=self.names, range=markers)

    @classmethod
    def of_families(cls, families: Iterable[str]) -> Series:
        return cls("family", {family: family for family in families})

    def points(self) -> dict[str, Any]:
        return self.lines() | {
            "color": alt.Color(self._field, scale=self._colours, title=None),
            "shape": alt.Shape(self._field, scale=self._markers, title=None),
        }

    def lines(self) -> dict[str, Any]:
        return {"stroke": alt.Stroke(self._field, scale=self._colours, title=None)}

    def bands(self, opacity: float) -> dict[str, Any]:
        fill = alt.Fill(self._field, scale=self._colours, title=None)
        return {"fill": fill, "fillOpacity": alt.value(opacity)}

    def side_by_side(self, pixels: float) -> alt.ExprRef:
        """An offset that sets each value's marks beside the others'."""
        rank = f"indexof(domain('color'), datum.{self.column})"
        return alt.ExprRef(f"{pixels} * ({rank} - {len(self.names) - 1} / 2)")


def size_axis(sizes: Iterable[int], in_panels: bool = False) -> alt.X:
    ticks = sorted({int(size) for size in sizes})
    domain = [ticks[0] / 1.01, ticks[-1] * 1.01]
    scale = alt.Scale(type="log", domain=domain, padding=8 if in_panels else 14, nice=False)
    if len(ticks) == 1:
        title = f"At a training size of {ticks[0]:,}"
        return alt.X("n_train:Q", title=title, scale=scale, axis=alt.Axis(values=[]))
    if in_panels and ticks[-1] > 20 * ticks[0]:  # each panel has sizes of its own
        ticks = [step * 10**power for power in range(1, 6) for step in (1, 3)]
    # A label at the edge is turned inward, or it would run into the next panel's.
    axis = alt.Axis(
        values=ticks, format=",d", labelOverlap="greedy", labelSeparation=6, labelFlush=7
    )
    title = "Training size" if in_panels else "Training size (log scale)"
    return alt.X("n_train:Q", title=title, scale=scale, axis=axis)


def padded(low: float, high: float) -> list[float]:
    room = 0.04 * (high - low) or 0.01
    return [float(low - room), float(high + room)]


def tooltips(*fields: tuple[str, str, str]) -> list[alt.Tooltip]:
    """From (column, title, number format). Text has no format."""
    return [
        alt.Tooltip(f"{name}:Q", title=title, format=digits)
        if digits
        else alt.Tooltip(f"{name}:N", title=title)
        for name, title, digits in fields
    ]


def subject(results: Results) -> str:
    """Such as 'age, adjusted for site'."""
    confounds = results.run.options["confounds"]
    return results.run.target + (f", adjusted for {listing(confounds)}" if confounds else "")


def provenance(results: Results) -> str:
    run = results.run
    counts = results.scores.groupby(["model", "n_train"]).split.nunique()
    fewest, most = counts.min(), counts.max()
    splits = f"{fewest} to " * int(fewest < most) + f"{most} split" + "s" * int(most > 1)
    counted = f"{run.n_participants:,} {run.unit}"
    if run.n_rows > run.n_participants:
        counted += f" in {run.n_rows:,} scans"
    kind = "features" if run.representation == "features" else f"features ({run.representation})"
    shuffled = " The target is shuffled." if run.options["permute"] else ""
    return (
        f"{run.dataset}: {counted}, {run.n_features:,} {kind}, {splits}.{haste(results)}{shuffled}"
    )


def haste(*studies: Results) -> str:
    """Only the quick profile changes how far a chart can be trusted."""
    is_quick = any("quick" in (r.run.options["profile"], r.network_profile) for r in studies)
    return " With the quick profile, which tunes and trains briefly." if is_quick else ""


class Chart(alt.LayerChart):
    """A chart that combines with others, by `|` and `&`.

    Altair refuses to combine charts that hold top-level settings, so these are added last.
    """

    def to_dict(self, *arguments: Any, **options: Any) -> dict[str, Any]:
        spec = super().to_dict(*arguments, **options)
        if not (options.get("context") or {}).get("top_level", True):
            return {key: value for key, value in spec.items() if key != "usermeta"}
        fitted = {"autosize": {"type": "fit-x", "contains": "padding"}}
        return fitted | spec | {"config": themed(spec.get("config", {}))}

    def __or__(self, other: Any) -> Any:
        return self._beside(alt.hconcat, other)

    def __and__(self, other: Any) -> Any:
        return self._beside(alt.vconcat, other)

    def _beside(self, concatenate: Any, other: Any) -> Any:
        scales = dict.fromkeys(_CHANNELS, "independent")
        return concatenate(self, other, config=THEME).resolve_scale(**scales)


def themed(config: Mapping[str, Any]) -> dict[str, Any]:
    """The house style, wherever a chart sets none of its own."""
    return THEME | {
        name: THEME.get(name, {}) | value if isinstance(value, dict) else value
        for name, value in config.items()
    }


class Layers(NamedTuple):
    """Marks that all read one table, which is also what a figure offers as its data."""

    table: pd.DataFrame
    marks: Sequence[alt.Chart]


def finish(
    layers: Layers, title: str, notes: Sequence[str], height: int | alt.Step
) -> alt.LayerChart:
    marks, heading = list(layers.marks), _heading(title, notes)
    return Chart(data=layers.table, layer=marks, width=WIDTH, height=height, **heading)


def finish_panels(
    layers: Layers,
    names: Sequence[str],
    title: str,
    notes: Sequence[str],
    height: int | alt.Step,
    axis_pixels: int = 50,
) -> alt.FacetChart:
    """A panel for each value of the column `panel`. `axis_pixels` is the room for the y axis."""
    columns = len(names) if len(names) <= 4 else 3
    width = (WIDTH - axis_pixels) // columns - _BETWEEN_PANELS
    heading = _heading(title, notes)
    heading["usermeta"]["axis"] = axis_pixels
    return alt.FacetChart(
        data=layers.table,
        spec=alt.LayerChart(layer=list(layers.marks), width=width, height=height),
        facet=alt.Facet("panel:N", sort=list(names), title=None),
        columns=columns,
        spacing=_BETWEEN_PANELS - 4,
        config=THEME,
        **heading,
    )


def _heading(title: str, notes: Sequence[str]) -> dict[str, Any]:
    subtitle = [line for note in notes for line in wrap(note, 120)]
    return {
        "title": alt.TitleParams(wrap(title, 85), subtitle=subtitle),
        "usermeta": {"title": title, "notes": list(notes)},  # a page wraps them to its own width
    }
