"""The command `usage`, which tests whether a word's use differs between groups of documents."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.readers.inputs import CorpusInput
from lexigraft.errors import require, require_range
from lexigraft.group_usage.outputs import Setting, sheet_rows, write_figure, write_usage_page
from lexigraft.io.atomic import all_or_nothing, check_writable
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.io.spreadsheets import check_sheet, write_sheet
from lexigraft.runs.run import Run, VectorsInput, load_vectors, run_with_text
from lexigraft.runs.text import read_like
from lexigraft.specialization.spaces import require_narrow
from lexigraft.vectors.neighbors import listed


@guarding_inputs()
def usage(
    run: VectorsInput,
    *,
    by: str,
    words: str | Sequence[str] = (),
    periods: int | None = None,
    cuts: Sequence[str | float] = (),
    where: str | Sequence[str] = (),
    unit: str | None = None,
    axis: Sequence[str | Sequence[str]] = (),
    corpus: CorpusInput | Corpus | None = None,
    topn: int = 20,
    limit: int = 5000,
    min_documents: int = 5,
    window: int = 6,
    permutations: int = 1000,
    with_steps: bool = False,
    seed: int = 0,
    out: PathLike | None = None,
    report: PathLike | None = None,
    passages: bool = False,
    figure: PathLike | None = None,
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """Test how each word's use differs between groups of documents, from one run on all the text.

    Args:
        run: A run, or any vectors with a `corpus`.
        by: The column of the documents whose values are the groups.
        words: The words or terms to test. Default: the vocabulary, which is then ranked.
        periods: Cut the column's numbers or dates into this many periods of equal length.
        cuts: Or begin a new period at each of these numbers or dates.
        where: Keep only the documents that meet these conditions, such as `country=FRA,DEU` or `year>=1990`.
        unit: A column whose values are resampled whole, as its documents are not independent.
        axis: Two lists of words, such as `peace,calm war,conflict`. Each group's use is placed between them.
        corpus: A prepared corpus, or anything that `prepare` takes. Default: the run's own.
        topn: With no words named, this many first ones get their neighbours and passages, and are printed.
        limit: With no words named, rank this many of the commonest.
        min_documents: The fewest documents, or units, in each group that a word needs for a figure.
        window: The words on each side that make a use's context.
        permutations: The most for one word. A clear case takes fewer.
        with_steps: Use a run's final vectors, and not those from the text alone.
        seed: The seed of the permutations.
        out: A sheet to write: a .csv, .tsv or .xlsx file.
        report: An HTML page to write.
        passages: Put passages of the corpus into that page.
        figure: A figure of the first words to write: a .svg, .pdf or .png file.
        overwrite: Replace those files if they exist.
    """
    from lexigraft.group_usage.records import Comparison, Testing
    from lexigraft.group_usage.uses import Uses
    from lexigraft.groups.grouping import grouping_of

    least = {"topn": 1, "limit": 1, "min_documents": 2, "window": 1, "permutations": 99, "seed": 0}
    for (name, low), value in zip(least.items(), (topn, limit, min_documents, window, permutations, seed)):
        require_range(name, value, low)
    require(report or not passages, "--passages is for the page. Name it with --report.")
    sheet, page, drawing = _outputs(out, report, figure, overwrite)
    poles, words, where = _poles(axis), list(dict.fromkeys(listed(words))), listed(where)
    own = Run.of(run)
    vectors = own.text_vectors if own and not with_steps else load_vectors(run)
    require_narrow(vectors.dim, "usage")
    if corpus is None:
        text = run_with_text(own or run).corpus
    else:
        text = read_like(corpus, vectors.vocabulary, **(own.text.reading_options(corpus) if own else {}))
    grouping = grouping_of(text.documents, by, periods, list(map(str, cuts)), where, unit)
    sizes = {name: int((grouping.groups == group).sum()) for group, name in enumerate(grouping.names)}

    testing = Testing(permutations, min_documents, f"values of {unit}" if unit else "documents", seed)
    comparison = Comparison(Uses(text, vectors, grouping.groups >= 0, window), grouping, testing, poles)
    records = comparison.of_words(words) if words else comparison.of_vocabulary(limit, topn)

    texts = [os.path.basename(path) for path in text.facts.sources]
    setting = Setting(by, sizes, grouping.ordered, list(where), unit, poles, texts, not words, window)
    with all_or_nothing():
        if sheet:
            write_sheet(sheet, sheet_rows(records))
        if page:
            write_usage_page(page, records, setting, passages)
        if drawing:
            write_figure(drawing, records, setting)
    return records


def _outputs(
    out: PathLike | None, report: PathLike | None, figure: PathLike | None, overwrite: bool
) -> list[Path | None]:
    checks = zip((out, report, figure), (check_sheet, check_writable, check_writable))
    files = [None if name is None else check(name, overwrite) for name, check in checks]
    named = [file.resolve() for file in files if file]
    require(len(set(named)) == len(named), "Two outputs have the same name.")
    require(
        not files[2] or files[2].suffix.lower() in (".svg", ".pdf", ".png"), "A figure is a .svg, .pdf or .png file."
    )
    return files


def _poles(axis: Sequence[str | Sequence[str]]) -> list[list[str]]:
    poles = [
        [word.strip() for word in (pole.split(",") if isinstance(pole, str) else pole) if word.strip()] for pole in axis
    ]
    require(len(poles) in (0, 2) and all(poles), "An axis is two lists of words, as in --axis peace,calm war,conflict.")
    return poles
