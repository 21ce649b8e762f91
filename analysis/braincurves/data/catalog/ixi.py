"""The 181 IXI participants with scans, in every representation."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from braincurves.core.study import Study
from braincurves.data.catalog import derived, frames, sources
from braincurves.data.catalog.cache import Source
from braincurves.data.catalog.entry import Entry
from braincurves.data.catalog.readers import Reader, as_table, extracted, joined, structure
from braincurves.data.dataset import Dataset

CITATION = "The IXI dataset, https://brain-development.org/ixi-dataset/."
_NICHART_CITATION = f"{CITATION} Segmented by NiChart (CBICA, University of Pennsylvania)."
_NICHART_LICENCE = "CC BY-SA 3.0, and the SBIA terms of CBICA/NiChart_Project"
_NICHART_NOTE = (
    "The IXI scans are from one hospital. Their publisher reduced them to 2 mm and 8 bits and "
    "segmented them after that, for illustration. A few segmentations lack several regions."
)
_SHAPES_NOTE = (
    "The shapes are those of the largest piece of each of the 100 largest grey-matter regions, "
    "and of all grey matter and all other brain, averaged over their pieces."
)


def _ixi_images(plane: str | None, size: str) -> Entry:
    what = f"central {plane} slice" if plane else "grey-matter voxels"
    features = partial(derived.ixi_features, plane)
    return Entry(
        title=f"IXI, {plane} slices" if plane else "IXI, voxels",
        description=f"The {what} of T1 scans, registered and smoothed. Targets: age, sex.",
        size=size,
        licence=_NICHART_LICENCE,
        citation=_NICHART_CITATION,
        target="age",
        sources=(sources.IXI_SCANNED, sources.IXI_SCANS),
        read=extracted(
            frames.ixi_scanned,
            features,
            _NICHART_NOTE,
            "Each brain was registered to the MNI template with an affine transform, which "
            "removes brain size, then divided by its median and smoothed by 8 mm."
            + (" Pixels more than about 8 mm outside the template's brain are 0." if plane else ""),
        ),
        derive=features,
    )


def _read_shapes(name: str, study: Study, *, with_volumes: bool) -> Dataset:
    people, volumes = frames.ixi_volumes()
    measures = pd.read_parquet(derived.ixi_shapes(study.jobs))
    if with_volumes:
        measures = volumes.merge(measures, on=frames.ID)
    features = measures.drop(columns=frames.ID)
    # As a matrix, every column is a feature whatever its name.
    matrix = replace(
        as_table(f"{name} measures", measures[[frames.ID]]),
        matrix=features.to_numpy(np.float32),
        matrix_columns=list(features),
        representation="volumes and shapes" if with_volumes else "shapes",
    )
    tables = [as_table(f"{name} participants", people), matrix]
    return joined(name, study, tables, [_NICHART_NOTE, _SHAPES_NOTE])


def _regions(
    title: str,
    what: str,
    size: str,
    read: Reader,
    derive: Callable[[int | None], Path] | None = None,
    *images: Source,
) -> Entry:
    return Entry(
        title=title,
        description=f"{what} Targets: age, sex. Confounds: sex, brain_volume.",
        size=size,
        licence=_NICHART_LICENCE,
        citation=_NICHART_CITATION,
        target="age",
        sources=(sources.IXI_SCANNED, sources.IXI_VOLUMES, sources.MUSE_NAMES, *images),
        read=read,
        derive=derive,
    )


ENTRIES = {
    "ixi-volumes": _regions(
        "IXI, volumes",
        "Single and composite MUSE region volumes, ages 20 to 82.",
        "181 × 260",
        structure(lambda study: frames.ixi_volumes(), _NICHART_NOTE),
    ),
    "ixi-shapes": _regions(
        "IXI, shapes",
        "Five shape features of 100 regions and two tissues.",
        "181 × 510",
        partial(_read_shapes, with_volumes=False),
        derived.ixi_shapes,
        sources.IXI_LABELS,
    ),
    "ixi-volumes-shapes": _regions(
        "IXI, volumes and shapes",
        "ixi-volumes beside ixi-shapes.",
        "181 × 770",
        partial(_read_shapes, with_volumes=True),
        derived.ixi_shapes,
        sources.IXI_LABELS,
    ),
    "ixi-crops": _regions(
        "IXI, crops",
        f"Left and right T1 crops of the {derived.IXI_PAIRS} largest pairs of regions.",
        "181 × 524,288",
        extracted(
            lambda: frames.ixi_volumes()[0],
            derived.ixi_crops,
            _NICHART_NOTE,
            "Each crop is a cube of 64 mm about its region's centre, in the scan's own space.",
        ),
        derived.ixi_crops,
        *(sources.IXI_LABELS, sources.IXI_SCANS),
    ),
    "ixi-voxels": _ixi_images(None, "181 × 64,292"),
    "ixi-axial": _ixi_images("axial", "181 × 9,919"),
    "ixi-coronal": _ixi_images("coronal", "181 × 8,281"),
    "ixi-sagittal": _ixi_images("sagittal", "181 × 9,919"),
}
