"""The figures that the benchmarks share."""

from pathlib import Path
from statistics import fmean

import numpy as np

import lexigraft
from lexigraft.runs.run import VectorsInput
from lexigraft.vectors.nearest import neighbour_table

FIVE = (
    "wordsim_similarity_goldstandard.txt",
    "wordsim_relatedness_goldstandard.txt",
    "SimLex-999.txt",
    "SimVerb-3500.txt",
    "MEN_dataset_lemma_form_full",
)


def correlations(vectors: VectorsInput, files: list[Path], unknown: str = "skip") -> list[float]:
    rows = lexigraft.evaluate(vectors, similarity=files, unknown=unknown)
    return [row.value or 0.0 for row in rows if row.metric == "spearman_cosine"]


def five(vectors: VectorsInput, folder: Path) -> list[float]:
    """Return the vectors' scores on the five English benchmarks, which `folder` holds under their published names."""
    return correlations(vectors, [folder / file for file in FIVE])


def with_mean(scores: list[float]) -> str:
    return f"{' '.join(f'{score:.3f}' for score in scores)}, mean {fmean(scores):.3f}"


def strangers(vectors: lexigraft.Vectors, judge: lexigraft.Vectors) -> float:
    """Return the share of 2,000 common words' five nearest neighbours that have a cosine below 0.2 in `judge`."""
    words = [word for word in vectors if word in judge and word.isalpha() and word.islower()]
    ours, theirs = (each.crop(words).unit_rows(slice(None)) for each in (vectors, judge))
    asked = np.arange(100, min(2100, len(words)))
    nearest, _ = neighbour_table(ours, asked, 5)
    return float(((theirs[asked, None] * theirs[nearest]).sum(-1) < 0.2).mean())
