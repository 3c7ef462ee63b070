"""The command `explore`, which writes an interactive HTML page for browsing word vectors."""

import os
from itertools import compress
from pathlib import Path

import numpy as np

from lexigraft.analysis.neighbour_graph import neighbour_graph
from lexigraft.analysis.word_map import map_places
from lexigraft.console import log
from lexigraft.corpus.occurrences import find_examples
from lexigraft.errors import LexigraftError, require, require_range
from lexigraft.io.atomic import check_writable
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.knowledge import LexiconInput
from lexigraft.lexicon.lexicon import RELATIONS, Lexicon
from lexigraft.lexicon.links import linked_pairs, term_rows
from lexigraft.report.explorer import Contents, Neighbours, write_explorer
from lexigraft.runs.run import Run, VectorsInput, knowledge_for_vectors, load_vectors
from lexigraft.sequences import is_among
from lexigraft.text.inflection import families
from lexigraft.vectors.vectors import Vectors

_NEIGHBOURS = 10
_MOST_DETAILED = 65_535
# By default, a vocabulary of up to 50,000 words gets full lists for all words, and a larger one for 30,000.
# Either way, the page stays under about 25 MB, so that it can be mailed.
_DETAIL_ALL_UP_TO, _DETAILED_IF_LARGER = 50_000, 30_000
# The most words to load. The neighbours of a word with a full list are searched among all of them.
_MOST_WORDS = 300_000
_LINK_NAMES = {"synonyms": "synonym", "antonyms": "antonym"}
_KINDS = [*(_LINK_NAMES.get(relation, relation) for relation in RELATIONS), "narrower"]


@guarding_inputs()
def explore(
    vectors: VectorsInput,
    out: PathLike,
    *,
    lexicon: LexiconInput | None = None,
    limit: int | None = None,
    passages: bool = False,
    encoding: str | None = None,
    overwrite: bool = False,
) -> Path:
    """Write an HTML page for browsing vectors, with a search box, neighbours, analogies and a map. It works offline.

    Args:
        vectors: A vector file, run, checkpoint or name. A run also shows its neighbours before specialisation.
        out: The HTML file to write.
        lexicon: Names or files of lexicons whose links are marked. Default: a run's own.
        limit: How many words get full neighbour lists and can be used in analogies. They are the most frequent words
            and, for up to half, the terms of your own lexicons. Other words get a short list. Default: all words, or
            30,000 if there are over 50,000.
        passages: Put a sentence of a run's corpus into the page for each word with a full list.
        encoding: The encoding of the files, if it is not UTF-8.
        overwrite: Replace `out` if it exists.
    """
    require_range("limit", 3 if limit is None else limit, 3, _MOST_DETAILED + 1)
    target, run = check_writable(out, overwrite), Run.of(vectors)
    source = run or vectors
    name = Path(source).resolve().name if isinstance(source, str | os.PathLike) else "Word vectors"
    require(run or not passages, "--passages quotes a run's corpus, so it needs a run and not only vectors.")
    whole = load_vectors(vectors, limit=_MOST_WORDS, encoding=encoding)
    is_whole, whole = len(whole) < _MOST_WORDS, whole.without_zeros()
    require(len(whole) > 2, f"A page needs at least 3 words whose vectors are not zero, and these have {len(whole)}.")
    named = knowledge_for_vectors(whole.vocabulary, run, encoding).with_lexicons(lexicon).whole
    lexicons = named or _load_run_lexicons(run)

    limit = limit or (len(whole) if len(whole) <= _DETAIL_ALL_UP_TO else _DETAILED_IF_LARGER)
    is_detailed, links = _choose_detailed(whole, lexicons, limit), _encode_links(whole, lexicons)
    family = np.unique(families(whole.words, whole.tokenizer.language, whole), return_inverse=True)[1]
    final = _find_neighbours(whole, whole, is_detailed, family, links)
    before, explanation = None, ""
    if run and run.recipe.specialize:
        before = _find_neighbours(load_vectors(run.text_vectors, limit=_MOST_WORDS), whole, is_detailed, family, links)
        explanation = (
            f"Before is from {'training' if run.recipe.trains_with_lexicon else 'the text'} alone, and After from the "
            "finished vectors."
        )
    places = map_places(whole.unit_rows(slice(None)), final.rows)
    quotes = _example_quotes(run, list(compress(whole.words, is_detailed))) if run and passages else []
    contents = Contents(whole, is_whole, is_detailed, places, before, final, explanation, family, _KINDS, quotes)
    write_explorer(target, name, contents)
    return target


