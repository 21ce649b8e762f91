"""Altair charts of a study's results. They hold means and intervals, never a participant."""

from braincurves.charts.comparison import gains, verdicts
from braincurves.charts.learning import backtest, curves
from braincurves.charts.notebook import figure, show

__all__ = ["backtest", "curves", "figure", "gains", "show", "verdicts"]
