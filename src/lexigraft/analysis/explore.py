"""The command `explore`, which writes one page on which to look through some vectors."""

import os
from pathlib import Path

import numpy as np

from lexigraft.console import log, progress
from lexigraft.corpus.occurrences import examples_of
from lexigraft.errors import LexigraftError, require, require_range
from lexigraft.io.atomic import check_writable
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.knowledge import LexiconInput
from lexigraft.lexicon.lexicon import RELATIONS, Lexicon
from lexigraft.lexicon.links import linked_pairs, term_rows
from lexigraft.report.explorer import Contents, Neighbours, write_explorer
from lexigraft.runs.run import Run, VectorsInput, knowledge_beside, load_vectors
from lexigraft.text.inflection import families
from lexigraft.vectors.nearest import neighbour_table
from lexigraft.vectors.neighbors import ROOM_FOR_FORMS
from lexigraft.vectors.vectors import Vectors

_NEIGHBOURS = 10
_MOST_DETAILED = 65_535
# The neighbours of every detailed word are sought among this many.
_MOST_WORDS = 300_000
_LINK_NAMES = {"synonyms": "synonym", "antonyms": "antonym"}
_KINDS = [*(_LINK_NAMES.get(relation, relation) for relation in RELATIONS), "narrower"]
_LANDMARKS = 5000
_PLACED_BY = 3


@guarding_inputs()
def explore(
    vectors: VectorsInput,
    out: PathLike,
    *,
    lexicon: LexiconInput | None = None,
    limit: int = 30_000,
    passages: bool = False,
    encoding: str | None = None,
    overwrite: bool = False,
) -> Path:
    """Write one page, which works offline, with a search box, neighbours, analogies and a map.

    Args:
        vectors: A vector file, run, checkpoint or name. A run also shows the neighbours from before its steps.
        out: The HTML file to write.
        lexicon: Names or files of lexicons whose links are marked. Default: a run's own.
        limit: This many words get their lists: the terms of your own lexicons, up to half, and the commonest.
        passages: Put a sentence of a run's corpus into the page for each of those.
        encoding: The encoding of the files, if it is not UTF-8.
        overwrite: Replace `out` if it exists.
    """
    require_range("limit", limit, 3, _MOST_DETAILED + 1)
    target, run = check_writable(out, overwrite), Run.of(vectors)
    source = run or vectors
    name = Path(source).resolve().name if isinstance(source, str | os.PathLike) else "Word vectors"
    require(run or not passages, "--passages needs a run, whose corpus has them.")
    whole = load_vectors(vectors, limit=_MOST_WORDS, encoding=encoding)
    is_whole, whole = len(whole) < _MOST_WORDS, whole.without_zeros()
    require(len(whole) > 2, f"A page needs at least 3 words whose vectors are not zero, and these have {len(whole)}.")
    named = knowledge_beside(whole.vocabulary, run, encoding).naming(lexicon).whole
    lexicons = named or _lexicons_of(run)

    detailed, links = _rows_detailed(whole, lexicons, limit), _links(whole, lexicons)
    family = np.unique(families(whole.words, whole.tokenizer.language, whole), return_inverse=True)[1]
    final, forms = _neighbours(whole, whole, detailed, family, links)
    columns = [Neighbours("Nearest", "By cosine.", *final)]
    if run and run.recipe.specialize:
        before = load_vectors(run.text_vectors, limit=_MOST_WORDS)
        steps = " and ".join(step.method for step in run.recipe.specialize)
        earlier = "From training, with no step." if run.recipe.trains_with_lexicon else "From the text alone."
        columns = [
            Neighbours("Before", earlier, *_neighbours(before, whole, detailed, family, links)[0]),
            Neighbours("After", f"The run's vectors, after {steps}.", *final),
        ]
    log.info("Laying out %s words.", f"{len(whole):,}")
    places = map_places(whole.unit_rows(slice(None)))
    quotes = _passages(run, [whole.words[row] for row in detailed]) if run and passages else []
    write_explorer(target, name, Contents(whole, is_whole, detailed, places, columns, forms, _KINDS, quotes))
    return target


def _lexicons_of(run: Run | None) -> list[Lexicon]:
    try:
        return run.lexicons if run else []
    except LexigraftError as error:
        log.warning("No links are marked. Name the --lexicon: %s", error)
        return []


