"""The catalog's cohorts and tables."""

from dataclasses import replace

from braincurves.core.errors import listing
from braincurves.core.study import Study
from braincurves.data.catalog import derived, frames, ixi, sources
from braincurves.data.catalog.entry import Entry
from braincurves.data.catalog.readers import as_table, extracted, joined, structure
from braincurves.data.dataset import Dataset

_ABIDE_CITATION = "Di Martino et al. (2014), Molecular Psychiatry 19, 659-667."
_FCON_CITATION = "Biswal et al. (2010), PNAS 107, 4734-4739."
_PCN_CITATION = "Rutherford et al. (2022), Nature Protocols, doi:10.1038/s41596-022-00696-5."
_AOMIC_CITATION = "Snoek et al. (2021), Scientific Data 8, 85."
_OPENNEURO_CITATION = (
    "OpenNeuro, doi:10.18112/openneuro.ds000222.v1.0.1, .ds003416.v2.0.2, .ds003469.v1.0.0, "
    ".ds003653.v1.0.0 and .ds003826.v1.1.0."
)

_ABIDE_NOTE = (
    "About half of ABIDE's participants have autism, 85% are male, and age varies by site."
)
_ABIDE_QUALITY_NOTE = (
    "ABIDE's segmentations had no quality control, and some failed. A head size under 0.6 litres "
    "is read as missing."
)
_FCON_NOTE = (
    "In fcon1000, age varies by site, and one site is a group with ADHD. The source does not say "
    "which code for sex means male, so we take the one with the larger heads."
)
_OPENNEURO_NOTE = (
    "In the OpenNeuro studies, we take the code for sex with the larger heads as male. One study "
    "includes people with depression. Another repeats 28 rows of children with a second age: "
    "the first is used, and it is not known which belongs to the scan."
)
_RBC_NOTES = (
    "RBC pools five studies at nine sites, and age varies by site. Scans that failed quality "
    "control are included, except among HBN's volumes.",
    "Where sex is the target, those whose sex is recorded as 'Other' count as having none.",
)
_VOLUMES_NOTE = (
    "Without --features, the features are the subcortical and Desikan volumes. "
    "With it, all of the cohort's FreeSurfer tables can be chosen from."
)


def _read_superconductivity(name: str, study: Study) -> Dataset:
    note = (
        "These are materials, not people: a third party's random fifth (4,252 of 21,263 rows) "
        "of the UCI table, so the training sizes stop short of the published 8,000."
    )
    dataset = joined(name, study, [as_table(name, frames.read(sources.SUPERCONDUCTIVITY))], [note])
    notes = tuple(n._replace(text=n.text.replace("participant", "material")) for n in dataset.notes)
    return replace(dataset, defaults={"clip": 0}, is_reference=True, notes=notes)


def _rbc(measure: str, description: str, size: str, studies: tuple[str, ...] = ()) -> Entry:
    prefixes = tuple(f"rbc/{study.lower()}" for study in studies) or ""
    tables = tuple(each for each in sources.RBC_TABLES[measure] if each.path.startswith(prefixes))
    among = f" in {listing(studies)}" if studies else ""

    def read(name: str, study: Study) -> Dataset:
        if "sex" in map(str.lower, study.target):  # too few to be a class in every set of a split
            study = study.model_copy(update={"missing": (*study.missing, "sex=other")})
        dataset = structure(lambda study: frames.rbc(tables), *_RBC_NOTES)(name, study)
        return replace(dataset, representation=description.lower())

    return Entry(
        title=f"Reproducible Brain Charts, {measure}{among}",
        description=f"{description}{among}, ages 6 to 22. Targets: age, sex, bmi, p_factor.",
        size=size,
        licence="CC BY-NC-SA, as the five studies are; the tables' repository states none",
        citation="Shafiei et al. (2025), Neuron 113, 3758-3779, doi:10.1016/j.neuron.2025.08.026.",
        target="age",
        sources=tables,
        read=read,
    )


_QTIM_NOTE = "QTIM gives ages in whole years, and some scans lack most of their measures."
_QTIM = Entry(
    title="Queensland Twin Imaging",
    description="FreeSurfer measures of twins and siblings, some scanned twice, ages 12 to 30. "
    "Targets: age, sex.",
    size="1,264 × 268",
    licence="CC0",
    citation="Strike et al. (2019), Cerebral Cortex 29, 952-962, doi:10.1093/cercor/bhy002.",
    target="age",
    sources=(sources.QTIM_PEOPLE, *sources.QTIM_SESSIONS),
    read=structure(lambda study: frames.qtim(), _QTIM_NOTE),
)

