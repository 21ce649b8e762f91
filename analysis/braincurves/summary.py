"""What a run says before it starts."""

from braincurves.design import Design
from braincurves.engine import Run
from braincurves.errors import listing
from braincurves.plan import with_parts
from braincurves.progress import duration
from braincurves.scoring import METRIC_LABELS
from braincurves.workers import WORKER_BYTES, count_workers


def describe_data(design: Design) -> str:
    kind = f"{len(design.classes)} classes" if design.classes else "a number"
    opening = (
        f"{design.dataset}: {design.n_rows:,} rows and {design.n_features:,} features. "
        f"The target is {design.target} ({kind}), scored by {METRIC_LABELS[design.metric]}."
    )
    return "\n  ".join([opening, *design.notes])


def _held_out(design: Design) -> str:
    if design.is_fixed:
        return f"{design.holdout:,} rows for validation and {design.n_test:,} for test, as listed"
    about = "about " if design.n_groups else ""
    return f"{about}{design.n_test:,} rows each for validation and test"


def describe_plan(run: Run) -> str:
    cells, missing = run.cells, run.work()
    sizes = sorted({cell.n_train for cell in cells})
    n_finished = len(with_parts(cells)) - len(missing)
    lines = [
        f"Models: {listing(dict.fromkeys(cell.model.name for cell in cells), 30)}",
        f"Training sizes: {listing(sizes, 30)}",
        f"Splits: {len(run.splits)}, with {_held_out(run.design)}",
        f"Cells: {n_finished:,} finished, {len(missing):,} to compute",
    ]
    if missing:
        n_workers = 1 if run.cluster else count_workers(missing, run.study.jobs)
        where = f"on {n_workers} worker{'s' * (n_workers > 1)}"
        seconds = [cell.cost.seconds for cell in missing]
        memory = WORKER_BYTES + max(cell.cost.bytes for cell in missing)
        lines.append(
            f"Time and memory: about {duration(max(sum(seconds) / n_workers, *seconds))} "
            f"{'shared among the workers' if run.cluster else where}, "
            f"with up to {memory / 1e9:.1f} GB each"
        )
    return "\n".join(lines)
