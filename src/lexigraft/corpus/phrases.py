"""A corpus in which each term of several words is one token."""

import shutil
from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexigraft.corpus.corpus import DOCUMENTS, REPEATS, Corpus, Term, words_in
from lexigraft.corpus.passages import MAX_SENTENCE_LENGTH
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.corpus.shard import Shard
from lexigraft.corpus.store_writer import write_store
from lexigraft.corpus.term_filter import terms_among
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.text.collocations import find_collocations
from lexigraft.text.function_words import stop_words
from lexigraft.text.segmenters import SEGMENTED
from lexigraft.text.term_matching import Matches, all_matches, inner_places, longest_first
from lexigraft.text.tokenizer import term_key
from lexigraft.text.vocabulary import MOST_TERM_WORDS

# In a parsed corpus, one in this many occurrences stays apart if the term's words are rare outside it.
_ONE_APART_IN = 3


class ListedTerm(NamedTuple):
    """A lexicon's term. It matches across punctuation only if it has some itself, as `HIV/AIDS` does."""

    words: tuple[str, ...]
    has_punctuation: bool = False


def lexicon_of_terms(terms: Sequence[Term], sources: Container[str]) -> Lexicon:
    """A lexicon that lists those of a corpus's terms that came from these sources."""
    lexicon, parts = Lexicon(), {term.key: term.parts for term in terms}
    for term in terms:
        if term.source in sources:
            lexicon.number(" ".join(words_in(term.key, parts)))
    return lexicon


def listed_terms(lexicons: Iterable[Lexicon], corpus: Corpus) -> list[ListedTerm]:
    return sorted({term for lexicon in lexicons for term in listed_by_term(lexicon, corpus).values()})


def listed_by_term(lexicon: Lexicon, corpus: Corpus) -> dict[int, ListedTerm]:
    """The lexicon's terms of two to five words, by their numbers, where the corpus has all those words."""
    tokenizer, known = corpus.vocabulary.tokenizer, set(corpus.types if lexicon.has_vectors else corpus.words)
    stop = stop_words(tokenizer.language)
    listed = {}
    for number, written in enumerate(lexicon.written):
        if written.isalpha() and tokenizer.language not in SEGMENTED:
            continue
        tokens = tokenizer.tokens(written.replace("_", " "))
        words = tuple(filter(None, map(tokenizer.normalize, tokens)))
        if not (tokenizer.lowercase or known.issuperset(words)):  # A lexicon need not have the text's case.
            words = tuple(map(tokenizer.lower, words))
        # A general thesaurus also lists turns of phrase, such as "in order".
        if 1 < len(words) <= MOST_TERM_WORDS and known.issuperset(words) and not (lexicon.general and words[0] in stop):
            listed[number] = ListedTerm(words, len(tokens) > len(words))
    return listed