def _load_run_lexicons(run: Run | None) -> list[Lexicon]:
    """Return the run's lexicons, or an empty list if there is no run or, with a warning, if they cannot be loaded."""
    try:
        return run.lexicons if run else []
    except LexigraftError as error:
        log.warning("The run's lexicons cannot be loaded, so no links are marked. Name them with --lexicon. %s", error)
        return []


def _choose_detailed(vectors: Vectors, lexicons: list[Lexicon], limit: int) -> np.ndarray:
    """Return a mask of the `limit` words that get full neighbour lists on the page.

    Half are the most frequent words. Terms of the user's own lexicons come next, and further frequent words fill the
    rest.
    """
    is_first = np.zeros(len(vectors) + 1, bool)
    for lexicon in lexicons:
        if not lexicon.general:
            is_first[term_rows(lexicon, vectors.vocabulary)] = True
    is_first[: limit // 2] = True
    is_detailed = np.zeros(len(vectors), bool)
    is_detailed[np.argsort(~is_first[:-1], kind="stable")[:limit]] = True
    return is_detailed


def _encode_links(vectors: Vectors, lexicons: list[Lexicon]) -> list[np.ndarray]:
    """Return the row pairs that the lexicons link, as one sorted array for each kind of link in `_KINDS`.

    A pair is encoded as `first * len(vectors) + second`.
    """
    codes = {kind: [np.zeros(0, np.int64)] for kind in _KINDS}
    for lexicon in lexicons:
        rows = term_rows(lexicon, vectors.vocabulary)
        for relation, kind in zip(RELATIONS, _KINDS):
            pairs = linked_pairs(lexicon, rows, relation)
            codes[kind].append(pairs @ [len(vectors), 1])
            codes["narrower" if relation == "broader" else kind].append(pairs @ [1, len(vectors)])
    return [np.sort(np.concatenate(each)) for each in codes.values()]


def _find_neighbours(
    searched: Vectors, whole: Vectors, is_detailed: np.ndarray, family: np.ndarray, links: list[np.ndarray]
) -> Neighbours:
    """Find the nearest words in `searched` for each word of `whole`, and return their rows, cosines and link kinds.

    Words with the same `family` number are forms of one word, and are never each other's neighbours. A word that is not
    `is_detailed` is compared only with the words that are. `links` comes from `_encode_links`.
    """
    searched = searched.crop(whole.words) if searched.words != whole.words[: len(searched)] else searched
    in_whole = np.array([whole.vocabulary.exact(word) for word in searched.words], np.int64)
    detailed_first = np.argsort(~is_detailed[in_whole], kind="stable")
    in_whole = in_whole[detailed_first]
    complete = int(is_detailed[in_whole].sum())
    nearest, scores = neighbour_graph(searched.unit_rows(detailed_first), complete, family[in_whole], _NEIGHBOURS)
    rows, cosines = np.full((len(whole), _NEIGHBOURS), -1), np.zeros((len(whole), _NEIGHBOURS), np.float32)
    rows[in_whole], cosines[in_whole] = np.where(nearest < 0, -1, in_whole[nearest]), scores.clip(-1)
    pairs = np.arange(len(whole))[:, None] * len(whole) + rows
    return Neighbours(rows, cosines, np.select([is_among(pairs, codes) for codes in links], range(1, len(links) + 1)))


def _example_quotes(run: Run, words: list[str]) -> list[tuple[str, str] | None]:
    """Return an example quotation from the run's corpus for each word, or None for a word that has none."""
    examples = find_examples(words, run.corpus)
    return [examples[word].quote if word in examples else None for word in words]
