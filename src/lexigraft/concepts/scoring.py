"""The stages of `score`: fit the method, score the documents, explain the scores, and compare the groups."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lexigraft.concepts import labels as labelling
from lexigraft.concepts.blend import Blend
from lexigraft.concepts.explaining import ConceptEvidence, Method, seed_records
from lexigraft.concepts.passages import PASSAGE_WORDS, Passages
from lexigraft.concepts.published import Cosine, Dictionary
from lexigraft.concepts.scores import Scores
from lexigraft.console import join_first, log, pluralize, progress
from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import LexigraftError, require
from lexigraft.groups import regression
from lexigraft.groups.columns import column_values, documents_meeting
from lexigraft.groups.grouping import Grouping, build_grouping
from lexigraft.groups.repeats import copies_as_units
from lexigraft.groups.units import assign_units
from lexigraft.results import methods_paragraph
from lexigraft.runs.methods import describe_run, join_with_and, lexicon_title
from lexigraft.runs.run import Run, VectorsInput, load_vectors, run_with_text
from lexigraft.runs.text import open_like_vocabulary
from lexigraft.specialization.spaces import require_narrow

_PERIODS_OF_A_TREND = 12
# On 140,000 words of speeches, every concept's cosine measured the same thing, and grown words were unrelated.
_WORDS_FOR_GOOD_VECTORS = 300_000
# Other documents are scored poorly if more than this share of their tokens is missing from the run's text.
_MOST_UNKNOWN = 0.15


class Design(NamedTuple):
    """The arguments of `score` that choose, group and label the documents. `scales` are pairs of concepts."""

    by: str | Sequence[str]
    periods: int | None
    cuts: Any
    where: str | Sequence[str]
    unit: str | None
    control: str | Sequence[str]
    labels: str | None
    scales: list[tuple[str, str]]


def score_documents(
    source: VectorsInput,
    corpus: Any,
    concepts: dict[str, list[str]],
    method_name: str,
    grow: int | None,
    design: Design,
    seed: int,
) -> Scores:
    """Fit the scoring method, score the documents of `corpus` or else of the run, and compare groups and labels.

    The groups and labels in `design` are validated before anything is fitted.
    """
    run, is_blend = Run.of(source), method_name == "blend"
    vectors = run.text_vectors if run and not is_blend else load_vectors(source)
    require_narrow(vectors.dim, "score")
    if corpus is None:
        text = run_with_text(run or source).text.with_every_sentence()
    else:
        text = open_like_vocabulary(corpus, vectors.vocabulary, **(run.text.reading_options(corpus) if run else {}))
    grouping, names = _build_grouping(text, design), list(concepts)
    kept = grouping.groups >= 0 if grouping else documents_meeting(text.documents, design.where)
    labels = None if design.labels is None else _read_label_column(text, design, names)

    passages = Passages(text)
    method: Method
    with progress("Scoring", None):
        if is_blend:
            fitted_to = passages if corpus is None else _training_passages(run) or passages
            method = Blend(concepts, fitted_to, vectors, run.text_vectors if run else vectors, seed)
        elif method_name == "dictionary":
            method = Dictionary(concepts, passages, vectors, grow)
        else:
            method = Cosine(concepts, passages, vectors)
        scores = Scores(method=method_name, unit=method.unit, knowledge=_describe_sources(method, run))
        columns = _score_and_explain(scores, method, passages, kept)
    size = 0 if vectors.vocabulary.counts is None else int(vectors.vocabulary.counts.sum())
    if not is_blend and _uses_vectors(method) and 0 < size < _WORDS_FOR_GOOD_VECTORS:
        scores.warn(
            f"The scores may be poor, because this method relies on vectors trained on only {size:,} words. Check the "
            "words that contribute most, or use --method blend or --method dictionary --grow 0."
        )
    for high, low in design.scales:
        require(f"{high} vs {low}" not in columns, f"A concept is already called {high} vs {low}. Rename it.")
        scores.scales[f"{high} vs {low}"] = high, low
        columns[f"{high} vs {low}"] = columns[high] - columns[low]
    _add_document_records(scores, text, columns, kept)

    if grouping:
        _compare_groups(scores, columns, grouping, seed)
    if labels is not None:
        _add_label_results(scores, columns, np.where(kept[:, None], labels, np.nan), kept, grouping, text, design, seed)
    scores.methods = _describe_methods(scores, method, run, grouping, seed)
    return scores


def _training_passages(run: Run | None) -> Passages | None:
    """Return the passages of the run's training text, or None if there is no run or its text is unavailable."""
    try:
        return Passages(run.text.with_every_sentence()) if run else None
    except LexigraftError:
        log.info("The run's training text is unavailable, so the scores are standardised on these documents instead.")
        return None


