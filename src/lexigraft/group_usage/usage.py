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
from lexigraft.group_usage.results import UsageResults, significance_sort_key
from lexigraft.group_usage.words import parse_words
from lexigraft.groups.columns import as_column_names, as_strings
from lexigraft.groups.grouping import build_grouping
from lexigraft.io.atomic import all_or_nothing
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.io.spreadsheets import write_sheet
from lexigraft.report.outputs import checked_outputs
from lexigraft.results import methods_paragraph
from lexigraft.runs.methods import Methods, describe_run, join_with_and
from lexigraft.runs.run import Run, VectorsInput, load_vectors, run_with_text
from lexigraft.runs.text import open_like_vocabulary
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
        cuts: Instead of `periods`, begin a new period at each of these numbers or dates.
        trend: Test a trend along the column's numbers or dates, however few they are.
        where: Keep only the documents that meet these conditions, such as `country=FRA,DEU` or `year>=1990`.
        control: Columns of categories, numbers or dates to control for.
        unit: A column whose documents are not independent, such as the speaker, or `none`. Default: a column whose
            repeated values each lie within one group, if there is one.
        axis: Two lists of words, such as `peace,calm war,conflict`. Each group's use is placed between them.
        corpus: A prepared corpus, or anything that `prepare` takes. Default: the run's own.
        topn: Without `words`, how many of the top-ranked words to print, with their neighbours and passages.
        limit: Without `words`, how many of the most frequent words to test and rank.
        min_documents: The fewest documents in each group that a word needs to be tested.
        window: How many words on each side of an occurrence count as its context.
        permutations: The most random draws for one test. A clear case takes fewer.
        with_steps: Use a run's final vectors, and not those from the text alone.
        seed: The random seed for the tests.
        out: A sheet to write: a .csv, .tsv or .xlsx file.
        report: An HTML page to write.
        passages: Put passages of the corpus into that page.
        figure: A figure of the words to write: a .svg, .pdf or .png file.
        overwrite: Replace those files if they exist.
    """
    from lexigraft.group_usage.evidence import UsageEvidence
    from lexigraft.group_usage.records import Comparison, Testing, describe_test
    from lexigraft.group_usage.uses import Uses, build_text

    least = {"topn": 1, "limit": 1, "min_documents": 2, "window": 1, "permutations": 99, "seed": 0}
    for (name, low), value in zip(least.items(), (topn, limit, min_documents, window, permutations, seed)):
        require_range(name, value, low)
    require(report or not passages, "--passages adds quotations to the HTML report, so it needs --report.")
    sheet, page, drawing = checked_outputs(out, report, figure, overwrite)
    poles = parse_poles(axis, "--axis")
    texts = {
        "by": as_column_names(by),
        "cuts": cuts,
        "where": where,
        "control": as_column_names(control),
        "unit": as_column_names(unit),
    }
    design: dict[str, Any] = {name: as_strings(value) for name, value in texts.items()}
    design |= {"periods": periods, "trend": trend}
    source_run = Run.of(run)
    vectors = source_run.text_vectors if source_run and not with_steps else load_vectors(run)
    require_narrow(vectors.dim, "usage")
    words = parse_words(words, vectors.vocabulary)
    if corpus is None:
        text = run_with_text(source_run or run).corpus
    else:
        text = open_like_vocabulary(
            corpus, vectors.vocabulary, **(source_run.text.reading_options(corpus) if source_run else {})
        )
    grouping, testing = build_grouping(text.documents, **design), Testing(permutations, min_documents, seed)

    uses = Uses(build_text([text], vectors, grouping), vectors, window)
    for note in uses.text.repeat_notes():
        log.info("%s", note)
        grouping = grouping._replace(notes=[*grouping.notes, note])
    ends = [uses.directions[list(map(vectors.row_of, pole))] for pole in poles]
    matches = dict(zip(words, match_patterns(text, words, within_terms=False))) if words else {}
    found = {word: uses.occurrences_at(each.places, each.lengths) for word, each in matches.items()}
    found = found or _frequent_word_occurrences(limit, text, uses)
    comparison = Comparison(uses, grouping, testing, direction_between(*ends) if ends else None)
    # The report can plot any word, so it needs every word's distances by group. Otherwise only the shown words do.
    records = comparison.test_words(found, from_first=page is not None)
    if not words:
        records.sort(key=lambda record: significance_sort_key(record["p"], record["q"], record["low"]))
    shown, evidence = len(words) or topn, UsageEvidence(text, uses, grouping)
    for record in records[:shown]:
        word = record["word"]
        if word in matches and is_pattern(word):
            record["matched"] = matches[word].forms
        if record["p"] is not None:
            groups = comparison.record(word, found[word], from_first=True)["groups"]
            explained = evidence.describe_groups(found[word], [word, *record.get("matched", ())])
            record["groups"] = [group | more for group, more in zip(groups, explained)]

    tested = sum(record["p"] is not None for record in records)
    methods = _describe_methods(
        source_run,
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
            request = {"run": source_run or run, "corpus": corpus, "axis": poles, "with_steps": with_steps}
            write_usage_page(page, results, _drop_defaults(design | request | settings), passages)
        if drawing:
            write_figure(drawing, results)
    return results


def _frequent_word_occurrences(limit: int, text: Corpus, uses: "Uses") -> "dict[str, Occurrences]":
    """Return the occurrences of the `limit` most frequent words, leaving out function words and numbers."""
    stop = stop_words(uses.vectors.tokenizer.language)
    tokens = np.argsort(-uses.counts, kind="stable")[: np.count_nonzero(uses.counts)].tolist()
    kept = (each for each in tokens if text.types[each].lower() not in stop and any(map(str.isalpha, text.types[each])))
    return {text.types[token]: uses.of_token(token) for token in islice(kept, limit)}


def _describe_methods(
    run: Run | None, with_steps: bool, where: list[str], poles: list[list[str]], test: Methods
) -> Methods:
    """Return the sentences and citations that describe the vectors, the document filter, the test and any axis."""
    sentences, papers = describe_run(run, text_alone=not with_steps) if run else Methods([], [])
    if where:
        sentences.append(f"The analysis kept the documents with {join_with_and(where)}.")
    sentences, papers = sentences + test.sentences, papers + test.papers
    if poles:
        first, second = map(", ".join, poles)
        sentences.append(
            f"Uses were also mapped into the words' own space, projected on the axis from ({second}) to ({first}), "
            "and tested in the same way."
        )
        papers.append("Kozlowski et al. (2019)")
    return Methods(sentences, papers)


def _drop_defaults(arguments: dict[str, Any]) -> dict[str, Any]:
    """Drop the arguments that are empty lists, or that equal their defaults in `usage`."""
    defaults = {name: each.default for name, each in inspect.signature(usage).parameters.items()}
    return {
        name: value
        for name, value in arguments.items()
        if not (isinstance(value, int | list | None) and value in (defaults[name], []))
    }