ENTRIES = {
    "rbc": _rbc("area", "Parcel areas", "4,827 × 400"),
    "rbc-volume": _rbc("volume", "Parcel volumes", "4,526 × 400"),
    "rbc-thickness": _rbc("thickness", "Parcel thicknesses", "2,618 × 400"),
    "rbc-connectivity": _rbc("connectivity", "Network connectivity", "4,614 × 28"),
    "rbc-four": _rbc("area", "Parcel areas", "4,450 × 400", ("BHRC", "CCNP", "HBN", "PNC")),
    "rbc-nki": _rbc("area", "Parcel areas", "377 × 400", ("NKI",)),
    "qtim": _QTIM,
    "qtim-unlinked": replace(
        _QTIM,
        title="Queensland Twin Imaging, with rescans unlinked",
        description="The same with no families, and a new id for each scan, to show a leak.",
        read=structure(lambda study: frames.qtim_unlinked(), _QTIM_NOTE),
    ),
    "lifespan": Entry(
        title="Four open cohorts, pooled",
        description="Thickness and volumes from abide, fcon1000, openneuro and aomic, ages 5 to "
        "85. Targets: age, sex.",
        size="2,755 × 197",
        licence="Non-commercial: each cohort keeps its own, and they are merged only in memory",
        citation=" ".join(
            [_ABIDE_CITATION, _FCON_CITATION, _PCN_CITATION, _OPENNEURO_CITATION, _AOMIC_CITATION]
        ),
        target="age",
        sources=(
            *(sources.ABIDE_PEOPLE, *sources.ABIDE_TABLES),
            *(sources.AOMIC_PEOPLE, *sources.AOMIC_TABLES),
            *(sources.FCON1000, sources.OPENNEURO),
        ),
        read=structure(
            lambda study: frames.lifespan(),
            "This pools ABIDE I, fcon1000, five OpenNeuro studies and AOMIC PIOP2: everyone with "
            "age and sex, less repeated rows, and the measures that all four have. Scanners and "
            "FreeSurfer versions differ, and whether someone is in two cohorts cannot be checked.",
            *(_ABIDE_NOTE, _ABIDE_QUALITY_NOTE, _FCON_NOTE, _OPENNEURO_NOTE),
        ),
    ),
    "abide": Entry(
        title="ABIDE I",
        description="FreeSurfer volumes in autism and controls, ages 6 to 64. "
        "Targets: age, sex, diagnosis, FIQ, VIQ, PIQ.",
        size="1,035 × 119",
        licence="CC BY-NC-SA 3.0",
        citation=_ABIDE_CITATION,
        target="age",
        sources=(sources.ABIDE_PEOPLE, *sources.ABIDE_TABLES),
        read=structure(
            lambda study: frames.abide(everything=bool(study.features)),
            *(_VOLUMES_NOTE, _ABIDE_NOTE, _ABIDE_QUALITY_NOTE),
        ),
    ),
    "fcon1000": Entry(
        title="1000 Functional Connectomes Project",
        description="Thickness and volumes from 23 sites, ages 7 to 85. Targets: age, sex.",
        size="1,078 × 210",
        licence="CC BY-NC",
        citation=f"{_FCON_CITATION} {_PCN_CITATION}",
        target="age",
        sources=(sources.FCON1000,),
        read=structure(lambda study: frames.fcon1000(), _FCON_NOTE),
    ),
    "openneuro": Entry(
        title="Five OpenNeuro studies",
        description="Thickness and volumes, ages 5 to 73. Targets: age, sex.",
        size="419 × 208",
        licence="CC0",
        citation=f"{_PCN_CITATION} {_OPENNEURO_CITATION}",
        target="age",
        sources=(sources.OPENNEURO,),
        read=structure(lambda study: frames.openneuro(), _OPENNEURO_NOTE),
    ),
    "aomic": Entry(
        title="Amsterdam Open MRI Collection, PIOP2",
        description="FreeSurfer volumes of students from one scanner. "
        "Targets: age, sex, raven_score.",
        size="224 × 128",
        licence="CC0",
        citation=_AOMIC_CITATION,
        target="age",
        sources=(sources.AOMIC_PEOPLE, *sources.AOMIC_TABLES),
        read=structure(
            lambda study: frames.aomic(everything=bool(study.features)),
            _VOLUMES_NOTE,
            "PIOP2's participants are students of 18 to 26, so there is little age to predict.",
        ),
    ),
    "ixi": Entry(
        title="IXI, thickness",
        description="Desikan thickness of healthy adults, ages 20 to 86. Targets: age, sex.",
        size="556 × 72",
        licence="CC BY-SA 3.0",
        citation=ixi.CITATION,
        target="age",
        sources=(sources.IXI_PEOPLE, sources.IXI_THICKNESS),
        read=structure(lambda study: frames.ixi()),
    ),
    **ixi.ENTRIES,
    "abide-connectomes": Entry(
        title="ABIDE I, connectomes",
        description="Resting-state partial correlations between 100 parcels. "
        "Targets: age, sex, diagnosis, FIQ, VIQ, PIQ.",
        size="879 × 4,950",
        licence="CC BY-NC-SA 3.0",
        citation=f"{_ABIDE_CITATION} Craddock et al. (2013), The Neuro Bureau Preprocessing "
        "Initiative, Neuroinformatics 2013.",
        target="age",
        sources=(sources.ABIDE_PEOPLE, sources.ABIDE_SERIES),
        read=extracted(
            frames.abide_people,
            derived.abide_connectomes,
            _ABIDE_NOTE,
            "The features are Fisher's z of Ledoit-Wolf partial correlations between 100 of the "
            "392 CC400 parcels, from a third party's copy of ABIDE Preprocessed (C-PAC, filtered, "
            "global signal regressed). People with no connectome moved by 0.2 mm or more on "
            "average, or have a parcel with no signal.",
        ),
        derive=derived.abide_connectomes,
    ),
    "superconductivity": Entry(
        title="Superconductivity",
        description="A fifth of the UCI table of materials. Target: critical_temp.",
        size="4,252 × 81",
        licence="CC BY 4.0",
        citation="Hamidieh (2018), Computational Materials Science 154, 346-354.",
        target="critical_temp",
        sources=(sources.SUPERCONDUCTIVITY,),
        read=_read_superconductivity,
    ),
}
