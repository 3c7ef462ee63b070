"""Reading a query: what it looks for, how much each part counts, and what was read otherwise than it was typed."""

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
from lexigraft.retrieval.meanings import Meanings
from lexigraft.retrieval.postings import LABEL, NOBODY, SECTION, TITLE, Holders
from lexigraft.retrieval.segments import Model, Segments
from lexigraft.sequences import is_among
from lexigraft.text.stored_tokenizers import stored_tokenizer
from lexigraft.vectors.vectors import unit_length

# What two words side by side count for, beside 1 for a word that is as rare. The first is tuned on the same queries as
# the fit. The second is for a query that is one term, and the third for a word that completes one, as in `hepatitis A`.
_PAIR = 0.2
_PAIR_IN_A_TERM = 0.4
_COMPLETED_PAIR = 1.0
_MOST_WORDS_IN_A_TERM = 3
_COMMON = 0.3  # A word that weighs less in its language is a common one.
_CHARACTER = 0.4  # What one character counts for, in a script without spaces.
_MOST_KEYNESS = 1.5
_RAREST = 3e-7  # The share of ordinary text that a word is taken to have if its language's list lacks it.
_WORDS_REMEMBERED = 4096
# What a passage gains, beside 1 for the best score, if the query is its title or its heading, or is in its label.
_GAIN_OF_A_NAME = {TITLE: 1.0, SECTION: 0.15}
_GAINS_OF_A_LABEL = (0.15, 1.0)  # For one word, and for several.
# The same, if it has a short query's words side by side, or as they were typed. These and the next are tuned on the
# same queries as the fit.
_GAIN_OF_THE_TERM = 0.5
_GAIN_AS_TYPED = 0.5
_SHARE_OF_ANOTHER_FORM = 0.9  # What another word with the same stem counts for.
_MOST_HOLDERS_TOLD_APART = 2000  # A stem that more passages have says too little to be worth the time.
_SHARE_OF_A_PART = 0.4  # What the words of a glossary's term count for where they stand apart.
_LITERAL = 0.7  # What a phrase or a symbol counts for by being there at all. Its frequency adds up to as much again.
_MOST_READ = 10_000  # Reading more passages than this for one quoted word takes a tenth of a second.
_MOST_COMPLETIONS = 200
_EXCLUSION = re.compile(r"-([^\W\d_]{3,})")
_WILDCARD = re.compile(r"([^\W_]{2,})\*")
_OPERATOR = re.compile(r"(?<=[a-z\"] )(?:AND|OR|NOT)(?= [a-z\"])")


class Match(NamedTuple):
    """Keys that follow each other, the passages that hold them, and what they count for."""

    keys: Term
    holders: Holders
    weight: float


class Sought(NamedTuple):
    """One word of a query. Of its `matches`, the best counts. If it has none, `weight` is what it would have had.

    It `has_rivals` if the documents have this very word, and others with its stem too, apart from its plural.
    """

    word: str
    matches: list[Match]
    weight: float
    in_language: float
    keyness: float
    row: np.ndarray | None
    has_rivals: bool


class Clause(NamedTuple):
    """Some words of a query, whose scores add up, or else one of their `alternatives`, such as a synonym.

    The words count for a `share` of their weight, which is less if they are only the parts of a term.
    """

    words: list[Sought]
    alternatives: list[Match]
    share: float = 1.0

    @property
    def weight(self) -> float:
        own = sum(word.weight for word in self.words if word.matches or not self.alternatives)
        return max([own, *(each.weight for each in self.alternatives)])


