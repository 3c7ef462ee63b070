"""Parsing a query into weighted words, synonyms, phrases and a vector, with notes on any corrections."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lexigraft.retrieval.glossary import Term
from lexigraft.retrieval.keys import PAUSE, UNSPACED, KeyReader, name_key, symbols_in, weight_in_language
from lexigraft.retrieval.literals import MOST_WORDS_BESIDE_A_PHRASE, Literal, literals_in
from lexigraft.retrieval.meanings import WordMatcher
from lexigraft.retrieval.postings import LABEL, NO_PASSAGES, SECTION, TITLE, PostingList
from lexigraft.retrieval.segments import Model, Segments
from lexigraft.sequences import is_among
from lexigraft.text.stored_tokenizers import stored_tokenizer
from lexigraft.vectors.vectors import unit_length

# The weight of two adjacent words, relative to 1 for an equally rare word. The first is tuned on the queries named in
# cloze.py. The second is for a query that is one term, and the third for a word that completes one: `hepatitis A`.
_PAIR = 0.2
_PAIR_IN_A_TERM = 0.4
_COMPLETED_PAIR = 1.0
_MOST_WORDS_IN_A_TERM = 3
_COMMON = 0.3  # A word that weighs less in its language is a common one.
_CHARACTER = 0.4  # The weight of one character, in a script without spaces.
_MOST_KEYNESS = 1.5
_RAREST = 3e-7  # The share of ordinary text that a word is taken to have if its language's list lacks it.
_WORD_CACHE_SIZE = 4096
# A passage's boost, as a share of the best score, if the query is its title or its heading, or is in its label.
_GAIN_OF_A_NAME = {TITLE: 1.0, SECTION: 0.15}
_GAINS_OF_A_LABEL = (0.15, 1.0)  # For one word, and for several.
# A passage's boost if it has a short query's words as a phrase, or in the forms that were typed. These two and the next
# constant are tuned on the queries named in cloze.py.
_GAIN_OF_THE_TERM = 0.5
_GAIN_AS_TYPED = 0.5
_SHARE_OF_ANOTHER_FORM = 0.9  # The relative weight of another word with the same stem.
_MAX_PASSAGES_FOR_FORMS = 2000  # For a stem in more passages, telling its forms apart is not worth the time.
_SHARE_OF_A_PART = 0.4  # The relative weight of a glossary term's words where they are not adjacent.
_LITERAL = 0.7  # The base weight of a phrase or a symbol in a passage. Its frequency there can double that.
_MAX_PASSAGES_SCANNED = 10_000  # Reading more passages than this for one quoted word takes a tenth of a second.
_MOST_COMPLETIONS = 200
_EXCLUSION = re.compile(r"-([^\W\d_]{3,})")
_WILDCARD = re.compile(r"([^\W_]{2,})\*")
_OPERATOR = re.compile(r"(?<=[a-z\"] )(?:AND|OR|NOT)(?= [a-z\"])")


class Match(NamedTuple):
    """A key or a sequence of adjacent keys, with its posting list and its weight in the query."""

    keys: Term
    holders: PostingList
    weight: float


class QueryWord(NamedTuple):
    """One word of a query, with the indexed keys that match it. Only its best match counts in a passage.

    If it has no `matches`, `weight` is what it would have had. `language_weight` is how informative it is in its
    language, and `row` is its vector. `has_other_forms` is true if the documents contain this exact word and also other
    words with the same stem, apart from its plural.
    """

    word: str
    matches: list[Match]
    weight: float
    language_weight: float
    keyness: float
    row: np.ndarray | None
    has_other_forms: bool


class Clause(NamedTuple):
    """A run of query words. It scores as the sum of its words or as its best alternative, such as a synonym.

    The words' scores are multiplied by `share`, which is below 1 if they are only the parts of a glossary term.
    """

    words: list[QueryWord]
    alternatives: list[Match]
    share: float = 1.0

    @property
    def weight(self) -> float:
        """Return the larger of the words' summed weight and the weight of the heaviest alternative."""
        own = sum(word.weight for word in self.words if word.matches or not self.alternatives)
        return max([own, *(each.weight for each in self.alternatives)])