def _build_grouping(text: Corpus, design: Design) -> Grouping | None:
    """Group the documents as `design` asks, or return None without `by`.

    If no unit is given or detected, documents with identical text count as one unit.
    """
    if not design.by:
        return None
    by, periods, cuts, where, unit, control, labels, _ = design
    ignored = [labels] if labels else []
    grouping = build_grouping(
        text.documents, by, periods, cuts, where, unit, control, shown=_PERIODS_OF_A_TREND, ignored=ignored
    )
    if unit or grouping.unit or not text.facts.repeated_documents:
        return grouping
    note = "Documents with the same text count as one observation. Give --unit none to count each separately."
    log.info("%s", note)
    return grouping._replace(units=copies_as_units(text), unit="text", notes=[*grouping.notes, note])


def _read_label_column(text: Corpus, design: Design, names: list[str]) -> np.ndarray:
    """Read the column `design.labels` as a document-by-concept matrix of 1, 0 and NaN. `names` are the concepts."""
    yes_means = names[0] if len(names) == 1 else design.scales[0][0] if len(names) == 2 and design.scales else None
    column = design.labels or ""
    return labelling.read_labels(column_values(text.documents, column), column, names, yes_means)


def _score_and_explain(scores: Scores, method: Method, passages: Passages, kept: np.ndarray) -> dict[str, np.ndarray]:
    """Return each concept's scores for all documents, and store each concept's explanation in `scores.concepts`.

    Warns of unusable seeds and empty documents, and raises an error if no seed is usable. Explanations use only the
    documents in the mask `kept`.
    """
    seeds = method.seeds
    is_found = method.effective @ seeds.membership > 0
    whose = "the text" if passages is method.passages else "the run's own text"
    absent = seeds.missing_seeds_message().replace("the text", whose, 1)
    require(seeds.counts.any(), f"No concept can be scored. {absent} Choose words that the documents use.")
    require(
        is_found.any(), f"No seed is common enough to have a vector: {_join_names(seeds.texts)}. Add commoner ones."
    )
    if absent:
        scores.warn(absent)
    if lost := [name for name, found in zip(seeds.concepts, is_found) if not found]:
        scores.warn(f"No seed of these concepts can be used in {whose}, so they get no scores: {_join_names(lost)}.")
    if empty := int(np.sum(kept & (passages.document_sizes == 0))):
        scores.warn(f"Skipped {pluralize(empty, 'document')} with no words to score.")

    matches, parts = method.score_parts(passages)
    by_passage = np.asarray(sum(part.scores() for part in parts) + method.offset, np.float32)
    by_document = fitted = passages.document_means(by_passage)
    if passages is not method.passages:
        own = sum(part.scores() for part in method.score_parts(method.passages)[1])
        fitted = method.passages.document_means(np.asarray(own))
        _warn_of_unknown_words(scores, passages.corpus, method.passages.corpus)
    by_document[:, ~is_found] = np.nan

    evidence, added = ConceptEvidence(passages, parts, by_passage, kept), []
    if isinstance(method, Dictionary):
        added = method.added_words()
    for concept, (name, own_seeds) in enumerate(zip(seeds.concepts, seed_records(method, matches, fitted))):
        record = {"concept": name, "seeds": own_seeds, "added": added[concept] if added else []}
        record["words"] = evidence.words(concept) if is_found[concept] else []
        record["passages"] = evidence.passages(concept) if is_found[concept] else []
        scores.concepts[name] = record
    return dict(zip(seeds.concepts, by_document.T.astype(np.float64)))


