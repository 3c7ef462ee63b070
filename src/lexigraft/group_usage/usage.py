"""The command `usage`, which tests whether a word's use differs between groups of documents."""

import inspect
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.patterns import is_pattern, match_patterns
from lexigraft.corpus.readers.inputs import CorpusInput
from lexigraft.errors import require, require_range
from lexigraft.group_usage.results import UsageResults, by_evidence
from lexigraft.group_usage.words import as_words
from lexigraft.groups.columns import as_names, as_texts
from lexigraft.groups.grouping import grouping_of
from lexigraft.io.atomic import all_or_nothing
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.io.spreadsheets import write_sheet
from lexigraft.report.outputs import checked_outputs
from lexigraft.results import methods_paragraph
from lexigraft.runs.methods import Methods, describe_run, in_words
from lexigraft.runs.run import Run, VectorsInput, load_vectors, run_with_text
from lexigraft.runs.text import read_like
from lexigraft.specialization.spaces import require_narrow
from lexigraft.text.function_words import stop_words
from lexigraft.vectors.poles import direction_between, parse_poles

if TYPE_CHECKING:
    from lexigraft.group_usage.uses import Occurrences, Uses


@guarding_inputs()
def usage(
    run: VectorsInput,
    *,
    by: str | Sequence[str],
    words: str | Sequence[str] = (),
    periods: int | None = None,
    cuts: str | float | Sequence[str | float] = (),
    trend: bool = False,
    where: str | Sequence[str] = (),
    control: str | Sequence[str] = (),
    unit: str | Sequence[str] | None = None,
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
) -> UsageResults:
    """Test how each word's use differs between groups of documents, from one run on all the text.

    Args:
        run: A run, or any vectors with a `corpus`.
        by: The column of the documents whose values are the groups, or several columns. Numbers or dates with too
            many values to be groups give a trend.
        words: The words, terms or patterns such as `sovereign*` to test. Default: the vocabulary, which is then ranked.
        periods: Cut the column's numbers or dates into this many periods of equal length.
        cuts: Or begin a new period at each of these numbers or dates.
        trend: Test a trend along the column's numbers or dates, however few they are.
        where: Keep only the documents that meet these conditions, such as `country=FRA,DEU` or `year>=1990`.
        control: Columns of categories, numbers or dates to hold fixed.
        unit: A column whose documents are not independent, such as the speaker, or `none`. Default: a column whose
            repeated values each lie within one group, if there is one.
        axis: Two lists of words, such as `peace,calm war,conflict`. Each group's use is placed between them.
        corpus: A prepared corpus, or anything that `prepare` takes. Default: the run's own.
        topn: With no words named, this many first ones get their neighbours and passages, and are printed.
        limit: With no words named, rank this many of the commonest.
        min_documents: The fewest documents in each group that a word needs to be tested.
        window: The words on each side that make a use's context.
        permutations: The most random draws for one test. A clear case takes fewer.
        with_steps: Use a run's final vectors, and not those from the text alone.
        seed: The seed of those draws.
        out: A sheet to write: a .csv, .tsv or .xlsx file.
        report: An HTML page to write.
        passages: Put passages of the corpus into that page.
        figure: A figure of the words to write: a .svg, .pdf or .png file.
        overwrite: Replace those files if they exist.
    """
    from lexigraft.group_usage.evidence import UsageEvidence
    from lexigraft.group_usage.records import Comparison, Testing, describe_test
    from lexigraft.group_usage.uses import Uses, text_of

    least = {"topn": 1, "limit": 1, "min_documents": 2, "window": 1, "permutations": 99, "seed": 0}
    for (name, low), value in zip(least.items(), (topn, limit, min_documents, window, permutations, seed)):
        require_range(name, value, low)
    require(report or not passages, "--passages is for the page. Name it with --report.")
    sheet, page, drawing = checked_outputs(out, report, figure, overwrite)
    poles = parse_poles(axis, "--axis")
    texts = {"by": as_names(by), "cuts": cuts, "where": where, "control": as_names(control), "unit": as_names(unit)}
    design: dict[str, Any] = {name: as_texts(value) for name, value in texts.items()}
    design |= {"periods": periods, "trend": trend}
    own = Run.of(run)
    vectors = own.text_vectors if own and not with_steps else load_vectors(run)
    require_narrow(vectors.dim, "usage")
    words = as_words(words, vectors.vocabulary)
    if corpus is None:
        text = run_with_text(own or run).corpus
    else:
        text = read_like(corpus, vectors.vocabulary, **(own.text.reading_options(corpus) if own else {}))
    grouping, testing = grouping_of(text.documents, **design), Testing(permutations, min_documents, seed)

    uses = Uses(text_of([text], vectors, grouping), vectors, window)
    for note in uses.text.on_repeats():
        log.info("%s", note)
        grouping = grouping._replace(notes=[*grouping.notes, note])
    ends = [uses.directions[list(map(vectors.row_of, pole))] for pole in poles]
    matches = dict(zip(words, match_patterns(text, words, within_terms=False))) if words else {}
    found = {word: uses.at(each.places, each.lengths) for word, each in matches.items()}
    found = found or _commonest(limit, text, uses)
    comparison = Comparison(uses, grouping, testing, direction_between(*ends) if ends else None)
    # A page shows the trend of any word. Otherwise only the first ones need it.
    records = comparison.tested(found, from_first=page is not None)
    if not words:
        records.sort(key=lambda record: by_evidence(record["p"], record["q"], record["low"]))
    shown, evidence = len(words) or topn, UsageEvidence(text, uses, grouping)
    for record in records[:shown]:
        word = record["word"]
        if word in matches and is_pattern(word):
            record["matched"] = matches[word].forms
        if record["p"] is not None:
            groups = comparison.record(word, found[word], from_first=True)["groups"]
            explained = evidence.of(found[word], [word, *record.get("matched", ())])
            record["groups"] = [group | more for group, more in zip(groups, explained)]

    tested = sum(record["p"] is not None for record in records)
    methods = _methods(
        own,
        with_steps,
        design["where"],
        poles,
        describe_test(uses.text, grouping, testing, window, vectors.dim, tested),
    )
    results = UsageResults(records, methods_paragraph(methods.sentences, seed, methods.papers), grouping, poles, shown)
    with all_or_nothing():
        if sheet:
            write_sheet(sheet, results.sheet_rows())
        if page or drawing:
            from lexigraft.group_usage.page import write_figure, write_usage_page
        if page:
            settings = {"min_documents": min_documents, "window": window, "permutations": permutations, "seed": seed}
            request = {"run": own or run, "corpus": corpus, "axis": poles, "with_steps": with_steps}
            write_usage_page(page, results, _unlike_defaults(design | request | settings), passages)
        if drawing:
            write_figure(drawing, results)
    return results


