"""UK Biobank's fields: one name for each however it is spelt, and what the known ones hold."""

import re
from collections.abc import Sequence

from braincurves.core.errors import InputError

SEX, CENTRE, AGE, RECRUITMENT_AGE = 31, 54, 21003, 21022
IMAGING_VISIT = 2
MISSING_CODES = (-1, -3, -121, -818)
OTHER_CODES = (-2, -7, -10)
"""These mean different things in different fields, such as 'none' or 'less than one'."""
LEVEL_FIELDS = (SEX, CENTRE, 21000, 22000, 22001)
STRUCTURAL = "25001-25025,25782-25920"

_ALIASES = {"sex": SEX, "age": AGE, "site": CENTRE, "centre": CENTRE, "center": CENTRE}
_DEMOGRAPHICS = {*LEVEL_FIELDS, 33, 34, 52, 53, 55, 21001, AGE, RECRUITMENT_AGE}
# Head-size scaling, image quality and motion, bulk files, and the head's place in the scanner.
_ACQUISITION = {25000, *range(25731, 25760), 25780, *range(25921, 25931), 26500}
_ACQUISITION |= {24419, *range(24438, 24456)}
_IMAGING = (range(24360, 24487), range(25001, 25921), range(26501, 27773))
_SPELLINGS = (
    r"x?(\d+)[-.](\d+)\.(\d+)",
    r"f\.(\d+)\.(\d+)\.(\d+)",
    r"(?:[nsf]_|x)(\d+)_(\d+)_(\d+)",
    r"(?:participant\.)?p(\d+)(?:_i(\d+))?(?:_a(\d+))?",
)
_ID = r"(f\.|n_|participant\.)?eid"


def standard_name(name: str) -> str:
    """`f.31.0.0`, `n_31_0_0` and `p31` all become `31-0.0`. Other names stay as they are."""
    for spelling in _SPELLINGS:
        if match := re.fullmatch(spelling, name, re.IGNORECASE):
            return "{}-{}.{}".format(*(int(part or 0) for part in match.groups()))
    return name


def standard_names(names: Sequence[str]) -> list[str]:
    """A header in one spelling if it is UK Biobank's. Elsewhere `p1` is just a name."""
    if any(re.fullmatch(rf"{_ID}|f\.\d+\.\d\.\d+|.*p\d+_i\d", name.lower()) for name in names):
        return [standard_name(name) for name in names]
    return list(names)


def spellings(name: str) -> list[str]:
    """The names by which a glob may know a column."""
    if not (parts := _parts(name)):
        return [name]
    field, visit, item = parts
    short = f"p{field}_i{visit}"
    return [
        name,
        f"f.{field}.{visit}.{item}",
        f"n_{field}_{visit}_{item}",
        short,
        f"participant.{short}",
    ]


def field_of(name: str) -> int | None:
    return parts[0] if (parts := _parts(name)) else None


def is_export(names: Sequence[str]) -> bool:
    return any(map(field_of, names))


def is_imaging(name: str) -> bool:
    field = field_of(name)
    return field is not None and any(field in fields for fields in _IMAGING)


def is_background(name: str) -> bool:
    return field_of(name) in _DEMOGRAPHICS or field_of(name) in _ACQUISITION


def instance(visit: str | None) -> int:
    """UK Biobank's number for the visit to use."""
    if visit is None:
        return IMAGING_VISIT
    if visit not in ("0", "1", "2", "3"):
        raise InputError(
            f"UK Biobank has no visit '{visit}'. "
            "Use --visit 2 for the imaging visit, or --visit 3 for its repeat."
        )
    return int(visit)


def is_of_another_visit(name: str, visit: str | None) -> bool:
    parts = _parts(name)
    return parts is not None and is_imaging(name) and parts[1] != instance(visit)


def is_age_before_imaging(name: str) -> bool:
    return name in (f"{AGE}-0.0", f"{AGE}-1.0", f"{RECRUITMENT_AGE}-0.0")


def find(wanted: str, names: Sequence[str], visit: str | None) -> list[str]:
    """The columns that an option means by a field, a range of fields, `sex`, `age` or `site`."""
    wanted = str(_ALIASES.get(wanted.lower(), wanted))
    fields = re.fullmatch(r"(?:participant\.)?p?(\d+)(?:-(\d+))?", wanted)
    if not fields:
        return [name for name in names if name == standard_name(wanted)]
    first, last = int(fields[1]), int(fields[2] or fields[1])
    held = {name: parts for name in names if (parts := _parts(name)) and first <= parts[0] <= last}
    # A field that was recorded once, such as sex, has only instance 0.
    repeated = {field for field, at, _ in held.values() if at > 0} | {AGE, CENTRE}
    return [
        name
        for name, (field, at, _) in held.items()
        if at == (instance(visit) if field in repeated else 0)
    ]


def explain_absence(wanted: str, names: Sequence[str], visit: str | None) -> None:
    """Refuse to let age at recruitment pass for age at the scan."""
    if wanted.lower() in ("age", str(AGE), f"p{AGE}") and is_export(names):
        raise InputError(
            f"The tables lack {AGE}-{instance(visit)}.0, the age at the imaging visit. Export that "
            "field: age at recruitment is years too low, by a different amount for each person."
        )


def _parts(name: str) -> tuple[int, int, int] | None:
    match = re.fullmatch(r"(\d+)-(\d)\.(\d+)", name)
    return (int(match[1]), int(match[2]), int(match[3])) if match else None
