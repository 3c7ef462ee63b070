"""The command `explore`, which writes one page on which to look through some vectors."""

import os
from itertools import compress
from pathlib import Path

import numpy as np

from lexigraft.analysis.neighbour_graph import neighbour_graph
from lexigraft.analysis.word_map import map_places
from lexigraft.console import log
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
from lexigraft.sequences import is_among
from lexigraft.text.inflection import families
from lexigraft.vectors.vectors import Vectors

_NEIGHBOURS = 10
_MOST_DETAILED = 65_535
# By default, all words of a vocabulary up to the first size are detailed, and so many of a larger one.
# Either way, the page stays under about 25 MB, so that it can be mailed.
_DETAILED_WHOLE, _DETAILED_OF_MORE = 50_000, 30_000
# The neighbours of every detailed word are sought among this many.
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
    """Write one page, which works offline, with a search box, neighbours, analogies and a map.

    Args:
        vectors: A vector file, run, checkpoint or name. A run also shows the neighbours from before its steps.
        out: The HTML file to write.
        lexicon: Names or files of lexicons whose links are marked. Default: a run's own.
        limit: This many words get full lists and serve in analogies: the terms of your own lexicons, up to half, and
            the commonest. The others get a short list. Default: all of up to 50,000 words, and 30,000 of more.
        passages: Put a sentence of a run's corpus into the page for each word with a full list.
        encoding: The encoding of the files, if it is not UTF-8.
        overwrite: Replace `out` if it exists.
    """
    require_range("limit", 3 if limit is None else limit, 3, _MOST_DETAILED + 1)
    target, run = check_writable(out, overwrite), Run.of(vectors)
    source = run or vectors
    name = Path(source).resolve().name if isinstance(source, str | os.PathLike) else "Word vectors"
    require(run or not passages, "--passages needs a run, whose corpus has them.")
    whole = load_vectors(vectors, limit=_MOST_WORDS, encoding=encoding)
    is_whole, whole = len(whole) < _MOST_WORDS, whole.without_zeros()
    require(len(whole) > 2, f"A page needs at least 3 words whose vectors are not zero, and these have {len(whole)}.")
    named = knowledge_beside(whole.vocabulary, run, encoding).naming(lexicon).whole
    lexicons = named or _lexicons_of(run)

    limit = limit or (len(whole) if len(whole) <= _DETAILED_WHOLE else _DETAILED_OF_MORE)
    is_detailed, links = _choose_detailed(whole, lexicons, limit), _links(whole, lexicons)
    family = np.unique(families(whole.words, whole.tokenizer.language, whole), return_inverse=True)[1]
    final = _neighbours(whole, whole, is_detailed, family, links)
    before, explanation = None, ""
    if run and run.recipe.specialize:
        before = _neighbours(load_vectors(run.text_vectors, limit=_MOST_WORDS), whole, is_detailed, family, links)
        explanation = (
            f"Before is from {'training' if run.recipe.trains_with_lexicon else 'the text'} alone, and After from the "
            "finished vectors."
        )
    places = map_places(whole.unit_rows(slice(None)), final.rows)
    quotes = _passages(run, list(compress(whole.words, is_detailed))) if run and passages else []
    contents = Contents(whole, is_whole, is_detailed, places, before, final, explanation, family, _KINDS, quotes)
    write_explorer(target, name, contents)
    return target


def _lexicons_of(run: Run | None) -> list[Lexicon]:
    try:
        return run.lexicons if run else []
    except LexigraftError as error:
        log.warning("No links are marked. Name the --lexicon: %s", error)
        return []


def _choose_detailed(vectors: Vectors, lexicons: list[Lexicon], limit: int) -> np.ndarray:
    """Mark the words that get full lists: the commonest and, for up to half of them, the user's own terms."""
    is_first = np.zeros(len(vectors) + 1, bool)
    for lexicon in lexicons:
        if not lexicon.general:
            is_first[term_rows(lexicon, vectors.vocabulary)] = True
    is_first[: limit // 2] = True
    is_detailed = np.zeros(len(vectors), bool)
    is_detailed[np.argsort(~is_first[:-1], kind="stable")[:limit]] = True
    return is_detailed


def _links(vectors: Vectors, lexicons: list[Lexicon]) -> list[np.ndarray]:
    """Return the pairs of rows that the lexicons link, each as one number, in a sorted array for each of `_KINDS`."""
    codes = {kind: [np.zeros(0, np.int64)] for kind in _KINDS}
    for lexicon in lexicons:
        rows = term_rows(lexicon, vectors.vocabulary)
        for relation, kind in zip(RELATIONS, _KINDS):
            pairs = linked_pairs(lexicon, rows, relation)
            codes[kind].append(pairs @ [len(vectors), 1])
            codes["narrower" if relation == "broader" else kind].append(pairs @ [1, len(vectors)])
    return [np.sort(np.concatenate(each)) for each in codes.values()]


def _neighbours(
    searched: Vectors, whole: Vectors, is_detailed: np.ndarray, family: np.ndarray, links: list[np.ndarray]
) -> Neighbours:
    """List the nearest words in `searched` for each word of `whole`, without its own forms, and name their links."""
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


def _passages(run: Run, words: list[str]) -> list[tuple[str, str] | None]:
    examples = examples_of(words, run.corpus)
    return [examples[word].quote if word in examples else None for word in words]