@dataclass
class Query:
    """A parsed query, with all that ranking and highlighting need.

    Attributes:
        text: The query with its spelling corrected, which is what an encoder is given.
        clauses: The query's words and terms, each with its alternatives.
        pairs: Adjacent query words, which score extra in passages where they are adjacent too.
        literals: The quoted phrases and symbols, each with the passages that contain it.
        excluded: For each `-word`, the passages that contain it.
        favoured: Passages that match the query as a whole, with their boost as a share of the best score.
        corrected: The share of the query's words that were corrected.
        vector: The query's unit vector, or zeros.
        seen: The share of the query's weight that the vector covers.
        literal_share: The share of the weight in symbols, acronyms and words that complete a term. Only BM25 sees it.
        keyness: How much commoner the query's words are in the documents than in their language, as a power of ten.
        lacks_words: Whether the query asks for something that no document has.
        notes: Messages for the user on how the query was interpreted.
    """

    text: str
    clauses: list[Clause] = field(default_factory=list)
    pairs: list[Match] = field(default_factory=list)
    literals: list[tuple[Literal, Match]] = field(default_factory=list)
    excluded: list[np.ndarray] = field(default_factory=list)
    favoured: list[tuple[np.ndarray, float]] = field(default_factory=list)
    corrected: float = 0.0
    vector: np.ndarray = field(default_factory=lambda: np.zeros(0))
    seen: float = 0.0
    literal_share: float = 0.0
    keyness: float | None = None
    lacks_words: bool = False
    notes: list[str] = field(default_factory=list)


class _Unit(NamedTuple):
    """One key of a query, with its spelling (`written`), its `token`, and that token's `number` in the query.

    `pause` is true if punctuation that ends a phrase comes before it.
    """

    key: str
    written: str
    token: str
    number: int
    pause: bool