@dataclass
class Query:
    """A query as it was understood.

    Attributes:
        text: What an encoder is given, with the spelling corrected.
        pairs: Its neighbouring words, which count more where they are neighbours too.
        literals: Its quoted phrases and symbols, each with where it is found.
        excluded: The passages with a word that must be absent.
        favoured: Passages that match it as a whole, with what they gain beside 1 for the best score.
        corrected: The share of its words that were corrected.
        vector: Of unit length, or zero.
        seen: The share of its weight that the vector stands for.
        literal_share: The share that lies in symbols, capitals and words that complete a term, which only BM25 sees.
        keyness: How much commoner its words are in the documents than in their language, as a power of ten.
        lacks_words: Whether it asks for something that no document has.
        notes: What the user should know of how it was read.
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
    """A key of a query as it is `written`, in its `token`, which is the `number`th. Some follow a `pause`."""

    key: str
    written: str
    token: str
    number: int
    pause: bool


class QueryReader:
    """Reads queries to some segments. Without `glossary`, no term is expanded."""

    def __init__(self, model: Model, segments: Segments, glossary: bool = True) -> None:
        self._vectors, self._segments, self._synonyms = model.vectors, segments, model.synonyms if glossary else {}
        self.keys = KeyReader(stored_tokenizer(model.tokenizer, "The search index"))
        self.frequencies = dict(zip(model.common_words, model.shares.tolist()))
        self._meanings = Meanings(segments, self.keys, self.frequencies)
        self._longest_term = max((term.count(" ") + 1 for term in self._synonyms), default=0)
        self._in_glossary = {key for term in self._synonyms for key in term.split()}
        self._sought = lru_cache(_WORDS_REMEMBERED)(self._look_up)

    def read(self, text: str) -> Query:
        query = Query(unicodedata.normalize("NFC", text.encode(errors="replace").decode()))
        beginnings = self._read_operators(query)
        literals = literals_in(query.text)
        exact = {key for each in (*(each.text for each in literals), *beginnings) for key in self.keys.units(each)}
        units, others = self._units(query, exact)
        words = [self._sought(unit.key, unit.written, unit.written in beginnings) for unit in units]
        rows = []
        for start, stop, synonyms in self._spans(units, others):
            own, spelt = words[start:stop], others.get((start, stop), ())
            is_term = bool(synonyms) and len(own) > 1
            terms = synonyms + [tuple(unit.key for unit in units[start:stop])] * is_term
            alternatives = [self._whole(term) for term in terms] + [self._match((key,), 1) for key in spelt]
            found = [each for each in alternatives if len(each.holders.passages)]
            query.clauses.append(clause := Clause(own, found, _SHARE_OF_A_PART if is_term and found else 1.0))
            rows.append(self._row_of(clause))
        completed = self._add_pairs(query, units, words)
        query.literals = [(each, self._exactly(each)) for each in literals]
        query.favoured = [each for each in self._favoured(query, units, words) if len(each[0])]
        symbols = sum(match.weight for literal, match in query.literals if not literal.quoted)
        whole = sum(clause.weight for clause in query.clauses if self._is_findable(clause)) + completed + symbols
        query.vector = unit_length(self._sum(row for row, _ in rows))
        query.seen = min(1.0, sum(seen for _, seen in rows) / whole) if whole else 0.0
        query.literal_share = (
            (completed + symbols + sum(map(_weight_of_capitals, query.clauses))) / whole if whole else 0.0
        )
        if self.frequencies and words:
            query.keyness = sum(each.in_language * each.keyness for each in words) / sum(
                each.in_language for each in words
            )
        self._note_what_is_lacking(query)
        return query

    def rarity(self, holders: int) -> float:
        """Return the inverse frequency of what so many passages hold, as Lucene has it."""
        return math.log1p((self._segments.passage_count - holders + 0.5) / (holders + 0.5))

    def _read_operators(self, query: Query) -> set[str]:
        """Take each `-word` and the star of each `word*` out of a query. Return the beginnings that the stars follow.

        What the documents have as it is written, such as an option or `char*`, stays a symbol.
        """
        beginnings = set[str]()
        if len(chunks := query.text.split()) > MOST_WORDS_BESIDE_A_PHRASE:
            return beginnings
        for literal in (each for each in literals_in(query.text) if not each.quoted):
            excluded, begun = _EXCLUSION.fullmatch(literal.text), _WILDCARD.fullmatch(literal.text)
            has_others = any(chunk[0] != "-" for chunk in chunks)
            if not (begun or (excluded and has_others)) or self._exactly(literal).weight:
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

    def _favoured(self, query: Query, units: list[_Unit], words: list[Sought]) -> Iterator[tuple[np.ndarray, float]]:
        """Yield the passages that a query names, and those that have a short one as it was typed, with their gains."""
        segments, keys = self._segments, [unit.key for unit in units]
        for mark, gain in _GAIN_OF_A_NAME.items():
            if key := name_key(mark, keys):
                yield segments.holders((key,)).passages, gain
        telling = [(key, word) for key, word in zip(keys, words) if word.in_language >= _COMMON]
        if 0 < len(telling) <= MOST_WORDS_BESIDE_A_PHRASE:
            labelled = (segments.holders((f"{LABEL} {key}",)).passages for key, _ in telling)
            yield _in_all(labelled), _GAINS_OF_A_LABEL[len(telling) > 1]
        synonyms = query.clauses[0].alternatives if len(query.clauses) == 1 else []
        if 1 < len(units) <= _MOST_WORDS_IN_A_TERM and not any(unit.pause for unit in units[1:]):
            term = segments.holders(tuple(word.matches[0].keys[0] if word.matches else "?" for word in words))
            yield reduce(np.union1d, (each.holders.passages for each in synonyms), term.passages), _GAIN_OF_THE_TERM
        if len(telling) <= _MOST_WORDS_IN_A_TERM and any(word.has_rivals for _, word in telling):
            typed = (
                segments.spelt_as(key, _in_either_number(word.word))
                if word.has_rivals
                else segments.holders((key,)).passages
                for key, word in telling
            )
            yield _in_all(typed), _GAIN_AS_TYPED

    def _units(self, query: Query, exact: set[str]) -> tuple[list[_Unit], dict[tuple[int, int], list[str]]]:
        """Cut a query into its keys, and correct them. Also return the other keys of each token, by its span."""
        units: list[_Unit] = []
        others, pause, corrected = {}, False, 0
        is_shouted = query.text.isupper() and len(query.text.split()) > _MOST_WORDS_IN_A_TERM
        for number, word in enumerate(each for chunk in query.text.split() for each in self.keys.remembered(chunk)):
            if word is PAUSE:
                pause = True
                continue
            start = len(units)
            # Its solid form, its capitals, and in a script without spaces the whole word.
            own = [key for key, written in word.others if key in word.stems or not (written or is_shouted)]
            for key, written in word.units:
                meant = [] if key in exact or any(map(self._segments.has, own)) else self._instead(key, written)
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
        telling = sum(weight_in_language(unit.written, self.frequencies) >= _COMMON for unit in units)
        query.corrected = corrected / max(telling, corrected, 1)
        return units, others

    def _instead(self, key: str, written: str) -> list[tuple[str, str]]:
        sought = self._sought(key, written, False)
        is_known = sought.matches or sought.row is not None or key in self._in_glossary or UNSPACED.match(key)
        return [] if is_known else self._meanings.instead_of(written)

    def _look_up(self, key: str, word: str, is_beginning: bool) -> Sought:
        in_language = weight_in_language(word, self.frequencies) * (_CHARACTER if UNSPACED.match(key) else 1)
        shares = {key: 1.0} | self._meanings.other_keys(key, word)
        if is_beginning:
            key, shares = "", dict.fromkeys(self._meanings.keys_beginning(word)[:_MOST_COMPLETIONS], 1.0)
        found = {each: holders for each in shares if len((holders := self._segments.holders((each,))).passages)}
        forms = {each.word for each in self._segments.spellings_of(key)}
        has_rivals = key in found and word in forms and bool(forms - _in_either_number(word)) and in_language >= _COMMON
        if has_rivals and len(found[key].passages) <= _MOST_HOLDERS_TOLD_APART:
            found[key] = found[key].lowered_outside(
                self._segments.spelt_as(key, _in_either_number(word)), _SHARE_OF_ANOTHER_FORM
            )
        # The word as it was typed has its own rarity. The others have that of all together, so that none outranks it.
        together = self.rarity(min(self._segments.passage_count, sum(len(each.passages) for each in found.values())))
        own = self.rarity(len(found[key].passages)) if key in found else together
        best = max((shares[each] for each in found), default=1.0)
        matches = [
            Match((each,), holders, in_language * (own if each == key else together * shares[each] / best))
            for each, holders in found.items()
        ]
        matches.sort(key=lambda match: (-match.weight, -len(match.holders.passages)))
        rows = (self._vectors.row_of(each) for each in [*(match.keys[0] for match in matches[:1]), key])
        return Sought(
            word,
            matches,
            in_language * own,
            in_language,
            self._keyness(matches),
            next((row for row in rows if row is not None), None),
            has_rivals,
        )

    def _keyness(self, matches: list[Match]) -> float:
        if not matches:
            return -_MOST_KEYNESS
        spellings = self._segments.spellings_of(matches[0].keys[0])
        share = sum(self.frequencies.get(each.word, 0) for each in spellings) or _RAREST
        ratio = (sum(each.uses for each in spellings) + 0.5) / (share * self._segments.word_count + 0.5)
        return max(-_MOST_KEYNESS, min(_MOST_KEYNESS, math.log10(ratio)))

    def _spans(
        self, units: list[_Unit], others: dict[tuple[int, int], list[str]]
    ) -> Iterator[tuple[int, int, list[Term]]]:
        """Yield where each clause starts and stops, with its synonyms. Only a whole term of the glossary has any."""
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
        holders = self._segments.holders(keys)
        return Match(keys, holders, share * self.rarity(len(holders.passages)))

    def _whole(self, term: Term) -> Match:
        """Look up a synonym, which counts as its words would, or as its own rarity if that is more."""
        match = self._match(term, 1)
        if len(term) == 1 or not len(match.holders.passages):
            return match
        words = (self._sought(key, self._segments.spellings_of(key)[0].word, False) for key in term)
        return match._replace(weight=max(match.weight, sum(word.weight for word in words)))

    def _row_of(self, clause: Clause) -> tuple[np.ndarray, float]:
        """Return what a clause adds to the query's vector, and how much of its weight that stands for.

        A term points halfway between its own words and their alternatives.
        """
        own = self._sum(word.row for word in clause.words)
        found = (self._sum(map(self._vectors.row_of, each.keys)) for each in clause.alternatives)
        if not (theirs := [row for row in found if row.any()]):
            return own, sum(word.weight for word in clause.words if word.row is not None)
        direction = unit_length(unit_length(np.array(theirs)).mean(axis=0)) + clause.share * unit_length(own)
        return unit_length(direction) * np.linalg.norm([own, *theirs], axis=1).max(), clause.weight

    def _sum(self, rows: Iterable[np.ndarray | None]) -> np.ndarray:
        return sum((row for row in rows if row is not None), np.zeros(self._vectors.rows.shape[1], np.float32))

    def _add_pairs(self, query: Query, units: list[_Unit], words: list[Sought]) -> float:
        """Add the query's neighbouring words. Return the weight of those in which a common word completes a term."""
        completed, is_term = 0.0, len(units) <= _MOST_WORDS_IN_A_TERM
        only_common = all(word.in_language < _COMMON for word in words)
        for place, ((before, first), (after, second)) in enumerate(pairwise(zip(units, words)), 2):
            if after.pause or not (first.matches and second.matches):
                continue
            lighter, heavier = sorted((first.in_language, second.in_language))
            stands_out = after.token.isupper() or len(after.token) == 1 or (is_term and place == len(units))
            completes = (
                second.in_language < _COMMON <= first.in_language and stands_out and (is_term or after.token != "a")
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

    def _exactly(self, literal: Literal) -> Match:
        """Find a literal among the passages that have its keys."""
        segments, chunks = self._segments, literal.text.split()
        units = [key for chunk in chunks for word in self.keys.remembered(chunk) for key, _ in word.units]
        symbols = [symbol for chunk in chunks for symbol in symbols_in(chunk)]
        terms = [*filter(all, pairwise(units)), *((key,) for key in units + symbols if key)]
        holders = sorted(map(segments.holders, terms), key=lambda each: len(each.passages))
        spellings = {each.word for each in segments.spellings_of(units[0])} if len(units) == 1 else None
        # A very common word that hits need not have adds next to nothing, however it is spelt.
        is_slight = bool(spellings) and not (literal.required or symbols) and len(holders[0].passages) > _MOST_READ
        if symbols == [literal.text] or spellings == {literal.text.lower()} or is_slight:  # Its key says it all.
            passages, weights = holders[0]
        else:
            among = holders[0].passages if holders else segments.containing(chunks[0])
            keys = list(filter(None, units))
            if len(keys) > 1:  # A label has no pairs.
                labelled = _in_all(segments.holders((f"{LABEL} {key}",)).passages for key in keys)
                among = np.sort(np.append(among, labelled[~is_among(labelled, among)]))
            passages, weights = segments.matching(literal.pattern, among)
            if literal.quoted and len(keys) > 1:
                passages, first = np.unique(np.append(passages, self._cut_in_two(literal, keys)), return_index=True)
                weights = np.append(weights, np.zeros(len(passages), np.float32))[np.minimum(first, len(weights))]
        if not len(passages):
            return Match((), NOBODY, 0.0)
        return Match((), Holders(passages, _LITERAL * (1 + weights)), self.rarity(len(passages)))

    def _cut_in_two(self, literal: Literal, keys: list[str]) -> np.ndarray:
        """Return the passages at whose end a phrase begins, which goes on in the next."""
        first, *inner, last = (self._segments.holders((key,)).passages for key in keys)
        owners, among = self._segments.owners, _in_all([first, last - 1])
        among = among[owners[among] == owners[among + 1]]
        for each in inner:
            among = among[is_among(among, each) | is_among(among + 1, each)]
        return among[[self._segments.across_the_cut(literal.pattern, each) is not None for each in among.tolist()]]

    @staticmethod
    def _is_findable(clause: Clause) -> bool:
        return bool(clause.alternatives) or any(word.matches or word.row is not None for word in clause.words)

    def _note_what_is_lacking(self, query: Query) -> None:
        lacking = [
            word.word
            for clause in query.clauses
            for word in clause.words
            if not (word.matches or clause.alternatives) and word.in_language >= _COMMON
        ]
        lacking += [literal.text for literal, match in query.literals if not match.weight]
        query.lacks_words = bool(lacking or query.corrected)
        if lacking:
            query.notes.append(f"No document has {' or '.join(map(repr, list(dict.fromkeys(lacking))[:8]))}.")


def _in_either_number(word: str) -> set[str]:
    """Return a word with and without the `s` of a plural, which does not make it another word."""
    return {word, f"{word}s", word.removesuffix("s")}


def _in_all(found: Iterable[np.ndarray]) -> np.ndarray:
    """Return the passages that are in each of these sorted lists."""
    common = None
    for each in found:
        common = each if common is None else common[is_among(common, each)]
        if not len(common):
            break
    return NOBODY.passages if common is None else common


def _weight_of_capitals(clause: Clause) -> float:
    """Return what a common word gains by being written as an acronym, as WHO is."""
    is_acronym = clause.words[0].in_language < _COMMON and any(each.keys[0].isupper() for each in clause.alternatives)
    return clause.weight - sum(word.weight for word in clause.words) if is_acronym else 0.0
