"""The command `score`, which scores each document on concepts that a few seed words describe."""

from collections.abc import Sequence
from typing import Any, Literal

from lexigraft.concepts.definitions import ConceptsInput, read_concepts
from lexigraft.concepts.scores import Scores
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.readers.inputs import CorpusInput
from lexigraft.errors import LexigraftError, did_you_mean, require, require_choice, require_range
from lexigraft.io.atomic import all_or_nothing
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.io.spreadsheets import write_sheet
from lexigraft.report.outputs import checked_outputs
from lexigraft.runs.run import VectorsInput


@guarding_inputs()
def score(
    run: VectorsInput,
    concepts: ConceptsInput,
    *,
    method: Literal["blend", "dictionary", "cosine"] = "blend",
    poles: Sequence[str] | Sequence[Sequence[str]] = (),
    grow: int | None = None,
    corpus: CorpusInput | Corpus | None = None,
    by: str | Sequence[str] = (),
    periods: int | None = None,
    cuts: Sequence[str | float] = (),
    where: str | Sequence[str] = (),
    unit: str | None = None,
    control: str | Sequence[str] = (),
    labels: str | None = None,
    seed: int = 0,
    encoding: str | None = None,
    out: PathLike | None = None,
    report: PathLike | None = None,
    passages: bool = False,
    figure: PathLike | None = None,
    overwrite: bool = False,
) -> Scores:
    """Score every document on every concept, explain the scores, and compare groups of documents.

    Args:
        run: A run, or any vectors with a `corpus`.
        concepts: A sheet of concepts and their seeds, a LIWC or quanteda dictionary or, in Python, a dict or a
            DataFrame. A seed is a word, a phrase, or a pattern such as `sovereign*`.
        method: `blend` is the most accurate. `dictionary` (Li et al. 2021) and `cosine` (Garten et al. 2018) are
            published methods, and use a run's text-only vectors.
        poles: Two concepts that are the ends of one scale. The score "A vs B" is A minus B. This may be repeated.
        grow: For `dictionary`, the most words to add to each concept. Default: none for a reviewed sheet or a LIWC
            dictionary, and otherwise 500, or a hundredth of a smaller vocabulary.
        corpus: Other documents to score: a prepared corpus, or anything that `prepare` takes.
        by: The column of the documents whose values are the groups. Many numbers or dates give a trend.
        periods: Cut that column's numbers or dates into this many periods of equal length.
        cuts: Instead of `periods`, begin a new period at each of these numbers or dates.
        where: Keep only the documents that meet these conditions, such as `country=FRA,DEU` or `year>=1990`.
        unit: The column of the independent units, such as the speaker, or `none`. Default: found from the columns.
        control: Columns to control for when groups are compared.
        labels: A column that names the right concept for a random sample of the documents, and is otherwise empty.
        seed: The random seed.
        encoding: The encoding of the concepts' file, if it is not UTF-8.
        out: A sheet of the scores to write: a .csv, .tsv or .xlsx file.
        report: An HTML page to write.
        passages: Put passages of the corpus into that page.
        figure: A figure of the groups to write: a .svg, .pdf or .png file.
        overwrite: Replace those files if they exist.

    Returns:
        A list with each document's `id`, `columns` and `scores`.
    """
    from lexigraft.concepts.scoring import Design, score_documents  # It loads Numba and SciPy.

    require_choice("method", method, ("blend", "dictionary", "cosine"))
    require(
        not hasattr(run, "columns"),
        "score takes a run first. Train on the DataFrame, and then call score(run, concepts, corpus=frame).",
    )
    require_range("seed", seed, 0, 2**32)
    require_range("grow", grow or 0, 0)
    require(grow is None or method == "dictionary", "--grow applies only to --method dictionary.")
    require(report or not passages, "--passages adds quotations to the HTML report, so it needs --report.")
    for name, value in {"periods": periods, "cuts": cuts, "control": control, "figure": figure}.items():
        require(
            by or value is None or value == () or value == [], f"--{name} needs groups. Name their column with --by."
        )
    require(by or labels or not unit, "--unit needs groups. Name their column with --by.")
    sheet, page, drawing = checked_outputs(out, report, figure, overwrite)
    given = read_concepts(concepts, encoding)
    design = Design(by, periods, cuts, where, unit, control, labels, _parse_scales(poles, list(given.seeds)))

    scores = score_documents(
        run, corpus, given.seeds, method, 0 if grow is None and given.is_finished else grow, design, seed
    )
    with all_or_nothing():
        if sheet:
            write_sheet(sheet, scores.wide_rows())
        if page or drawing:
            from lexigraft.concepts.page import write_figure, write_page  # It loads matplotlib.

            if page:
                write_page(page, scores, passages)
            if drawing:
                write_figure(drawing, scores)
    return scores


def _parse_scales(poles: Any, concepts: list[str]) -> list[tuple[str, str]]:
    """Parse `poles` into distinct (high, low) pairs of concept names, ignoring case.

    The names may be given in pairs or in one flat list. An unknown or unpaired name is an error.
    """
    named = poles.split(",") if isinstance(poles, str) else poles
    named = [str(name).strip() for each in named for name in ([each] if isinstance(each, str) else each)]
    require(len(named) % 2 == 0, "A scale has two poles, as in --poles positive negative.")
    own = {name.casefold(): name for name in concepts}
    for name in named:
        if name.casefold() not in own:
            raise LexigraftError(f"The pole {name!r} is not one of the concepts.{did_you_mean(name, concepts)}")
    pairs = [(own[high.casefold()], own[low.casefold()]) for high, low in zip(named[::2], named[1::2])]
    require(all(high != low for high, low in pairs), "A scale needs two different concepts as its poles.")
    return list(dict.fromkeys(pairs))
