"""Writing a copy of a corpus in which each term of several words is one token."""

import shutil
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexigraft.console import with_progress
from lexigraft.corpus.column_files import ColumnFiles
from lexigraft.corpus.corpus import DOCUMENTS, REPEATS, Corpus, Term, split_term
from lexigraft.corpus.counting import token_counts
from lexigraft.corpus.passages import MAX_SENTENCE_LENGTH
from lexigraft.corpus.pieces import Piece
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.corpus.shard import Shard
from lexigraft.corpus.store_writer import write_store
from lexigraft.corpus.term_places import TermPlaces
from lexigraft.io.fingerprint import digest
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.text.function_words import stop_words
from lexigraft.text.segmenters import SEGMENTED
from lexigraft.text.term_matching import Matches, inside_match_mask
from lexigraft.text.tokenizer import term_key
from lexigraft.text.vocabulary import MOST_TERM_WORDS

# In a parsed corpus, one in this many occurrences is left unjoined if the term's words are rare outside it.
_ONE_APART_IN = 3


class ListedTerm(NamedTuple):
    """The words of a lexicon's term. It matches across punctuation only if it has some itself, as `HIV/AIDS` does."""

    words: tuple[str, ...]
    has_punctuation: bool = False


class StoredTerms(Lexicon):
    """A lexicon of the terms that a stored corpus or run had joined.

    If `found` is set, those phrases are joined and no new ones are detected. So a run gets exactly the same corpus
    back, even with a release that would detect other phrases.
    """

    found: list[list[str]] | None = None

    @property
    def terms_fingerprint(self) -> str:
        """Return a hash of the lexicon's terms, and of the `found` phrases if they are set."""
        return super().terms_fingerprint if self.found is None else digest(super().terms_fingerprint, self.found)


def lexicon_of_terms(terms: Sequence[Term], sources: Container[str], keep_found: bool = True) -> Lexicon:
    """Build a lexicon of the corpus `terms` whose source (`lexicon` or `text`) is in `sources`.

    With `keep_found`, if `text` is not in `sources`, the terms that came from the text are stored as the lexicon's
    `found` phrases, which replace phrase detection.
    """
    lexicon, parts = StoredTerms(), {term.key: term.parts for term in terms}
    for term in terms:
        if term.source in sources:
            lexicon.number(" ".join(split_term(term.key, parts)))
    if keep_found and "text" not in sources:
        lexicon.found = [split_term(term.key, parts) for term in terms if term.source == "text"]
    return lexicon


def listed_terms(lexicons: Iterable[Lexicon], corpus: Corpus) -> list[ListedTerm]:
    """Return the distinct multi-word terms of all the lexicons whose words the corpus has, sorted."""
    return sorted({term for lexicon in lexicons for term in listed_terms_by_number(lexicon, corpus).values()})


def listed_terms_by_number(lexicon: Lexicon, corpus: Corpus) -> dict[int, ListedTerm]:
    """Return the lexicon's terms of two to five words whose words the corpus has, keyed by term number.

    A general lexicon's terms are skipped if they begin with a stop word.
    """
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
        # A general thesaurus also lists everyday expressions, such as "in order".
        if 1 < len(words) <= MOST_TERM_WORDS and known.issuperset(words) and not (lexicon.general and words[0] in stop):
            listed[number] = ListedTerm(words, len(tokens) > len(words))
    return listed


def join_terms(corpus: Corpus, lexicons: Sequence[Lexicon], settings: CorpusSettings, folder: Path) -> None:
    """Write a copy of the corpus to `folder`, with each multi-word term joined into one token.

    The terms are those of the `lexicons` and, if the settings ask for phrases, those detected in the text. A word's
    count includes its occurrences inside terms.
    """
    folder.mkdir(parents=True, exist_ok=True)
    ids = dict(zip(corpus.types, range(len(corpus.types))))
    from_lexicons = {
        tuple(ids[word] for word in term.words): term.has_punctuation for term in listed_terms(lexicons, corpus)
    }
    trained = listed_terms([each for each in lexicons if each.has_vectors], corpus)
    stored = [each.found for each in lexicons if isinstance(each, StoredTerms) and each.found is not None]
    found = [tuple(ids[word] for word in term) for term in chain(*stored) if all(word in ids for word in term)]
    trained_ids = {tuple(ids[word] for word in each.words) for each in trained}
    places = TermPlaces(corpus, from_lexicons, trained_ids, settings, folder, found if stored else None)
    terms = places.terms
    parts = _decompose_terms(terms, np.flatnonzero(places.uses).tolist(), from_lexicons)

    def token_of(words: tuple[int, ...]) -> int:
        """Return the id of the token that joins these word ids, assigning a new id if there is none yet."""
        return ids.setdefault(term_key([corpus.types[word] for word in words]), len(ids))

    part_tokens = {token_of(term): list(map(token_of, own)) for term, own in parts.items()}
    term_tokens = np.array([token_of(term) if term in parts else -1 for term in terms], np.int32)
    words = list(ids)
    counts, as_terms = token_counts(corpus.columns["tokens"], len(words)), np.zeros(len(words), np.int64)
    np.add.at(as_terms, term_tokens, places.uses)
    for term in sorted(parts, key=len, reverse=True):
        for part in parts[term]:
            if len(part) > 1:
                as_terms[token_of(part)] += as_terms[token_of(term)]
    joined = _leave_some_unjoined(places, counts) if "heads" in corpus.columns else iter(places)
    shards = (_join_matches(piece, matches, term_tokens, corpus.relation_names) for piece, matches in joined)
    relations: list[str] = []
    with ColumnFiles(folder) as files:
        for shard in with_progress("Joining the terms", shards, len(places)):
            files.add(shard)
            relations = max(relations, shard.relation_names or [], key=len)  # Joining can add only `dep`.
    offsets, columns = files.memory_map()

    counts += as_terms
    sources = {token_of(term): "lexicon" if term in from_lexicons else "text" for term in parts}
    table = [
        Term(words[t], int(counts[t]), sources[t], [words[part] for part in own]) for t, own in part_tokens.items()
    ]
    table.sort(key=lambda term: (-term.occurrences, term.key))
    read = [each.terms_fingerprint for each in lexicons]
    for name in (DOCUMENTS, REPEATS):  # Every sentence keeps its number.
        if (corpus.path / name).is_file():
            shutil.copyfile(corpus.path / name, folder / name)
    write_store(folder, offsets, columns, words, counts, relations, settings, corpus.facts, table, read)


