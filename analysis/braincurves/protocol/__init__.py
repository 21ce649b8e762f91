"""Splits, training sizes, and the steps that are fitted on training rows."""
