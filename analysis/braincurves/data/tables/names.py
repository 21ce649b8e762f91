"""What a column's name says about it. Patterns apply to the name as `normalised` gives it."""

import re
import unicodedata
from functools import cache

from braincurves.data.sources import biobank

# FreeSurfer heads its ids lh.ATLAS.MEASURE, but lh.cuneus.area is a region's measure.
_REGION = (
    r"bankssts|cingul|front|tempor|pariet|occipit|cuneus|rhinal|fusiform|lingual|hippocamp|central"
    r"|pars|calcarine|marginal|insula"
)
# Where a table has several, the earliest in each list is preferred.
PERSON_IDS = (
    r"participant_?id|subjectkey|(f\.|n_|participant\.)?eid",
    r"(subject|subj|sub|patient|person|pt)_?(id|code|number|no|name)?s?|participant|[pr]id|patno|mrn",
    rf"src_subject_id|guid|[lr]h\.(?!.*({_REGION})).+\.\w+|measure(:\w+|\.volume)",
)
SCAN_IDS = r"ids?|(file|scan|image|mr|fs)_?id"
VISITS = (
    r"(redcap_)?event_?name",
    r"(session|ses)(_?id)?",
    r"visit(_?(id|code|name|number|no))?|viscode2?|time_?point|wave",
)
SITES = (
    r"site(_?(id|name))?|site_id_l|ab_g_dyn__design_site",
    r"site_?(num|no|number|code)|(scan|imaging|mri|study|abcd|acquisition)_site",
    r"(assessment_|imaging_)?cent(re|er)(_?id)?",
    r"scanner(_?(id|name|num))?|mri_info_deviceserialnumber",
)
BATCHES = r"(cohort|study|dataset|batch|scanner_?model)(_?(id|name))?|manufacturers?_?model_?name"
"""Not sites by name, but they sort scans by how they were made, and count as sites."""
FAMILIES = (
    r"(.*_)?(family|fam|twin|twin_?pair|pair|mother|father|household|sibship|pedigree)"
    r"_?(id|no|num|number|code)|family|twin_?pair|fid|ab_g_stc__design_id__fam"
)
PERSON_LINKS = r"(fsid|fs|subject|subj|long)?_?base(_?id)?|(record|individual|case)_?id|iid"
"""Where these repeat, they name the person behind several scans."""
SEX = r"(.*_)?(sex|gender)(_.*)?"
AGE = r"(.*_)?age(\d|_.*|years|months|atscan)?"
UNNAMED = r"\(column_\d+\)|unnamed:_\d+(\.\d+)?|\.\.\.\d+|index|level_\d|row(_?(names?|number))?"
NDA_BOOKKEEPING = r"(collection|dataset|\w+\d\d)_id|collection_title|study_cohort_name"
BOOKKEEPING = f"{UNNAMED}|{NDA_BOOKKEEPING}"
GROUP_IDS = rf"{FAMILIES}|(.*_)?(site|scanner)_?id"
LEVELS = "|".join(
    [
        *SITES,
        BATCHES,
        *VISITS,
        r"sex|gender|.*_id|(scanner|site)_.*|.*_(site|scanner)|manufacturer",
        r"family|(.*_)?(race|ethnicity)|diagnosis|dx|(dx_)?group",
    ]
)
NOT_MEASURES = "|".join(
    [
        *PERSON_IDS,
        SCAN_IDS,
        BOOKKEEPING,
        LEVELS,
        GROUP_IDS,
        PERSON_LINKS,
        SEX,
        AGE,
        r"interview_.*|(.*_)?date(_.*)?|dob|yob|.*birth.*|(fe)?male|handedness.*|educ(ation.*)?",
        r"bmi|zygosity|split|fold|run|field_?strength|sub_in_smp|smri_visitid",
        r"(.*_)?(qc|qa|euler)(_.*)?|avg_en|.*surfaceholes|.*mean_?(fd|motion)|fd_mean|imgincl_.*",
        r"anat_(cnr|efc|fber|fwhm|qi1|snr)|func_(efc|fber|fwhm|dvars|outlier|quality|gsr|\w+_fd)",
        r"(rs|t)fmri_.*_(tr|numtrs|dof|\w*vols|ntpoints|beta_mm)",
        r"(rsf|tf|d)mri_.*_(mean|max)(motion|trans|rot)",
    ]
)
TEST_SCORES = r"(.*_)?([fvp]|fs)?iq(_.*)?|(mmse|moca|cdr|adas|ados|nihtbx|cbcl|raven)(_.*|\d+)?"
HEAD_SIZE = r"etiv|icv|brain_volume|.*intracranialvol"
BRAIN_MEASURES = "|".join(
    [
        r"(wm_|ctx_)?[lr]h[_.].+|[lr]_.+_(thickavg|surfavg|surfarea|gmvol)",
        r"[lr](accumb|amyg|caud|hippo|pal|put|thal|latvent|surfarea|thickness)|avgthickness",
        r"tsurfarea|brainseg|(left|right)_non_wm_hypointensities",
        r"(left|right)_.*(vent|cerebel|cerebral|thalamus|caudate|putamen|pallidum|hippocampus).*",
        r"(left|right)_.*(amygdala|accumbens|vessel|choroid|whitematter).*|.*wm_hypointensities",
        r"x?(3rd|4th|5th)_ventricle|brain_stem|csf|optic_chiasm|cc_(mid_)?(anterior|posterior)",
        r"cc_central|([lr]h)?(cortex|(cortical|cerebral)whitematter)vol|(subcort|total)grayvol",
        r"(brainseg|supratentorial|mask|ventriclechoroid)vol.*",
        HEAD_SIZE,
        r".+_(volume|elongation|surface_area|roundness|flatness)",
        r"(smri|dmri|rsfmri|tfmri|mr_y)_.+|sri24.+",
    ]
)
THICKNESS = r".*_(thickness|thickavg)|smri_thick_.*|mr_y_smri__thk__.*"
ALIASES = {"sex": "gender", "gender": "sex", "age": "interview_age"}