class QueryReader:
    """A query parser for one index. With `glossary=False`, terms are not expanded with synonyms."""

    def __init__(self, model: Model, segments: Segments, glossary: bool = True) -> None:
        """Set up the tokeniser, word frequencies and synonyms from `model`, and a word matcher for `segments`."""
        self._vectors, self._segments, self._synonyms = model.vectors, segments, model.synonyms if glossary else {}
        self.keys = KeyReader(stored_tokenizer(model.tokenizer, "The search index"))
        self.frequencies = dict(zip(model.common_words, model.shares.tolist()))
        self._matcher = WordMatcher(segments, self.keys, self.frequencies)
        self._longest_term = max((term.count(" ") + 1 for term in self._synonyms), default=0)
        self._in_glossary = {key for term in self._synonyms for key in term.split()}
        self._cached_word = lru_cache(_WORD_CACHE_SIZE)(self._look_up)

    def read(self, text: str) -> Query:
        """Parse a query: apply its operators, correct it, add synonyms, and compute its weights and vector."""
        query = Query(unicodedata.normalize("NFC", text.encode(errors="replace").decode()))
        beginnings = self._read_operators(query)
        literals = literals_in(query.text)
        exact = {key for each in (*(each.text for each in literals), *beginnings) for key in self.keys.units(each)}
        units, others = self._units(query, exact)
        words = [self._cached_word(unit.key, unit.written, unit.written in beginnings) for unit in units]
        rows = []
        for start, stop, synonyms in self._spans(units, others):
            own, spelt = words[start:stop], others.get((start, stop), ())
            is_term = bool(synonyms) and len(own) > 1
            terms = synonyms + [tuple(unit.key for unit in units[start:stop])] * is_term
            alternatives = [self._match_term(term) for term in terms] + [self._match((key,), 1) for key in spelt]
            found = [each for each in alternatives if len(each.holders.passages)]
            query.clauses.append(clause := Clause(own, found, _SHARE_OF_A_PART if is_term and found else 1.0))
            rows.append(self._clause_vector(clause))
        completed = self._add_pairs(query, units, words)
        query.literals = [(each, self._match_literal(each)) for each in literals]
        query.favoured = [each for each in self._boosted_passages(query, units, words) if len(each[0])]
        symbols = sum(match.weight for literal, match in query.literals if not literal.quoted)
        whole = sum(clause.weight for clause in query.clauses if self._is_findable(clause)) + completed + symbols
        query.vector = unit_length(self._sum(row for row, _ in rows))
        query.seen = min(1.0, sum(seen for _, seen in rows) / whole) if whole else 0.0
        query.literal_share = (completed + symbols + sum(map(_acronym_weight, query.clauses))) / whole if whole else 0.0
        if self.frequencies and words:
            query.keyness = sum(each.language_weight * each.keyness for each in words) / sum(
                each.language_weight for each in words
            )
        self._note_missing_words(query)
        return query

    def rarity(self, holders: int) -> float:
        """Return Lucene's IDF for a key that occurs in `holders` passages."""
        return math.log1p((self._segments.passage_count - holders + 0.5) / (holders + 0.5))

    def _read_operators(self, query: Query) -> set[str]:
        """Apply the operators `-word` and `word*` to the query in place, and return the wildcards' prefixes.

        Exclusions and stars are removed from its text, and notes are added. A string that the documents contain as
        typed, such as an option or `char*`, stays a symbol.
        """
        beginnings = set[str]()
        if len(chunks := query.text.split()) > MOST_WORDS_BESIDE_A_PHRASE:
            return beginnings
        for literal in (each for each in literals_in(query.text) if not each.quoted):
            excluded, begun = _EXCLUSION.fullmatch(literal.text), _WILDCARD.fullmatch(literal.text)
            has_others = any(chunk[0] != "-" for chunk in chunks)
            if not (begun or (excluded and has_others)) or self._match_literal(literal).weight:
                continue
            if begun:
                beginnings.add(self.keys.tokenizer.lower(begun[1]))
                query.notes.append(f"{literal.text!r} was read as any word that begins with {begun[1]!r}.")
            elif excluded and (keys := self.keys.units(excluded[1])):
                query.excluded.append(self._segments.holders(keys).passages)
                query.notes.append(f"{literal.text!r} was read as: leave out the passages with {excluded[1]!r}.")
            query.text = literal.pattern.sub(begun[1] if begun else "", query.text)
        if found := _OPERATOR.search(query.text):
            query.notes.append(
                f"{found[0]} was read as a word. To require a word, put it in quotes. To leave one out, write -word."
            )
        return beginnings

    def _boosted_passages(
        self, query: Query, units: list[_Unit], words: list[QueryWord]
    ) -> Iterator[tuple[np.ndarray, float]]:
        """Yield (passages, boost) for each way in which passages can match the query as a whole.

        The query may be their title or heading, or be in their label. A short query may also occur in them as a phrase,
        or in the exact word forms that were typed.
        """
        segments, keys = self._segments, [unit.key for unit in units]
        for mark, gain in _GAIN_OF_A_NAME.items():
            if key := name_key(mark, keys):
                yield segments.holders((key,)).passages, gain
        informative = [(key, word) for key, word in zip(keys, words) if word.language_weight >= _COMMON]
        if 0 < len(informative) <= MOST_WORDS_BESIDE_A_PHRASE:
            labelled = (segments.holders((f"{LABEL} {key}",)).passages for key, _ in informative)
            yield _intersect_all(labelled), _GAINS_OF_A_LABEL[len(informative) > 1]
        synonyms = query.clauses[0].alternatives if len(query.clauses) == 1 else []
        if 1 < len(units) <= _MOST_WORDS_IN_A_TERM and not any(unit.pause for unit in units[1:]):
            term = segments.holders(tuple(word.matches[0].keys[0] if word.matches else "?" for word in words))
            yield reduce(np.union1d, (each.holders.passages for each in synonyms), term.passages), _GAIN_OF_THE_TERM
        if len(informative) <= _MOST_WORDS_IN_A_TERM and any(word.has_other_forms for _, word in informative):
            typed = (
                segments.passages_with_spelling(key, _singular_and_plural(word.word))
                if word.has_other_forms
                else segments.holders((key,)).passages
                for key, word in informative
            )
            yield _intersect_all(typed), _GAIN_AS_TYPED

    def _units(self, query: Query, exact: set[str]) -> tuple[list[_Unit], dict[tuple[int, int], list[str]]]:
        """Split a query into keys, correcting the spelling of those that are not in `exact`.

        Return the units, and each token's alternative keys by its (start, stop) range of units. Corrections are
        recorded in the query's text and notes.
        """
        units: list[_Unit] = []
        others, pause, corrected = {}, False, 0
        is_shouted = query.text.isupper() and len(query.text.split()) > _MOST_WORDS_IN_A_TERM
        for number, word in enumerate(each for chunk in query.text.split() for each in self.keys.cached_words(chunk)):
            if word is PAUSE:
                pause = True
                continue
            start = len(units)
            # Alternative keys: the unhyphenated form, the acronym, and in a script without spaces the whole word.
            own = [key for key, written in word.others if key in word.stems or not (written or is_shouted)]
            for key, written in word.units:
                meant = [] if key in exact or any(map(self._segments.has, own)) else self._correction(key, written)
                if meant:
                    corrected += 1
                    instead = " ".join(spelling for _, spelling in meant)
                    query.notes.append(f"The documents lack {written!r}, so it was read as {instead!r}.")
                    query.text = query.text.replace(word.token, word.token.lower().replace(written, instead))
                for each in meant or [(key, written)]:
                    units.append(_Unit(*each, word.token, number, pause))
                    pause = False
            if own and len(units) > start:
                others[start, len(units)] = own
        informative = sum(weight_in_language(unit.written, self.frequencies) >= _COMMON for unit in units)
        query.corrected = corrected / max(informative, corrected, 1)
        return units, others

    def _correction(self, key: str, written: str) -> list[tuple[str, str]]:
        """Return a spelling correction as (key, spelling) pairs, or an empty list if the word is known or has none."""
        found_word = self._cached_word(key, written, False)
        is_known = found_word.matches or found_word.row is not None or key in self._in_glossary or UNSPACED.match(key)
        return [] if is_known else self._matcher.correct_word(written)

    def _look_up(self, key: str, word: str, is_beginning: bool) -> QueryWord:
        """Look up one query word in the index, and return its weighted matches, its keyness and its vector.

        Accent variants and compounds match too. With `is_beginning`, the word is a prefix that matches its completions.
        """
        language_weight = weight_in_language(word, self.frequencies) * (_CHARACTER if UNSPACED.match(key) else 1)
        shares = {key: 1.0} | self._matcher.other_keys(key, word)
        if is_beginning:
            key, shares = "", dict.fromkeys(self._matcher.keys_with_prefix(word)[:_MOST_COMPLETIONS], 1.0)
        found = {each: holders for each in shares if len((holders := self._segments.holders((each,))).passages)}
        forms = {each.word for each in self._segments.spellings_of(key)}
        has_other_forms = (
            key in found and word in forms and bool(forms - _singular_and_plural(word)) and language_weight >= _COMMON
        )
        if has_other_forms and len(found[key].passages) <= _MAX_PASSAGES_FOR_FORMS:
            found[key] = found[key].downweight_except(
                self._segments.passages_with_spelling(key, _singular_and_plural(word)), _SHARE_OF_ANOTHER_FORM
            )
        # The typed word has its own IDF. Its variants share the IDF of all matches together, so none outranks it.
        together = self.rarity(min(self._segments.passage_count, sum(len(each.passages) for each in found.values())))
        own = self.rarity(len(found[key].passages)) if key in found else together
        best = max((shares[each] for each in found), default=1.0)
        matches = [
            Match((each,), holders, language_weight * (own if each == key else together * shares[each] / best))
            for each, holders in found.items()
        ]
        matches.sort(key=lambda match: (-match.weight, -len(match.holders.passages)))
        rows = (self._vectors.row_of(each) for each in [*(match.keys[0] for match in matches[:1]), key])
        return QueryWord(
            word,
            matches,
            language_weight * own,
            language_weight,
            self._keyness(matches),
            next((row for row in rows if row is not None), None),
            has_other_forms,
        )

    def _keyness(self, matches: list[Match]) -> float:
        """Return the clipped log10 ratio of the best match's frequency in the documents to that in ordinary text."""
        if not matches:
            return -_MOST_KEYNESS
        spellings = self._segments.spellings_of(matches[0].keys[0])
        share = sum(self.frequencies.get(each.word, 0) for each in spellings) or _RAREST
        ratio = (sum(each.uses for each in spellings) + 0.5) / (share * self._segments.word_count + 0.5)
        return max(-_MOST_KEYNESS, min(_MOST_KEYNESS, math.log10(ratio)))

    def _spans(
        self, units: list[_Unit], others: dict[tuple[int, int], list[str]]
    ) -> Iterator[tuple[int, int, list[Term]]]:
        """Group the units into clauses, and yield (start, stop, synonyms) for each.

        A clause is the longest glossary term that starts there, or else one token or unit, which has no synonyms.
        """
        start, stops = 0, dict(list(others))
        while start < len(units):
            stop, synonyms = stops.get(start, start + 1), None
            for end in range(min(len(units), start + max(self._longest_term, stop - start)), start, -1):
                if self._synonyms and not any(unit.pause for unit in units[start + 1 : end]):
                    spellings = [" ".join(unit.key for unit in units[start:end]), *others.get((start, end), ())]
                    if synonyms := next(filter(None, map(self._synonyms.get, spellings)), None):
                        stop = end
                        break
            yield start, stop, [tuple(term.split()) for term in synonyms or ()]
            start = stop

    def _match(self, keys: Term, share: float) -> Match:
        """Look up a sequence of adjacent keys, and weight it by `share` times its IDF."""
        holders = self._segments.holders(keys)
        return Match(keys, holders, share * self.rarity(len(holders.passages)))

    def _match_term(self, term: Term) -> Match:
        """Look up a glossary term as a phrase, weighted by its IDF or, if more, by its words' summed weights."""
        match = self._match(term, 1)
        if len(term) == 1 or not len(match.holders.passages):
            return match
        words = (self._cached_word(key, self._segments.spellings_of(key)[0].word, False) for key in term)
        return match._replace(weight=max(match.weight, sum(word.weight for word in words)))

    def _clause_vector(self, clause: Clause) -> tuple[np.ndarray, float]:
        """Return a clause's contribution to the query vector, and how much of the clause's weight the vector covers.

        With alternatives, the vector points between the clause's own words and the mean of the alternatives.
        """
        own = self._sum(word.row for word in clause.words)
        found = (self._sum(map(self._vectors.row_of, each.keys)) for each in clause.alternatives)
        if not (theirs := [row for row in found if row.any()]):
            return own, sum(word.weight for word in clause.words if word.row is not None)
        direction = unit_length(unit_length(np.array(theirs)).mean(axis=0)) + clause.share * unit_length(own)
        return unit_length(direction) * np.linalg.norm([own, *theirs], axis=1).max(), clause.weight

    def _sum(self, rows: Iterable[np.ndarray | None]) -> np.ndarray:
        """Sum the vectors that are not None. Return a zero vector if there are none."""
        return sum((row for row in rows if row is not None), np.zeros(self._vectors.rows.shape[1], np.float32))

    def _add_pairs(self, query: Query, units: list[_Unit], words: list[QueryWord]) -> float:
        """Append a weighted match to `query.pairs` for each useful pair of adjacent words that the documents contain.

        Return the total weight of the pairs in which a common word completes a term, as in `hepatitis A`.
        """
        completed, is_term = 0.0, len(units) <= _MOST_WORDS_IN_A_TERM
        only_common = all(word.language_weight < _COMMON for word in words)
        for place, ((before, first), (after, second)) in enumerate(pairwise(zip(units, words)), 2):
            if after.pause or not (first.matches and second.matches):
                continue
            lighter, heavier = sorted((first.language_weight, second.language_weight))
            stands_out = after.token.isupper() or len(after.token) == 1 or (is_term and place == len(units))
            completes = (
                second.language_weight < _COMMON <= first.language_weight
                and stands_out
                and (is_term or after.token != "a")
            )
            if UNSPACED.match(before.key) and UNSPACED.match(after.key):
                share = heavier / _CHARACTER
            elif completes or only_common:
                share = _COMPLETED_PAIR * heavier
            elif is_term or before.number == after.number:
                share = _PAIR_IN_A_TERM * heavier
            elif lighter >= _COMMON:
                share = _PAIR * lighter
            else:
                continue
            match = self._match((first.matches[0].keys[0], second.matches[0].keys[0]), share)
            if len(match.holders.passages):
                query.pairs.append(match)
                completed += match.weight * (lighter < _COMMON and (completes or is_term))
        return completed

    def _match_literal(self, literal: Literal) -> Match:
        """Find the passages that contain a quoted phrase or a symbol exactly. The weight is 0 if there are none.

        The index narrows down the candidates, whose text is then checked with the literal's pattern where needed.
        """
        segments, chunks = self._segments, literal.text.split()
        units = [key for chunk in chunks for word in self.keys.cached_words(chunk) for key, _ in word.units]
        symbols = [symbol for chunk in chunks for symbol in symbols_in(chunk)]
        terms = [*filter(all, pairwise(units)), *((key,) for key in units + symbols if key)]
        holders = sorted(map(segments.holders, terms), key=lambda each: len(each.passages))
        spellings = {each.word for each in segments.spellings_of(units[0])} if len(units) == 1 else None
        # A very common word that is not required adds almost nothing, so its exact spelling is not checked.
        is_slight = (
            bool(spellings) and not (literal.required or symbols) and len(holders[0].passages) > _MAX_PASSAGES_SCANNED
        )
        if symbols == [literal.text] or spellings == {literal.text.lower()} or is_slight:  # The postings suffice.
            passages, weights = holders[0]
        else:
            among = holders[0].passages if holders else segments.containing(chunks[0])
            keys = list(filter(None, units))
            if len(keys) > 1:  # A label has no pairs.
                labelled = _intersect_all(segments.holders((f"{LABEL} {key}",)).passages for key in keys)
                among = np.sort(np.append(among, labelled[~is_among(labelled, among)]))
            passages, weights = segments.matching(literal.pattern, among)
            if literal.quoted and len(keys) > 1:
                passages, first = np.unique(
                    np.append(passages, self._phrase_across_passages(literal, keys)), return_index=True
                )
                weights = np.append(weights, np.zeros(len(passages), np.float32))[np.minimum(first, len(weights))]
        if not len(passages):
            return Match((), NO_PASSAGES, 0.0)
        return Match((), PostingList(passages, _LITERAL * (1 + weights)), self.rarity(len(passages)))

    def _phrase_across_passages(self, literal: Literal, keys: list[str]) -> np.ndarray:
        """Return the passages in which a phrase begins that ends in the next passage of the same document."""
        first, *inner, last = (self._segments.holders((key,)).passages for key in keys)
        owners, among = self._segments.owners, _intersect_all([first, last - 1])
        among = among[owners[among] == owners[among + 1]]
        for each in inner:
            among = among[is_among(among, each) | is_among(among + 1, each)]
        return among[
            [self._segments.match_across_passages(literal.pattern, each) is not None for each in among.tolist()]
        ]

    @staticmethod
    def _is_findable(clause: Clause) -> bool:
        """Return whether a clause can affect the ranking: it has an alternative, or a word with a match or a vector."""
        return bool(clause.alternatives) or any(word.matches or word.row is not None for word in clause.words)

    def _note_missing_words(self, query: Query) -> None:
        """Add a note that lists the query's words and literals that no document has, and set `query.lacks_words`."""
        lacking = [
            word.word
            for clause in query.clauses
            for word in clause.words
            if not (word.matches or clause.alternatives) and word.language_weight >= _COMMON
        ]
        lacking += [literal.text for literal, match in query.literals if not match.weight]
        query.lacks_words = bool(lacking or query.corrected)
        if lacking:
            query.notes.append(f"No document has {' or '.join(map(repr, list(dict.fromkeys(lacking))[:8]))}.")


def _singular_and_plural(word: str) -> set[str]:
    """Return a word with and without a final `s`, so that its singular and plural count as one spelling."""
    return {word, f"{word}s", word.removesuffix("s")}


def _intersect_all(found: Iterable[np.ndarray]) -> np.ndarray:
    """Intersect sorted arrays of passage numbers. The result is empty if no arrays are given."""
    common = None
    for each in found:
        common = each if common is None else common[is_among(common, each)]
        if not len(common):
            break
    return NO_PASSAGES.passages if common is None else common


def _acronym_weight(clause: Clause) -> float:
    """Return the extra weight that a clause has because a common word is written as an acronym, such as WHO."""
    is_acronym = clause.words[0].language_weight < _COMMON and any(
        each.keys[0].isupper() for each in clause.alternatives
    )
    return clause.weight - sum(word.weight for word in clause.words) if is_acronym else 0.0
