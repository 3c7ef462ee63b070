"""The `Lexicon` class, into which every lexicon format is read."""

import copy
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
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

# In a larger set, each term is linked only with this many of the first terms, so that links grow linearly.
MOST_LINKED_IN_A_SET = 64


def term_identity(word: str) -> str:
    """Normalise a term to the key under which a lexicon stores it, so that its different spellings match.

    `ß` is kept, because `Maße` and `Masse` are different words.
    """
    return lexicon_key(word.replace("ß", "\0")).replace("\0", "ß") if "ß" in word else lexicon_key(word)


class LinkTable(NamedTuple):
    """A lexicon's links as parallel arrays, with one entry for each link.

    `firsts` and `seconds` are term numbers. `relations` indexes `RELATIONS`, and `classes` indexes `PARTS_OF_SPEECH`.
    """

    firsts: Any
    seconds: Any
    relations: Any
    classes: Any
    weights: Any

    def where(self, kept: np.ndarray | slice) -> "LinkTable":
        """Return the links that a boolean mask, an index array or a slice selects."""
        return LinkTable(*(column[kept] for column in self))


class Definition(NamedTuple):
    """One definition of a term, which is identified by its number in the lexicon."""

    term: int
    text: str
    weight: float


class SenseTable(NamedTuple):
    """A wordnet's word senses.

    Term `terms[i]` has the sense `senses[i]` with the weight `weights[i]`. `definitions` has each sense's text. `near`
    and `opposite` hold pairs of senses.
    """

    terms: np.ndarray
    senses: np.ndarray
    weights: np.ndarray
    definitions: Sequence[str]
    near: np.ndarray
    opposite: np.ndarray


