"""`python -m benchmarks [NAME...] [--input TEXT] [--seed N] [--save]`"""

import argparse
import csv
import os
from importlib import import_module
from pathlib import Path

from braincurves.core.threads import ONE_THREAD

os.environ.update(ONE_THREAD)

HERE = Path(__file__).parent
FIGURES = HERE / "figures.csv"
COLUMNS = ["work", "ratio", "target", "input", "baseline (s)", "ours (s)", "best scores", "note"]


def figures(race, outcome):
    scores = "" if outcome.score is None else f"{outcome.baseline_score:.3f} / {outcome.score:.3f}"
    times = [f"{seconds:.4g}" for seconds in (outcome.baseline_seconds, outcome.seconds)]
    ratio = outcome.baseline_seconds / outcome.seconds
    return [race.name, f"{ratio:.1f}", f"{race.target:g}", race.input, *times, scores, outcome.note]


def save(row):
    """Replace this race's row in the table that the manual shows."""
    rows = list(csv.reader(FIGURES.read_text().splitlines()))[1:] if FIGURES.exists() else []
    by_race = {(saved[0], saved[3]): saved for saved in [*rows, row]}
    with FIGURES.open("w", newline="") as file:
        in_order = (by_race[race] for race in sorted(by_race))
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *in_order])


def main():
    parser = argparse.ArgumentParser(description="Race each tuned path against its baseline.")
    parser.add_argument("names", nargs="*", help="models or other work; all if left out")
    parser.add_argument("--input", default="", help="only inputs whose label contains this")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other inputs")
    parser.add_argument("--save", action="store_true", help=f"write to {FIGURES.name}")
    options = parser.parse_args()
    print(*COLUMNS, sep=" | ")
    for module in sorted(HERE.glob("*_races.py")):
        for race in import_module(f"benchmarks.{module.stem}").RACES:
            if (race.name in options.names or not options.names) and options.input in race.input:
                row = figures(race, race.run(options.seed))
                print(*row, sep=" | ", flush=True)
                if options.save:
                    save(row)


main()