def _warn_of_unknown_words(scores: Scores, text: Corpus, fitted_to: Corpus) -> None:
    """Warn if more than 15% of the tokens of `text` are words that the corpus `fitted_to` lacks."""
    known = set(fitted_to.types)
    share = np.array([word not in known for word in text.types])[text.columns["tokens"]].mean()
    if share > _MOST_UNKNOWN:
        scores.warn(
            f"The run's own text lacks {share:.0%} of the words of these documents, and those add nothing to a "
            "score. For better scores, train on these documents too."
        )


def _add_document_records(scores: Scores, text: Corpus, columns: dict[str, np.ndarray], kept: np.ndarray) -> None:
    """Append a record to `scores` for each kept document, with its id, its metadata and its scores from `columns`."""
    rows = np.column_stack(list(columns.values()))[kept].round(6)
    values = rows.astype(object)
    values[np.isnan(rows)] = None
    ids, cells, names = text.documents.ids, text.documents.records, list(columns)
    scores.extend(
        {"id": ids[number], "columns": dict(cells[number]), "scores": dict(zip(names, row))}
        for number, row in zip(np.flatnonzero(kept).tolist(), values.tolist())
    )


def _compare_groups(scores: Scores, columns: dict[str, np.ndarray], grouping: Grouping, seed: int) -> None:
    """Add each concept's group means to `scores.groups`, and its p, q and any trend to `scores.tests`."""
    scores.notes += grouping.notes
    scores.by, scores.ordered, scores.is_trend = grouping.by, grouping.ordered, grouping.trend is not None
    p_values = {}
    for name, values in columns.items():
        if math.isnan(p := regression.difference_p(values, grouping, seed=seed)):
            continue
        p_values[name] = p
        sizes = np.bincount(
            grouping.groups[(grouping.groups >= 0) & np.isfinite(values)], minlength=len(grouping.names)
        )
        for group, size, mean in zip(grouping.names, sizes.tolist(), regression.group_means(values, grouping)):
            scores.groups.append({"concept": name, "group": group, "documents": size} | _estimate_fields(mean, "mean"))
    for (name, p), q in zip(p_values.items(), regression.q_values(np.array(list(p_values.values()))).tolist()):
        scores.tests.append({"concept": name, "p": p, "q": q})
        if scores.is_trend:
            rows = np.flatnonzero((grouping.groups >= 0) & np.isfinite(columns[name]))
            scores.tests[-1] |= _estimate_fields(
                regression.Regression(grouping, rows).slope(columns[name][rows]), "change"
            )


def _add_label_results(
    scores: Scores,
    columns: dict[str, np.ndarray],
    labels: np.ndarray,
    kept: np.ndarray,
    grouping: Grouping | None,
    text: Corpus,
    design: Design,
    seed: int,
) -> None:
    """Add to `scores` each concept's agreement with the labels, and its estimated share overall and in each group.

    Warns if labels are too few or do not look like a random sample, and raises an error if no concept has enough.
    """
    units = grouping.units if grouping else assign_units(text.documents, design.unit).numbers
    whole = Grouping(["all"], np.where(kept, 0, -1), units, False)
    scored = {name: columns[name] for name in scores.concepts if not np.isnan(columns[name]).all()}
    own_labels, too_few, is_random = dict(zip(scores.concepts, labels.T)), [], True
    for name, values in scored.items():
        known = np.where(np.isnan(values), np.nan, own_labels[name])
        if problem := labelling.too_few_labels_message(known, name):
            too_few.append(problem)
            continue
        rivals = [np.max([each for other, each in scored.items() if other != name], axis=0)] if len(scored) > 1 else []
        features = np.where(kept[:, None], np.column_stack([values, *rivals]), np.nan)
        fit = labelling.Calibration(features, known, seed)
        ranking = values - rivals[0] if len(scored) == 2 and design.scales else values
        is_random &= fit.seems_random()
        scores.agreement.append(
            {"concept": name} | fit.agreement(ranking) | _estimate_fields(fit.shares(whole)[0], "share")
        )
        if grouping:
            counts = np.bincount(grouping.groups[np.isfinite(known)], minlength=len(grouping.names)).tolist()
            for group, count, share in zip(grouping.names, counts, fit.shares(grouping)):
                scores.shares.append(
                    {"concept": name, "group": group, "labels": count} | _estimate_fields(share, "share")
                )
    require(scores.agreement, f"{''.join(too_few[:1])} Label more documents in {design.labels}.")
    if too_few:
        scores.warn(too_few[0] + (f" Other concepts with too few labels: {len(too_few) - 1:,}." if too_few[1:] else ""))
    if small := list(dict.fromkeys(each["group"] for each in scores.shares if each["share"] is None)):
        scores.warn(
            f"No share of documents is estimated for these groups, as each needs at least "
            f"{labelling.FEWEST_IN_A_GROUP} labels: {_join_names(small)}."
        )
    if not is_random:
        scores.warn(
            "The labelled documents score differently from the rest, so they are probably not a random sample, and "
            "the estimated shares may be wrong. Label documents that were drawn at random."
        )