def _commonest(limit: int, text: Corpus, uses: "Uses") -> "dict[str, Occurrences]":
    """Return the uses of the commonest words, without function words and numbers."""
    stop = stop_words(uses.vectors.tokenizer.language)
    tokens = np.argsort(-uses.counts, kind="stable")[: np.count_nonzero(uses.counts)].tolist()
    kept = (each for each in tokens if text.types[each].lower() not in stop and any(map(str.isalpha, text.types[each])))
    return {text.types[token]: uses.of_token(token) for token in islice(kept, limit)}


def _methods(run: Run | None, with_steps: bool, where: list[str], poles: list[list[str]], test: Methods) -> Methods:
    """Describe the vectors, the documents that were chosen, the test and the axis."""
    sentences, papers = describe_run(run, text_alone=not with_steps) if run else Methods([], [])
    if where:
        sentences.append(f"The analysis kept the documents with {in_words(where)}.")
    sentences, papers = sentences + test.sentences, papers + test.papers
    if poles:
        first, second = map(", ".join, poles)
        sentences.append(
            f"Uses were also mapped into the words' own space, projected on the axis from ({second}) to ({first}), "
            "and tested in the same way."
        )
        papers.append("Kozlowski et al. (2019)")
    return Methods(sentences, papers)


def _unlike_defaults(arguments: dict[str, Any]) -> dict[str, Any]:
    defaults = {name: each.default for name, each in inspect.signature(usage).parameters.items()}
    return {
        name: value
        for name, value in arguments.items()
        if not (isinstance(value, int | list | None) and value in (defaults[name], []))
    }
