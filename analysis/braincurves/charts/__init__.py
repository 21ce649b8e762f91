"""Altair charts of a study's results. They hold means and intervals, never a participant."""

from braincurves.charts.comparison import gains
from braincurves.charts.learning import curves
from braincurves.charts.notebook import figure, show

__all__ = ["curves", "figure", "gains", "show"]
