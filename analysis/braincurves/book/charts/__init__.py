"""The charts that only the book draws, beside the library's."""

from braincurves.book.charts.cost import costs
from braincurves.book.charts.errors import error_removed, lucky_winners
from braincurves.book.charts.forecasts import backtest
from braincurves.book.charts.forest import verdicts
from braincurves.charts import curves, figure, gains

__all__ = [
    "backtest",
    "costs",
    "curves",
    "error_removed",
    "figure",
    "gains",
    "lucky_winners",
    "verdicts",
]
