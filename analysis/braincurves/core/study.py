"""The options that the command line, study files, Python and notebooks share."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from braincurves.core.errors import InputError, unknown_name
from braincurves.core.option_values import (
    FeatureSet,
    Names,
    Paths,
    as_codes,
    as_feature_sets,
    as_list,
    as_list_of_paths,
    as_paths,
    as_switch,
)
from braincurves.core.study_file import read_study_file

Task = Literal["classification", "regression"]
ProfileName = Literal["quick", "standard", "paper"]


@dataclass(frozen=True)
class Profile:
    name: ProfileName
    exponent_step: int
    splits: tuple[int, int]
    """At the smaller sizes, and at the largest, where the verdict is."""
    network_splits: tuple[int, int]


PROFILES: dict[str, Profile] = {
    "quick": Profile("quick", exponent_step=4, splits=(3, 3), network_splits=(3, 3)),
    "standard": Profile("standard", exponent_step=2, splits=(10, 24), network_splits=(3, 10)),
    "paper": Profile("paper", exponent_step=1, splits=(20, 20), network_splits=(20, 20)),
}


def parse_reduction(reduction: str) -> tuple[str, list[int]]:
    """Its kind, and its sizes from the smallest."""
    kind, sizes = reduction.split(":")
    return kind, sorted(set(map(int, sizes.split(","))))


class Study(BaseModel):
    """Every option, typed and described once. Help and the manual's table come from here."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    data: Paths = Field(
        (), description="A catalog name, tables to join by id, an .npz file, or one study .yml."
    )
    target: Names = Field(
        (),
        description="The column to predict. Two columns, as in sex,age, are crossed into "
        "classes, with a number cut into quintiles.",
    )
    targets: Names = Field((), description="Several columns to predict, each in a run of its own.")
    id: str | None = Field(None, description="The participant id column. Found if left out.")
    features: Names = Field(
        (),
        description="Feature columns, by name or glob, or 'brain' for the known brain measures. "
        "Found if left out.",
    )
    feature_sets: Annotated[dict[str, FeatureSet], BeforeValidator(as_feature_sets)] = Field(
        {},
        description="A set of columns or further files, as NAME=GLOB,... Repeat it to compare "
        "sets on the same participants and splits.",
    )
    exclude: Names = Field((), description="Columns that are not features, by name or glob.")
    missing: Annotated[tuple[str, ...], BeforeValidator(as_codes)] = Field(
        (),
        description="A code that means 'missing' in a column, as COLUMN=CODE. "
        "COLUMN=none says that its suspect values are real.",
    )
    visit: str | None = Field(None, description="Use only this visit of each participant.")
    exclude_ids: Paths = Field(
        (), description="A file of ids to leave out, such as people who withdrew."
    )
    task: Task | None = Field(
        None, description="classification or regression. Inferred where there is no doubt."
    )
    group: str | None = Field(
        None,
        description="A column, such as family or site, whose groups are never split. "
        "A column of families is found if left out, and 'none' turns that off.",
    )
    likeness: Annotated[Literal["on", "off"], BeforeValidator(as_switch)] = Field(
        "on", description="on or off: whether scans that look like one person's stay together."
    )
    confounds: Names = Field(
        (),
        description="Columns to adjust for, such as site. Scores count what the brain adds.",
    )
    models: Names = Field(
        ("linear", "kernel"),
        min_length=1,
        description="Models, or the families linear, kernel, trees and deep. "
        "The baseline always runs.",
    )
    reduce: str | None = Field(
        None,
        description="Reduce the features: f-test:784, rfe:784, projection:784 or pca:95. "
        "With several sizes, as in pca:10,25,50, each model chooses one on the validation set.",
    )
    sizes: Annotated[tuple[Annotated[int, Field(ge=4)], ...], BeforeValidator(as_list)] = Field(
        (), description="Training sizes. A ladder up to the largest possible if left out."
    )
    single_size: bool = Field(
        False,
        description="Use one training size, the largest unless --sizes names another, and give "
        "the error on the training set too.",
    )
    split_ids: Annotated[tuple[str, ...], BeforeValidator(as_list_of_paths)] = Field(
        (),
        description="One fixed split, as TRAIN,VALIDATION or TRAIN,VALIDATION,TEST: files with "
        "a column of ids. People with no target get predictions.",
    )
    splits: int | None = Field(
        None, ge=1, description="How often to repeat the split. The profile's if left out."
    )
    holdout: int | None = Field(
        None,
        ge=2,
        description="Rows in each of validation and test. 15%, at most 5,000, if left out.",
    )
    pool: int | None = Field(
        None,
        ge=10,
        description="Draw every split from one sample of this many scans, as Schulz et al. did "
        "with 9,300. Larger training sets add scans from outside it.",
    )
    seed: int = Field(0, ge=0, description="Decides the splits and all other chance.")
    clip: float | None = Field(
        None,
        ge=0,
        allow_inf_nan=False,
        description="The bound on scaled features: 5 if left out, and 0 for none.",
    )
    margin: float = Field(
        0.01, gt=0, lt=1, description="The difference in score that counts as none."
    )
    explain: Literal["wins", "always", "never"] = Field(
        "wins",
        description="When to try whether curves or the site explain a family's gain: after "
        "wins, always, or never.",
    )
    permute: bool = Field(False, description="Shuffle the target, as a control.")
    permutations: int = Field(
        0,
        ge=0,
        le=100_000,
        description="How many shuffles of the target give each family's p-value.",
    )
    external: Annotated[tuple[str, ...], BeforeValidator(as_list_of_paths)] = Field(
        (),
        description="Another cohort's files, on which to test the models. Its participants with no "
        "target get predictions.",
    )
    profile: ProfileName = Field(
        "standard", description="quick, standard or paper: how fine the grids, how many splits."
    )
    network_profile: ProfileName | None = Field(
        None, description="Another profile for the networks alone, which cost far more to train."
    )
    jobs: int | None = Field(
        None, ge=1, description="Workers, of one thread each. As many as fit if left out."
    )
    scheduler: str | None = Field(
        None, description="The address of a Dask scheduler whose workers compute the fits."
    )

    @property
    def group_column(self) -> str | None:
        """The column that `group` names, if it names one."""
        return None if (self.group or "").lower() == "none" else self.group

    @property
    def is_comparison(self) -> bool:
        return bool(self.targets or self.feature_sets)

    @property
    def keeps_unlabelled(self) -> bool:
        """Whether people with no target stay, to be predicted."""
        return bool(self.split_ids)

    @field_validator("reduce")
    @classmethod
    def _names_a_reduction(cls, value: str | None) -> str | None:
        if value is None:
            return None
        if not re.fullmatch(r"(f-test|rfe|projection):[1-9]\d*|pca:[1-9]\d*(, ?[1-9]\d*)*", value):
            raise ValueError(
                "write f-test, rfe, projection or pca, then a size, as in pca:95. "
                "Only pca takes several, as in pca:10,25,50"
            )
        kind, sizes = parse_reduction(value)
        return f"{kind}:{','.join(map(str, sizes))}"

    @field_validator("missing")
    @classmethod
    def _pairs_column_and_code(cls, value: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch(r".+=.+", pair) for pair in value):
            raise ValueError("write COLUMN=CODE, as in age=-9999")
        return value

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        if self.target and self.targets:
            raise ValueError("Give --target or --targets, and not both")
        if self.features and self.feature_sets:
            raise ValueError("Give --features or --feature-set, and not both")
        if self.single_size and len(set(self.sizes)) > 1:
            raise ValueError("With --single-size, give --sizes one size or leave it out")
        if self.split_ids and len(self.split_ids) not in (2, 3):
            raise ValueError("Give --split-ids two or three files: TRAIN,VALIDATION,TEST")
        if self.split_ids and (self.holdout or self.pool or self.splits not in (None, 1)):
            raise ValueError(
                "--split-ids fixes one split, so leave out --splits, --holdout and --pool"
            )
        return self


class ExternalStudy(Study):
    """How to read another cohort: as the first was read, and with its features and classes."""

    columns: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()

    @property
    def keeps_unlabelled(self) -> bool:
        return True


def make_study(**options: Any) -> Study:
    """Validated options. `None` means left out, and a study file supplies what is left out."""
    given = {name: value for name, value in options.items() if value is not None}
    data = [str(source) for source in as_paths(given.get("data"))]
    if any(source.lower().endswith((".yml", ".yaml")) for source in data):
        if len(data) > 1:
            raise InputError("A study file comes alone. List the other files under its 'data'.")
        del given["data"]
        given = read_study_file(Path(data[0])) | given
    for name in given.keys() - Study.model_fields.keys():
        raise unknown_name("option", name, Study.model_fields)
    try:
        return Study(**given)
    except ValidationError as error:
        raise InputError(" ".join(map(_explain, error.errors()))) from None


def flag(option: str) -> str:
    return "--" + option.replace("_", "-").replace("feature-sets", "feature-set")


def _explain(problem: Any) -> str:
    reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if not problem["loc"]:
        return f"{reason}."
    return f"{flag(problem['loc'][0])} cannot be {problem['input']!r}: {reason}."