def join_terms(corpus: Corpus, lexicons: Sequence[Lexicon], settings: CorpusSettings, folder: Path) -> None:
    """Write the corpus with its terms joined. A word's count includes its occurrences inside terms."""
    ids = {word: number for number, word in enumerate(corpus.types)}
    from_lexicons = {
        tuple(ids[word] for word in term.words): term.has_punctuation for term in listed_terms(lexicons, corpus)
    }
    trained = listed_terms([each for each in lexicons if each.has_vectors], corpus)
    terms, matches = _matches(
        corpus, from_lexicons, {tuple(ids[word] for word in each.words) for each in trained}, settings
    )
    parts = _parts(terms, np.unique(matches.terms).tolist(), from_lexicons)

    def token_of(words: tuple[int, ...]) -> int:
        return ids.setdefault(term_key([corpus.types[word] for word in words]), len(ids))

    part_tokens = {token_of(term): list(map(token_of, own)) for term, own in parts.items()}
    term_tokens = np.array([token_of(term) if term in parts else -1 for term in terms], np.int32)
    counts = np.bincount(corpus.columns["tokens"], minlength=len(ids))
    as_terms = np.bincount(term_tokens[matches.terms], minlength=len(ids))
    for term in sorted(parts, key=len, reverse=True):
        for part in parts[term]:
            if len(part) > 1:
                as_terms[token_of(part)] += as_terms[token_of(term)]
    if "heads" in corpus.columns:
        matches = _leaving_some_apart(matches, terms, corpus)
    joined = _joined(corpus, matches, term_tokens)

    words, counts = list(ids), counts + as_terms
    sources = {token_of(term): "lexicon" if term in from_lexicons else "text" for term in parts}
    table = [
        Term(words[t], int(counts[t]), sources[t], [words[part] for part in own]) for t, own in part_tokens.items()
    ]
    table.sort(key=lambda term: (-term.occurrences, term.key))
    columns = {name: getattr(joined, name) for name in corpus.columns}
    offsets = np.concatenate([[0], np.cumsum(joined.lengths)])
    relations, read = joined.relation_names or [], [each.terms_fingerprint for each in lexicons]
    folder.mkdir(parents=True, exist_ok=True)
    for name in (DOCUMENTS, REPEATS):  # Every sentence keeps its number.
        if (corpus.path / name).is_file():
            shutil.copyfile(corpus.path / name, folder / name)
    write_store(folder, offsets, columns, words, counts.tolist(), relations, settings, corpus.facts, table, read)


def _matches(
    corpus: Corpus, listed: dict[tuple[int, ...], bool], trained: set[tuple[int, ...]], settings: CorpusSettings
) -> tuple[list[tuple[int, ...]], Matches]:
    """All candidate terms, the listed ones first, and the occurrences that become tokens."""
    tokens, size = corpus.columns["tokens"], corpus.word_count
    goes_on = corpus.goes_on()
    paused = corpus.columns["pauses"].view(bool) if "pauses" in corpus.columns else np.zeros(size, bool)
    is_new = corpus.outside_repeats() if settings.phrase_filter else np.ones(size, bool)
    terms = list(dict.fromkeys([*listed, *_found_terms(corpus, goes_on & ~paused, is_new, settings)]))
    matches = all_matches(tokens, goes_on, terms, len(corpus.types))

    may_cross = np.array([listed.get(term, False) for term in terms], bool)
    pauses_before = np.concatenate([np.zeros(1, np.int32), np.cumsum(paused, dtype=np.int32)])
    matches = matches.where(
        may_cross[matches.terms] | (pauses_before[matches.stops - 1] == pauses_before[matches.starts])
    )
    fewest = np.array([1 if term in trained else settings.min_count for term in terms], int)
    matches = matches.where(np.bincount(matches.terms)[matches.terms] >= fewest[matches.terms])
    # What the statistics find may hold a lexicon's term, but may not cut one in two.
    is_listed = matches.terms < len(listed)
    inside = inner_places(longest_first(matches.where(is_listed), size), size)
    matches = matches.where(is_listed | ~(inside[matches.starts] | inside[matches.stops]))
    # A found term must stand alone often enough, and not only inside longer ones.
    longest = longest_first(matches, size)
    alone = np.bincount(longest.terms[is_new[longest.starts]], minlength=len(terms))
    kept = (matches.terms < len(listed)) | (alone[matches.terms] >= max(settings.min_count, settings.phrase_min_count))
    return terms, longest_first(matches.where(kept), size)


def _found_terms(
    corpus: Corpus, joinable: np.ndarray, is_new: np.ndarray, settings: CorpusSettings
) -> list[tuple[int, ...]]:
    """A sentence that is repeated counts once."""
    if not settings.phrases or settings.phrase_threshold > 1:
        return []
    stop, known = stop_words(settings.language), len(corpus.words)
    may_begin, may_end, is_word = np.zeros((3, len(corpus.types)), bool)
    is_word[:known] = [any(map(str.isalnum, word)) for word in corpus.words]
    may_end[:known] = is_word[:known] & [word.lower() not in stop for word in corpus.words]
    may_begin[:known] = may_end[:known] & [any(map(str.isalpha, word)) for word in corpus.words]
    fewest = max(settings.min_count, settings.phrase_min_count)
    found = find_collocations(
        corpus.columns["tokens"][is_new], joinable[is_new], may_begin, may_end, fewest, settings.phrase_threshold
    )
    found = [term for term in found if is_word[list(term)].all()]
    return terms_among(found, corpus, is_new, joinable) if found and settings.phrase_filter else found