def _rows_detailed(vectors: Vectors, lexicons: list[Lexicon], limit: int) -> np.ndarray:
    own = np.zeros(len(vectors) + 1, bool)
    for lexicon in lexicons:
        own[term_rows(lexicon, vectors.vocabulary)] |= not lexicon.general
    own[: limit // 2] = True
    return np.sort(np.argsort(~own[:-1], kind="stable")[:limit])


def _links(vectors: Vectors, lexicons: list[Lexicon]) -> list[np.ndarray]:
    """For each of `_KINDS`, a code for each word and its other."""
    codes = {kind: [np.zeros(0, np.int64)] for kind in _KINDS}
    for lexicon in lexicons:
        rows = term_rows(lexicon, vectors.vocabulary)
        for relation, kind in zip(RELATIONS, _KINDS):
            pairs = linked_pairs(lexicon, rows, relation)
            codes[kind].append(pairs @ [len(vectors), 1])
            codes["narrower" if relation == "broader" else kind].append(pairs @ [1, len(vectors)])
    return [np.concatenate(each) for each in codes.values()]


def _neighbours(
    searched: Vectors, whole: Vectors, detailed: np.ndarray, family: np.ndarray, links: list[np.ndarray]
) -> tuple[tuple[np.ndarray, np.ndarray, np.ndarray], list[list[int]]]:
    """The rows in `whole`, the cosines and the links of the others, and the forms, as `with_forms_apart` finds them."""
    searched = searched.crop(whole.words) if searched.words != whole.words[: len(searched)] else searched
    in_whole = np.array([whole.vocabulary.exact(word) for word in searched.words], np.int64)
    slots = np.flatnonzero(np.isin(detailed, in_whole))
    asked = np.searchsorted(in_whole, detailed[slots])
    units = searched.unit_rows(slice(None))
    nearest, scores = neighbour_table(units, asked, _NEIGHBOURS + ROOM_FOR_FORMS, shown_as="Finding neighbours")
    nearest = in_whole[nearest]
    is_form = family[nearest] == family[detailed[slots], None]
    firsts = np.argsort(is_form, axis=1, kind="stable")[:, :_NEIGHBOURS]
    rows, cosines = np.full((len(detailed), firsts.shape[1]), -1), np.zeros((len(detailed), firsts.shape[1]))
    rows[slots] = np.take_along_axis(np.where(is_form, -1, nearest), firsts, axis=1)
    cosines[slots] = np.take_along_axis(scores, firsts, axis=1)
    pairs = detailed[:, None] * len(whole) + rows
    kinds = np.select([np.isin(pairs, codes) for codes in links], range(1, len(links) + 1))
    return (rows, cosines, kinds), [own[marked].tolist() for own, marked in zip(nearest, is_form)]


def _passages(run: Run, words: list[str]) -> list[tuple[str, str] | None]:
    examples = examples_of(words, run.corpus)
    return [examples[word].quote if word in examples else None for word in words]


def map_places(units: np.ndarray) -> np.ndarray:
    """Return each word's place on the map, from 0 to 1.

    The commonest words are laid out by t-SNE, and the others are put beside their nearest of those.
    """
    from sklearn.manifold import TSNE

    landmarks, generator = units[:_LANDMARKS], np.random.default_rng(0)
    perplexity = min(30.0, (len(landmarks) - 1) / 3)
    start = "pca" if min(landmarks.shape) > 2 and np.ptp(landmarks, axis=0).any() else "random"
    with progress("Laying out the map", None):
        places = TSNE(perplexity=perplexity, init=start, max_iter=600, random_state=0).fit_transform(landmarks)
    places = (places - places.min(axis=0)) / max(np.ptp(places, axis=0).max(), 1e-9)
    nearest, _ = neighbour_table(
        units, np.arange(len(landmarks), len(units)), _PLACED_BY, _LANDMARKS, "Placing the words"
    )
    # The median stays in a cluster, where the mean would fall between two.
    rest = (places[nearest[:, 0]] + np.median(places[nearest], axis=1)) / 2
    rest += generator.normal(0, 0.3 / len(landmarks) ** 0.5, (len(nearest), 2))
    return np.asarray(np.clip(np.vstack([places, rest]), 0, 1))