@cache
def normalised(name: str) -> str:
    """A name without the differences of case and spacing that mean nothing."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def is_a(kind: str, name: str) -> bool:
    return re.fullmatch(kind, normalised(name)) is not None


def first_of(kinds: tuple[str, ...], names: list[str]) -> str | None:
    return next((name for kind in kinds for name in sorted(names) if is_a(kind, name)), None)


def is_brain_measure(name: str) -> bool:
    # R turns FreeSurfer's Left-Caudate into Left.Caudate.
    dotted = is_a(r"(left|right|x\d..|brain|non|wm|ctx|optic)\..*", name)
    known = is_a(BRAIN_MEASURES, name.replace(".", "_") if dotted else name)
    return (known or biobank.is_imaging(name)) and not is_background(name)


def is_background(name: str) -> bool:
    """Demographics, bookkeeping and quality, which describe a scan but do not measure a brain."""
    return is_a(NOT_MEASURES, name) or biobank.is_background(name)


def holds_ages(name: str) -> bool:
    """Whether whole numbers in this column are amounts, however few they are."""
    plainly = r"(interview_)?age(_at_.*|_(in_)?(years|months))?"
    return is_a(plainly, name) or biobank.field_of(name) == biobank.AGE


def holds_levels(name: str) -> bool:
    """Whether numbers in this column stand for categories."""
    return is_a(LEVELS, name) or biobank.field_of(name) in biobank.LEVEL_FIELDS


def may_name_rows(name: str) -> bool:
    """Whether the column may hold ids or visits, whose spelling must be kept."""
    return is_a(
        "|".join([*PERSON_IDS, *VISITS, SCAN_IDS, FAMILIES, PERSON_LINKS, r".*(id|key|code)"]), name
    )