def _parts(
    terms: list[tuple[int, ...]], matched: list[int], listed: Container[tuple[int, ...]]
) -> dict[tuple[int, ...], list[tuple[int, ...]]]:
    """The words and shorter terms that each term falls into, again by the longest match."""
    waiting = [terms[number] for number in matched]
    known = set(waiting)
    parts: dict[tuple[int, ...], list[tuple[int, ...]]] = {}

    def divided(words: tuple[int, ...], longest: int) -> list[tuple[int, ...]]:
        runs = [(at, words[at : at + size]) for size in range(longest, 1, -1) for at in range(len(words) - size + 1)]
        for candidates in (listed, known):
            for at, run in runs:
                if run in candidates:
                    before, after = words[:at], words[at + len(run) :]
                    return [*divided(before, len(before)), run, *divided(after, len(after))]
        return [(word,) for word in words]

    while waiting:
        term = waiting.pop()
        if term not in parts:
            parts[term] = divided(term, len(term) - 1)
            waiting += [part for part in parts[term] if len(part) > 1]
    return parts


def _leaving_some_apart(matches: Matches, terms: list[tuple[int, ...]], corpus: Corpus) -> Matches:
    """Models of trees cannot take a term apart as they train, so its words need occurrences of their own."""
    tokens = corpus.columns["tokens"]
    covered = inner_places(matches, len(tokens))[:-1]
    covered[matches.starts] = True
    mostly_inside = 2 * np.bincount(tokens, covered) > np.bincount(tokens)
    needed = np.array([mostly_inside[list(term)].any() for term in terms], bool)
    order = np.argsort(matches.terms, kind="stable")
    turn = np.empty(len(order), np.int64)
    turn[order] = np.arange(len(order)) - np.searchsorted(matches.terms[order], matches.terms[order])
    return matches.where(~needed[matches.terms] | (turn % _ONE_APART_IN != _ONE_APART_IN - 1))


def _joined(corpus: Corpus, matches: Matches, term_tokens: np.ndarray) -> Shard:
    """A term takes the place, the tag and the head of its topmost word or, without trees, of its last."""
    columns = {name: column.copy() for name, column in corpus.columns.items()}
    shard = Shard(
        [],
        lengths=np.diff(corpus.offsets),
        passages=np.arange(len(corpus)),
        relation_names=list(corpus.relation_names),
        **columns,
    )
    chosen = matches.stops - 1
    kept = ~inner_places(matches, corpus.word_count)[:-1]
    kept[matches.starts] = False
    if shard.heads is not None:
        chosen = _hang_on_topmost(shard.heads, matches)
    kept[chosen] = True
    shard.tokens[chosen] = term_tokens[matches.terms]
    if shard.pauses is not None:
        shard.pauses[chosen] = shard.pauses[matches.stops - 1]
    return shard.keep_tokens(kept)


def _hang_on_topmost(heads: np.ndarray, matches: Matches) -> np.ndarray:
    """Make each term's other words depend on the one nearest the root, and return the places of those."""
    parents = np.arange(len(heads)) + heads
    depths, reached = (heads != 0).astype(np.int32), parents
    for _ in range(MAX_SENTENCE_LENGTH.bit_length()):
        depths, reached = depths + depths[reached], reached[reached]
    spans = np.minimum(matches.starts[:, None] + np.arange(MOST_TERM_WORDS), matches.stops[:, None] - 1)
    topmost = np.take_along_axis(spans, depths[spans].argmin(axis=1, keepdims=True), axis=1)
    heads[spans] = np.where(spans == topmost, heads[spans], topmost - spans)
    return np.asarray(topmost[:, 0])
