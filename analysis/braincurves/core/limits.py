"""How large an input may be. Each limit lies far above what a biobank brings."""

from dataclasses import dataclass

from braincurves.core.errors import InputError


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    remedy: str

    def __str__(self) -> str:
        for prefix, factor in (("GB", 10**9), ("MB", 10**6)):
            if self.unit.startswith("bytes") and self.most >= factor:
                return f"{self.most // factor:,} {self.unit.replace('bytes', prefix)}"
        return f"{self.most:,} {self.unit}"

    def check(self, count: int, source: object) -> None:
        """Call this with what a header claims, or with a running count, before memory is taken."""
        if count > self.most:
            raise InputError(f"{source} exceeds the limit of {self}. {self.remedy}")


ROWS = Limit(10_000_000, "rows", "Keep a row for each participant and visit.")
COLUMNS = Limit(1_000_000, "columns", "Export fewer, or save the features as an .npz file.")
FEATURES = Limit(200_000_000, "values a row", "Use a coarser grid or a mask.")
LINE_BYTES = Limit(50 * 10**6, "bytes a line", "Check that it is a table with a line for each row.")
TEXT_BYTES = Limit(200 * 10**9, "bytes of text", "Export only the columns that you need.")
UNPACKED_BYTES = Limit(
    64 * 10**9, "bytes unpacked", "Check that it is not damaged, or save less in it."
)
"""For whatever is held in memory whole: a compressed array, or a table's columns in use."""
WORKBOOK_BYTES = Limit(4 * 10**9, "bytes of unzipped sheets", "Save it as CSV or Parquet.")
LIST_BYTES = Limit(200 * 10**6, "bytes a list", "Check that it is the right file.")
STUDY_BYTES = Limit(10**6, "bytes a study file", "Name columns by glob, and files by pattern.")


ALL_AT_ONCE = 10_000
"""The most rows whose kernel is held whole. No input is refused for this."""
KEPT_BYTES = 2 * 10**9
"""Of a larger kernel, what is kept between passes."""


def are_passes_slow(n: int, n_features: int) -> bool:
    """Whether making the rest of a kernel takes as long as 25 products with a quadratic."""
    return n * n / 2 - KEPT_BYTES / 4 > 50 * n * n_features
