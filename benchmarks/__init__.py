"""Races of each tuned path against its baseline. Run them with `make bench`."""

import os

# Some containers set this, and every timed command would then compile its libraries anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