def _estimate_fields(estimate: regression.Estimate, name: str) -> dict[str, float | None]:
    """Convert an estimate to a dict with the keys `name`, "low" and "high", with None for NaN."""
    return {key: None if math.isnan(value) else value for key, value in zip((name, "low", "high"), estimate)}


def _uses_vectors(method: Method) -> bool:
    """Return whether the method uses word vectors, as all do except a dictionary that adds no words."""
    return not isinstance(method, Dictionary) or method.grow > 0


def _describe_sources(method: Method, run: Run | None) -> list[str]:
    """Return phrases that name the sources which the method used, such as seed counts or the run's vectors."""
    lexicons = list(map(lexicon_title, run.names_of_lexicons(isinstance(method, Blend)))) if run else []
    vectors = "the given vectors" if run is None else "the text's own vectors"
    vectors = f"the run's vectors (shaped by {join_with_and(lexicons)})" if lexicons else vectors
    if isinstance(method, Blend):
        english = ["lexigraft's general English vectors (from Wikipedia and WordNet)"] * method.uses_english
        return ["the seeds' counts", "topic vectors fitted to the text", vectors, *english]
    if isinstance(method, Dictionary):
        return ["the seeds' counts", *[vectors] * bool(method.grow)]
    return [vectors]


def _describe_methods(scores: Scores, method: Method, run: Run | None, grouping: Grouping | None, seed: int) -> str:
    """Return the methods paragraph, which describes the vectors, the scoring, and any group comparison and labels."""
    sentences, papers = describe_run(run, not isinstance(method, Blend)) if run and _uses_vectors(method) else ([], [])
    seeds = method.seeds
    sentences.append(
        f"We scored {pluralize(scores.scored_count, 'document')} on {pluralize(len(seeds.concepts), 'concept')}, from "
        f"{pluralize(int(method.effective.sum()), 'seed')}."
    )
    if isinstance(method, Blend):
        sentences.append(
            f"Passages of about {PASSAGE_WORDS} words were compared with the seeds by "
            f"{join_with_and(scores.knowledge)}. "
            "The standardised similarities were summed and refined by pseudo-relevance feedback, and a document's "
            "score is the mean over its passages."
        )
    elif isinstance(method, Dictionary):
        if method.grow:
            sentences.append(
                f"Each concept gained up to {method.grow:,} words, those nearest to its seeds' mean vector."
            )
        sentences.append("A score is the count of the concept's words, weighted by TF-IDF, per 100 words.")
    else:
        sentences.append(
            "A score is the cosine of the document's mean word vector with that of the seeds. Function words were "
            "left out, and the vectors were centred."
        )
    papers += method.papers
    if grouping:
        sentences += [grouping.description(), "p is from a wild cluster bootstrap."]
        papers += regression.PAPERS
    if scores.agreement:
        sentences.append(
            f"Shares were estimated by prediction-powered inference from {scores.agreement[0]['labels']:,} labelled "
            f"documents, with a logistic regression fitted by {labelling.FOLDS}-fold cross-validation."
        )
        papers += labelling.PAPERS
    return methods_paragraph(sentences, seed, papers)


def _join_names(names: list[str]) -> str:
    """Join the first 10 names for a message, each cut to 40 characters, and count the rest."""
    return join_first([name[:40] for name in names], 10)