def _decompose_terms(
    terms: list[tuple[int, ...]], matched: list[int], listed: Container[tuple[int, ...]]
) -> dict[tuple[int, ...], list[tuple[int, ...]]]:
    """Map each matched term, and each shorter term within it, to the words and shorter terms that it is made of.

    `matched` has indices into `terms`. Terms that a lexicon has `listed` are preferred as parts, and then the longest.
    """
    waiting = [terms[number] for number in matched]
    known = set(waiting)
    parts: dict[tuple[int, ...], list[tuple[int, ...]]] = {}

    def decompose(words: tuple[int, ...], longest: int) -> list[tuple[int, ...]]:
        """Split `words` into known terms of at most `longest` words, and single words. Listed terms are preferred."""
        runs = [(at, words[at : at + size]) for size in range(longest, 1, -1) for at in range(len(words) - size + 1)]
        for candidates in (listed, known):
            for at, run in runs:
                if run in candidates:
                    before, after = words[:at], words[at + len(run) :]
                    return [*decompose(before, len(before)), run, *decompose(after, len(after))]
        return [(word,) for word in words]

    while waiting:
        term = waiting.pop()
        if term not in parts:
            parts[term] = decompose(term, len(term) - 1)
            waiting += [part for part in parts[term] if len(part) > 1]
    return parts


def _leave_some_unjoined(places: TermPlaces, counts: np.ndarray) -> Iterator[tuple[Piece, Matches]]:
    """Yield each piece with its matches, less every third match of a term that has a word that is rare outside terms.

    Models of parse trees cannot split a term as they train, so its words need occurrences of their own. `counts` has
    each word's total count.
    """
    inside = np.zeros(len(counts), np.int64)
    for term, uses in zip(places.terms, places.uses.tolist()):
        np.add.at(inside, list(term), uses)
    needed = np.array([(2 * inside[list(term)] > counts[list(term)]).any() for term in places.terms], bool)
    seen = np.zeros(len(places.terms), np.int64)
    for piece, matches in places:
        order = np.argsort(matches.terms, kind="stable")
        turn = seen[matches.terms]
        turn[order] += np.arange(len(order)) - np.searchsorted(matches.terms[order], matches.terms[order])
        seen += np.bincount(matches.terms, minlength=len(seen))
        yield piece, matches.where(~needed[matches.terms] | (turn % _ONE_APART_IN != _ONE_APART_IN - 1))


def _join_matches(piece: Piece, matches: Matches, term_tokens: np.ndarray, relations: list[str]) -> Shard:
    """Return a piece as a shard in which each match is replaced by its term's token.

    In a parsed corpus, the term takes the position, tag and head of its word nearest the root. Otherwise it takes those
    of its last word.
    """
    columns = {name: column.copy() for name, column in piece.columns.items()}
    shard = Shard(
        [], lengths=piece.lengths, passages=np.arange(len(piece.lengths)), relation_names=list(relations), **columns
    )
    chosen = matches.stops - 1
    kept = ~inside_match_mask(matches, len(piece.tokens))[:-1]
    kept[matches.starts] = False
    if shard.heads is not None:
        chosen = _attach_to_top_word(shard.heads, matches)
    kept[chosen] = True
    shard.tokens[chosen] = term_tokens[matches.terms]
    if shard.pauses is not None:
        shard.pauses[chosen] = shard.pauses[matches.stops - 1]
    return shard.keep_tokens(kept)


def _attach_to_top_word(heads: np.ndarray, matches: Matches) -> np.ndarray:
    """Attach each match's other words to its word nearest the root, and return the positions of those top words.

    `heads` holds the distance from each token to its head, and is changed in place.
    """
    parents = np.arange(len(heads)) + heads
    depths, reached = (heads != 0).astype(np.int32), parents
    for _ in range(MAX_SENTENCE_LENGTH.bit_length()):
        depths, reached = depths + depths[reached], reached[reached]
    spans = np.minimum(matches.starts[:, None] + np.arange(MOST_TERM_WORDS), matches.stops[:, None] - 1)
    topmost = np.take_along_axis(spans, depths[spans].argmin(axis=1, keepdims=True), axis=1)
    heads[spans] = np.where(spans == topmost, heads[spans], topmost - spans)
    return np.asarray(topmost[:, 0])