class Lexicon:
    """Typed, weighted links between terms, with definitions and inflected forms.

    A `broader` link leads from a term to a broader one. All other links run both ways. `similar` terms are nearly
    synonyms, and `opposed` ones are nearly antonyms. A `general` lexicon describes a whole language, so its links are
    checked against the text more strictly than those of your own glossary. `a | b` merges two lexicons, and remembers
    which links came from a general one.
    """

    def __init__(self) -> None:
        self.keys: list[str] = []
        self.written: list[str] = []
        self._definitions: list[Definition] | None = []  # None while only `senses` holds them.
        self.lemmas: dict[PartOfSpeech, dict[str, set[str]]] = {pos: {} for pos in PARTS_OF_SPEECH}
        self.senses: SenseTable | None = None
        self.solr_rules: list[str] = []  # Kept for export, since links lose a rule's direction and spellings.
        self.barred_pairs: set[tuple[str, str]] = set()
        self.barred_words: set[str] = set()
        self.general = self.one_way = False
        self.has_vectors = False  # If set, the terms come from an earlier run, and are joined even if rare.
        self.reading = Reading()
        self._parts: list[Lexicon] = []
        self._numbers: dict[str, int] = {}
        self._links = _no_links()
        self._lookups: dict[tuple[str, str], dict[str, list[str]]] = {}

    @classmethod
    def of_terms(cls, keys: list[str], written: list[str]) -> "Lexicon":
        """Create a lexicon with no links, whose terms have these normalised keys and written spellings, in order."""
        lexicon = cls()
        lexicon.keys, lexicon.written, lexicon._numbers = keys, written, dict(zip(keys, range(len(keys))))
        return lexicon

    @property
    def definitions(self) -> list[Definition]:
        """Return all definitions. WordNet has 200,000, so prefer `definition_count` and `definitions_among`."""
        if self._definitions is None:
            self._definitions = self.definitions_among(np.ones(len(self.keys), bool))
        return self._definitions

    @definitions.setter
    def definitions(self, definitions: list[Definition]) -> None:
        self._definitions = definitions

    @property
    def definition_count(self) -> int:
        """Return the number of definitions, without building their list."""
        return len(self.senses.terms if self.senses and self._definitions is None else self.definitions)

    def definitions_among(self, is_wanted: np.ndarray) -> list[Definition]:
        """Return the definitions of the terms whose numbers are marked in `is_wanted`."""
        if self.senses and self._definitions is None:
            kept = is_wanted[self.senses.terms]
            terms, senses, weights = (column[kept].tolist() for column in self.senses[:3])
            return list(map(Definition._make, zip(terms, map(self.senses.definitions.__getitem__, senses), weights)))
        wanted = set(np.flatnonzero(is_wanted).tolist())
        return [each for each in self.definitions if each.term in wanted]

    def set_senses(self, senses: SenseTable) -> None:
        """Attach a table of senses, whose definitions replace any that the lexicon has."""
        self.senses, self._definitions = senses, None

    def __len__(self) -> int:
        """Return the number of terms that have a link."""
        links = self.links
        return len(np.union1d(links.firsts, links.seconds))

    def __repr__(self) -> str:
        return f"Lexicon({len(self):,} words)"

    def __or__(self, other: "Lexicon") -> "Lexicon":
        """Merge copies of both lexicons into a new one, in which each part stays general or the user's own."""
        return merge_lexicons([self.snapshot(), other.snapshot()])

    @property
    def terms_fingerprint(self) -> str:
        """Return a digest of the terms' spellings, and of whether they are general, the user's own or trained."""
        return digest("trained" if self.has_vectors else self.general, self.written)

    @property
    def links(self) -> LinkTable:
        """Return a copy of all links as NumPy arrays."""
        return LinkTable(*map(np.array, self._links))

    def add(
        self,
        word: str,
        neighbours: Iterable[str],
        relation: Relation = "synonyms",
        pos: PartOfSpeech = "any",
        weight: float = 1.0,
    ) -> None:
        """Link a term with each of the given neighbours.

        Args:
            word: The term.
            neighbours: The terms to link it with.
            relation: The type of the links, such as `synonyms`, `antonyms`, `broader` or `related`.
            pos: The part of speech for which the links hold.
            weight: The strength of the links, on any scale. With 0, no link is added.
        """
        if relation not in RELATIONS or pos not in PARTS_OF_SPEECH or not 0 <= weight < 1e30:
            require_choice("relation", relation, RELATIONS)
            require_choice("pos", pos, PARTS_OF_SPEECH)
            require_range("weight", weight, 0, 1e30)
        if weight and word.strip():
            others = [neighbours] if isinstance(neighbours, str) else neighbours
            self._link(self.number(word), self._number_terms(others), relation, pos, weight)

    def add_set(self, words: Iterable[str], pos: PartOfSpeech = "any") -> None:
        """Make all the given terms synonyms of each other.

        In a very large set, each term is linked only with the first 64.
        """
        members = list(dict.fromkeys(self._number_terms(words)))
        for place, member in enumerate(members):
            self._link(member, members[: min(place, MOST_LINKED_IN_A_SET)], "synonyms", pos, 1.0)

    def add_links(self, links: LinkTable) -> None:
        """Append a table of links between terms that are already numbered, dropping links from a term to itself."""
        for column, values in zip(self._links, links.where(links.firsts != links.seconds)):
            column.frombytes(values.astype(column.typecode).tobytes())
        self._lookups = {}

    def add_forms(self, lemma: str, forms: Iterable[str], pos: PartOfSpeech = "any") -> None:
        """Declare a word's irregular inflected forms, so that looking up a form finds the word's links.

        Args:
            lemma: The word.
            forms: Its forms.
            pos: Its part of speech.
        """
        for form in self._number_terms([forms] if isinstance(forms, str) else forms):
            self.lemmas[pos].setdefault(self.keys[form], set()).add(self.keys[self.number(lemma)])

    def add_definition(self, word: str, text: str, weight: float = 1.0) -> None:
        """Give a term a definition. The graft moves the term's vector toward the words of the definition.

        Args:
            word: The term.
            text: The definition.
            weight: The weight of this definition, relative to the term's other definitions.
        """
        if word.strip() and text.strip():
            self.definitions.append(Definition(self.number(word), " ".join(text.split()), weight))

    def extend(self, other: "Lexicon") -> None:
        """Copy another lexicon's terms, links, definitions, forms and Solr rules into this one.

        Unlike `merge_lexicons`, this does not keep the other lexicon as a separate part.
        """
        numbers, links = np.array([self.number(word) for word in other.written], np.int32), other.links
        self.add_links(links._replace(firsts=numbers[links.firsts], seconds=numbers[links.seconds]))
        self.definitions += [Definition(int(numbers[term]), text, weight) for term, text, weight in other.definitions]
        self.solr_rules += other.solr_rules
        for pos, lemmas in other.lemmas.items():
            for form, own in lemmas.items():
                self.lemmas[pos].setdefault(form, set()).update(own)

    def respell(self, spelling: Callable[[str], str]) -> None:
        """Apply `spelling` to every term in place, merging terms that become equal. Use it only right after reading."""
        old = copy.copy(self)
        old.written = list(map(spelling, self.written))
        self.keys, self.written, self.definitions, self.solr_rules = [], [], [], []
        self._numbers, self._links, self.lemmas = {}, _no_links(), {pos: {} for pos in PARTS_OF_SPEECH}
        lemmas, old.lemmas = old.lemmas, {}
        self.extend(old)
        for pos, forms in lemmas.items():
            for form, own in forms.items():
                for lemma in set(map(spelling, own)) - {spelling(form)}:
                    self.add_forms(lemma, spelling(form), pos)

    def fill_from_parts(self, parts: Sequence["Lexicon"]) -> None:
        """Fill this empty lexicon with the contents of `parts`, and keep the parts for `split_parts`.

        The result is general only if every part is. The parts must not be modified afterwards.
        """
        for part in parts:
            self.extend(part)
        self._parts = list(parts)
        self.general = all(each.general for each in parts if each.keys)

    def snapshot(self) -> "Lexicon":
        """Return a copy that later additions to this lexicon do not affect."""
        own = Lexicon()
        if self._parts:
            own.fill_from_parts(self.split_parts())
        else:
            own.extend(self)
            own.senses = self.senses  # The terms keep their numbers.
        own.general, own.reading = self.general, self.reading
        return own

    def split_parts(self) -> list["Lexicon"]:
        """Return the lexicons that were merged into this one, plus a non-general one for anything added since.

        A lexicon that was not merged, or whose `general` has been changed since, is returned as the only part.
        """
        parts, links = self._parts, self.links
        if not parts or self.general != all(each.general for each in parts if each.keys):
            return [self]
        added, known = Lexicon(), {key for part in parts for key in part.keys}
        new = links.where(slice(sum(len(part.links.firsts) for part in parts), None))
        for first, second, relation, pos, weight in zip(*(column.tolist() for column in new)):
            added.add(self.written[first], self.written[second], RELATIONS[relation], PARTS_OF_SPEECH[pos], weight)
        for term, text, weight in self.definitions[sum(len(part.definitions) for part in parts) :]:
            added.add_definition(self.written[term], text, weight)
        for pos, lemmas in self.lemmas.items():
            for form, own in lemmas.items():
                for lemma in own.difference(*(part.lemmas[pos].get(form, ()) for part in parts)):
                    added.add_forms(lemma, form, pos)
        for word in self.written[len(known) :]:
            added.number(word)
        return [*parts, added] if added.keys else list(parts)

    @property
    def only_lists_terms(self) -> bool:
        """Return whether this is a plain term list, with no links, definitions or inflected forms."""
        return not (self._links.firsts or self.definitions or any(self.lemmas.values()))

    def number(self, word: str) -> int:
        """Return the term's index in `keys` and `written`, adding the term if it is new."""
        key = term_identity(word)
        number = self._numbers.setdefault(key, len(self.keys))
        if number == len(self.keys):
            self.keys.append(key)
            self.written.append(key if key == word else " ".join(word.split()))
        return number

    def number_of(self, key: str) -> int | None:
        """Return the index of the term with this normalised key, or None if the lexicon lacks it."""
        return self._numbers.get(key)

    def synonyms(self, word: str, pos: PartOfSpeech = "any", language: str | None = "en") -> list[str]:
        """Return the synonyms of a word and of its lemma.

        Args:
            word: A word or term, in any case.
            pos: Take only the links of this part of speech.
            language: The language by whose rules the lemma is found. With None, inflection is not undone.
        """
        return sorted(self.neighbours(term_identity(word), "synonyms", pos, language))

    def antonyms(self, word: str, pos: PartOfSpeech = "any", language: str | None = "en") -> list[str]:
        """Return the antonyms of a word and of its lemma.

        Args:
            word: A word or term, in any case.
            pos: Take only the links of this part of speech.
            language: The language by whose rules the lemma is found. With None, inflection is not undone.
        """
        return sorted(self.neighbours(term_identity(word), "antonyms", pos, language))

    def linked(self, word: str, relation: Relation) -> list[str]:
        """Return the terms that `word` is linked with by one `relation`, such as `broader`."""
        require_choice("relation", relation, RELATIONS)
        return sorted(self.neighbours(term_identity(word), relation, "any", None))

    def definitions_of(self, word: str) -> list[str]:
        """Return the definitions of `word`."""
        is_wanted = np.arange(len(self.keys)) == self.number_of(term_identity(word))
        return [each.text for each in self.definitions_among(is_wanted)]

    def neighbours(
        self, key: str, relation: Relation, pos: str, language: str | None, with_lemmas: bool = False
    ) -> set[str]:
        """Return the keys that are linked to `key` by `relation` for a part of speech, leaving out barred ones.

        With a `language`, the links of the word's lemmas count too. `with_lemmas` adds those lemmas themselves.
        """
        found: set[str] = set()
        for each in PARTS_OF_SPEECH if pos == "any" else (pos, "any"):
            if links := self._lookup(relation, each):
                found.update(links.get(key, ()))
                if language:
                    for lemma in self._lemmas_of(key, each, language):
                        found.update(links.get(lemma, ()))
                        if with_lemmas:
                            found.add(lemma)
        found.discard(key)
        return (
            {other for other in found if self._allows(key, other)} if self.barred_pairs or self.barred_words else found
        )

    def without(self, pairs: Iterable[tuple[str, str]], words: Iterable[str] = ()) -> "Lexicon":
        """Return a view without the links between `pairs`, and without any link or definition of `words`.

        Lookups in the view do not find those links through inflected forms either.
        """
        keyed = [(term_identity(first), term_identity(second)) for first, second in pairs]
        barred_pairs = self.barred_pairs | set(keyed) | {(second, first) for first, second in keyed}
        barred_words = self.barred_words | set(map(term_identity, words))
        numbers, size, links = self._numbers, len(self.keys), self.links
        codes = [numbers[a] * size + numbers[b] for a, b in barred_pairs if a in numbers and b in numbers]
        lone = [numbers[word] for word in barred_words if word in numbers]
        lost = np.isin(links.firsts.astype(np.int64) * size + links.seconds, codes)
        view = self._with_links(links.where(~(lost | np.isin(links.firsts, lone) | np.isin(links.seconds, lone))))
        view.barred_pairs, view.barred_words = barred_pairs, barred_words
        if lone or self._definitions is not None:
            view.definitions = self.definitions_among(~np.isin(np.arange(size), lone))
        return view

    def only(self, *relations: Relation) -> "Lexicon":
        """Return a view that has only the links of the given relations, and no definitions."""
        links = self.links
        view = self._with_links(links.where(np.isin(links.relations, list(map(RELATIONS.index, relations)))))
        view.definitions = []
        return view

    def _with_links(self, links: LinkTable) -> "Lexicon":
        """Return a shallow copy that has `links` instead of this lexicon's links, and no separate parts."""
        view = copy.copy(self)
        view._links, view._parts = _no_links(), []  # noqa: SLF001
        view.add_links(links)
        return view

    def _number_terms(self, words: Iterable[str]) -> list[int]:
        """Return the index of each word that is not blank, adding new terms to the lexicon."""
        return [self.number(word) for word in words if word.strip()]

    def _link(self, first: int, others: list[int], relation: Relation, pos: PartOfSpeech, weight: float) -> None:
        """Append a link from term number `first` to each term number in `others`, except to itself."""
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
        """Return a mapping from each key to the keys linked to it, for one relation and part of speech.

        It is built on first use and cached, since most callers need only the arrays.
        """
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
        """Return whether a link between two keys is allowed, because neither the pair nor either word is barred."""
        return not ((word, other) in self.barred_pairs or word in self.barred_words or other in self.barred_words)

    def _lemmas_of(self, word: str, pos: Any, language: str) -> Iterator[str]:
        """Yield a word's declared lemmas, or else the first lemma by rule that has synonyms or antonyms."""
        irregular = self.lemmas[pos].get(word) or self.lemmas["any"].get(word)
        if irregular:
            yield from irregular
            return
        synonyms, antonyms = self._lookup("synonyms", pos), self._lookup("antonyms", pos)
        # "number" is not a form of "numb", and in an untagged glossary "news" is not a form of "new".
        if (pos == "adjective" and word in self._lookup("synonyms", "noun")) or (pos == "any" and word in synonyms):
            return
        for lemma in lemma_candidates(word, pos, language):
            if lemma in synonyms or lemma in antonyms:
                yield lemma
                return


def merge_lexicons(lexicons: Sequence[Lexicon]) -> Lexicon:
    """Merge lexicons into a new one that keeps them as separate parts. They must not be modified afterwards."""
    whole = Lexicon()
    whole.fill_from_parts([part for each in lexicons for part in each.split_parts()])
    whole.one_way = any(each.one_way for each in lexicons)
    if lexicons and all(each.reading is lexicons[0].reading for each in lexicons):
        whole.reading = lexicons[0].reading
    pairs = [pair for part in lexicons for pair in part.barred_pairs]
    words = [word for part in lexicons for word in part.barred_words]
    return whole.without(pairs, words) if pairs or words else whole


def _no_links() -> LinkTable:
    """Return an empty `LinkTable` whose columns are growable typed arrays."""
    return LinkTable(*(array(code) for code in "iiBBf"))
