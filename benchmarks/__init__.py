"""Races of each tuned path against its baseline. Run them with `make bench`."""
