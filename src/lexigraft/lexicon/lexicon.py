"""The one lexicon type."""

import copy
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from lexigraft.errors import require_choice, require_range
from lexigraft.io.fingerprint import digest
from lexigraft.lexicon.reading import Reading
from lexigraft.text.inflection import lemma_candidates
from lexigraft.text.tokenizer import lexicon_key

PartOfSpeech = Literal["noun", "verb", "adjective", "adverb", "any"]
Relation = Literal["synonyms", "antonyms", "broader", "related", "similar", "opposed"]
PARTS_OF_SPEECH: tuple[PartOfSpeech, ...] = get_args(PartOfSpeech)
RELATIONS: tuple[Relation, ...] = get_args(Relation)

# In a larger set, each term is linked with only this many of the first, so that links grow linearly.
MOST_LINKED_IN_A_SET = 64


class LinkTable(NamedTuple):
    """A column for each fact of a link. Terms, relations and parts of speech are positions in their lists."""

    firsts: Any
    seconds: Any
    relations: Any
    classes: Any
    weights: Any

    def where(self, kept: np.ndarray) -> "LinkTable":
        return LinkTable(*(column[kept] for column in self))


class Definition(NamedTuple):
    term: int
    text: str
    weight: float


class Lexicon:
    """Typed, weighted links between terms, with definitions and inflected forms.

    A `broader` link leads from a term to its broader one. All others run both ways. `similar` terms are nearly
    synonyms, and `opposed` ones nearly antonyms. A `general` lexicon describes a language and not the user's field.
    """

    def __init__(self) -> None:
        self.keys: list[str] = []
        self.written: list[str] = []
        self.definitions: list[Definition] = []
        self.lemmas: dict[PartOfSpeech, dict[str, set[str]]] = {pos: {} for pos in PARTS_OF_SPEECH}
        self.barred_pairs: set[tuple[str, str]] = set()
        self.barred_words: set[str] = set()
        self.general = self.one_way = False
        self.reading = Reading()
        self._numbers: dict[str, int] = {}
        self._links = _no_links()
        self._lookups: dict[tuple[str, str], dict[str, list[str]]] = {}

    def __len__(self) -> int:
        """The number of words that have a link."""
        links = self.links
        return len(np.union1d(links.firsts, links.seconds))

    def __repr__(self) -> str:
        return f"Lexicon({len(self):,} words)"

    def __or__(self, other: "Lexicon") -> "Lexicon":
        """Both lexicons merged."""
        return merged([self, other])

    @property
    def terms_fingerprint(self) -> str:
        return digest(self.general, self.written)

    @property
    def links(self) -> LinkTable:
        return LinkTable(*map(np.array, self._links))

    def add(
        self,
        word: str,
        neighbours: Iterable[str],
        relation: Relation = "synonyms",
        pos: PartOfSpeech = "any",
        weight: float = 1.0,
    ) -> None:
        """Link `word` with each of `neighbours`. A weight of 0 adds nothing."""
        if relation not in RELATIONS or pos not in PARTS_OF_SPEECH or not 0 <= weight < 1e30:
            require_choice("relation", relation, RELATIONS)
            require_choice("pos", pos, PARTS_OF_SPEECH)
            require_range("weight", weight, 0, 1e30)
        if weight and word.strip():
            others = [neighbours] if isinstance(neighbours, str) else neighbours
            self._link(self.number(word), self._numbered(others), relation, pos, weight)

    def add_set(self, words: Iterable[str], pos: PartOfSpeech = "any") -> None:
        """Make all these terms synonyms of each other."""
        members = list(dict.fromkeys(self._numbered(words)))
        for place, member in enumerate(members):
            self._link(member, members[: min(place, MOST_LINKED_IN_A_SET)], "synonyms", pos, 1.0)

    def add_links(self, links: LinkTable) -> None:
        """Many links at once, between terms that have their numbers."""
        for column, values in zip(self._links, links.where(links.firsts != links.seconds)):
            column.frombytes(values.astype(column.typecode).tobytes())
        self._lookups = {}

    def add_forms(self, lemma: str, forms: Iterable[str], pos: PartOfSpeech = "any") -> None:
        """Declare irregular inflected forms, which then find the lemma's links."""
        for form in self._numbered([forms] if isinstance(forms, str) else forms):
            self.lemmas[pos].setdefault(self.keys[form], set()).add(self.keys[self.number(lemma)])

    def add_definition(self, word: str, text: str, weight: float = 1.0) -> None:
        if word.strip() and text.strip():
            self.definitions.append(Definition(self.number(word), " ".join(text.split()), weight))

    def number(self, word: str) -> int:
        """The term's position in `keys` and `written`. A new term is added."""
        key = lexicon_key(word)
        number = self._numbers.setdefault(key, len(self.keys))
        if number == len(self.keys):
            self.keys.append(key)
            self.written.append(key if key == word else " ".join(word.split()))
        return number

    def number_of(self, key: str) -> int | None:
        return self._numbers.get(key)

    def synonyms(self, word: str, pos: PartOfSpeech = "any", language: str | None = "en") -> list[str]:
        """The synonyms of a word and of its lemma. With no `language`, inflection is not undone."""
        return sorted(self.neighbours(lexicon_key(word), "synonyms", pos, language))

    def antonyms(self, word: str, pos: PartOfSpeech = "any", language: str | None = "en") -> list[str]:
        """The antonyms of a word and of its lemma. With no `language`, inflection is not undone."""
        return sorted(self.neighbours(lexicon_key(word), "antonyms", pos, language))

    def linked(self, word: str, relation: Relation) -> list[str]:
        """The terms that a word is linked with by any one relation, such as its `broader` terms."""
        require_choice("relation", relation, RELATIONS)
        return sorted(self.neighbours(lexicon_key(word), relation, "any", None))

    def definitions_of(self, word: str) -> list[str]:
        number = self.number_of(lexicon_key(word))
        return [each.text for each in self.definitions if each.term == number]

    def neighbours(
        self, key: str, relation: Relation, pos: str, language: str | None, with_lemmas: bool = False
    ) -> set[str]:
        found: set[str] = set()
        for each in PARTS_OF_SPEECH if pos == "any" else (pos, "any"):
            if links := self._lookup(relation, each):
                found.update(links.get(key, ()))
                for lemma in self._lemmas_of(key, each, language) if language else ():
                    found.update(links.get(lemma, ()))
                    if with_lemmas:
                        found.add(lemma)
        found.discard(key)
        return {other for other in found if self._allows(key, other)} if self.barred_pairs else found

    def without(self, pairs: Iterable[tuple[str, str]], words: Iterable[str] = ()) -> "Lexicon":
        """A view in which these pairs are not linked and these words have no link, not even through inflection."""
        keyed = [(lexicon_key(first), lexicon_key(second)) for first, second in pairs]
        barred_pairs = self.barred_pairs | set(keyed) | {(second, first) for first, second in keyed}
        barred_words = self.barred_words | set(map(lexicon_key, words))
        numbers, size, links = self._numbers, len(self.keys), self.links
        codes = [numbers[a] * size + numbers[b] for a, b in barred_pairs if a in numbers and b in numbers]
        lone = [numbers[word] for word in barred_words if word in numbers]
        lost = np.isin(links.firsts.astype(np.int64) * size + links.seconds, codes)
        view = self._with_links(links.where(~(lost | np.isin(links.firsts, lone) | np.isin(links.seconds, lone))))
        view.barred_pairs, view.barred_words = barred_pairs, barred_words
        view.definitions = [each for each in self.definitions if self.keys[each.term] not in barred_words]
        return view

    def only(self, *relations: Relation) -> "Lexicon":
        """A view with these relations, and no definitions."""
        links = self.links
        view = self._with_links(links.where(np.isin(links.relations, list(map(RELATIONS.index, relations)))))
        view.definitions = []
        return view

    def _with_links(self, links: LinkTable) -> "Lexicon":
        view = copy.copy(self)
        view._links = _no_links()  # noqa: SLF001
        view.add_links(links)
        return view

    def _numbered(self, words: Iterable[str]) -> list[int]:
        return [self.number(word) for word in words if word.strip()]

    def _link(self, first: int, others: list[int], relation: Relation, pos: PartOfSpeech, weight: float) -> None:
        firsts, seconds, relations, classes, weights = self._links
        for other in others:
            if other != first:
                firsts.append(first)
                seconds.append(other)
                relations.append(RELATIONS.index(relation))
                classes.append(PARTS_OF_SPEECH.index(pos))
                weights.append(weight)
        if self._lookups:
            self._lookups = {}

    def _lookup(self, relation: Relation, pos: Any) -> dict[str, list[str]]:
        """Each key's linked keys. It is built when first asked for, since most uses need only the arrays."""
        if (relation, pos) not in self._lookups:
            links, keys = self.links, self.keys
            links = links.where(
                (links.relations == RELATIONS.index(relation)) & (links.classes == PARTS_OF_SPEECH.index(pos))
            )
            table = self._lookups[relation, pos] = {}
            both_ways = relation != "broader" and not self.one_way
            for first, second in zip(links.firsts.data, links.seconds.data):
                table.setdefault(keys[first], []).append(keys[second])
                if both_ways:
                    table.setdefault(keys[second], []).append(keys[first])
        return self._lookups[relation, pos]

    def _allows(self, word: str, other: str) -> bool:
        return not ((word, other) in self.barred_pairs or word in self.barred_words or other in self.barred_words)

    def _lemmas_of(self, word: str, pos: Any, language: str) -> Iterator[str]:
        irregular = self.lemmas[pos].get(word) or self.lemmas["any"].get(word)
        if irregular:
            yield from irregular
            return
        synonyms, antonyms = self._lookup("synonyms", pos), self._lookup("antonyms", pos)
        # "number" is no form of "numb", and in an untagged glossary "news" is no form of "new".
        if (pos == "adjective" and word in self._lookup("synonyms", "noun")) or (pos == "any" and word in synonyms):
            return
        for lemma in lemma_candidates(word, pos, language):
            if lemma in synonyms or lemma in antonyms:
                yield lemma
                return


def merged(lexicons: Sequence[Lexicon]) -> Lexicon:
    """A new lexicon with all that these hold."""
    whole = Lexicon()
    whole.general = all(each.general for each in lexicons if each.keys)
    whole.one_way = any(each.one_way for each in lexicons)
    for part in lexicons:
        numbers = np.array([whole.number(word) for word in part.written], np.int32)
        links = part.links
        whole.add_links(links._replace(firsts=numbers[links.firsts], seconds=numbers[links.seconds]))
        whole.definitions += [Definition(int(numbers[term]), text, weight) for term, text, weight in part.definitions]
        for pos, lemmas in part.lemmas.items():
            for form, own in lemmas.items():
                whole.lemmas[pos].setdefault(form, set()).update(own)
    if len(lexicons) == 1:
        whole.reading = lexicons[0].reading
    pairs = [pair for part in lexicons for pair in part.barred_pairs]
    return whole.without(pairs, [word for part in lexicons for word in part.barred_words]) if pairs else whole


def _no_links() -> LinkTable:
    return LinkTable(*(array(code) for code in "iiBBf"))
