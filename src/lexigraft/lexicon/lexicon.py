"""The one lexicon type."""

from collections.abc import Iterable, Iterator
from typing import Literal, get_args

from lexigraft.errors import require_choice
from lexigraft.lexicon.inflection import lemma_candidates
from lexigraft.text.tokenizer import lexicon_key

PartOfSpeech = Literal["noun", "verb", "adjective", "adverb", "any"]
Relation = Literal["synonyms", "antonyms"]
PARTS_OF_SPEECH: tuple[PartOfSpeech, ...] = get_args(PartOfSpeech)
RELATIONS: tuple[Relation, ...] = get_args(Relation)


class Lexicon:
    """Synonyms and antonyms, by part of speech. Links run both ways, except those of `replace_synonyms`.

    The synonyms are whichever words should be drawn together, so they may also be associations or hypernyms.
    """

    def __init__(self) -> None:
        self.links: dict[Relation, dict[str, dict[str, set[str]]]] = {
            relation: {pos: {} for pos in PARTS_OF_SPEECH} for relation in RELATIONS
        }
        self.lemmas: dict[str, dict[str, set[str]]] = {pos: {} for pos in PARTS_OF_SPEECH}
        self._barred_pairs: set[tuple[str, str]] = set()
        self._barred_words: set[str] = set()

    @property
    def barred(self) -> tuple[set[tuple[str, str]], set[str]]:
        return self._barred_pairs, self._barred_words

    def without(self, pairs: Iterable[tuple[str, str]], words: Iterable[str]) -> "Lexicon":
        """A copy in which these pairs are not linked, and these words have no link."""
        copy = self | Lexicon()
        copy.bar([(lexicon_key(a), lexicon_key(b)) for a, b in pairs], map(lexicon_key, words))
        return copy

    def replace_synonyms(self, word: str, others: Iterable[str]) -> None:
        """Link `word` with only these, and not them with it."""
        key = lexicon_key(word)
        self.links["synonyms"]["any"][key] = set(map(lexicon_key, others))

    def __len__(self) -> int:
        """The number of words that have a link."""
        return len({word for by_pos in self.links.values() for links in by_pos.values() for word in links})

    def __repr__(self) -> str:
        return f"Lexicon({len(self):,} words)"

    def add(
        self, word: str, neighbours: Iterable[str], relation: Relation = "synonyms", pos: PartOfSpeech = "any"
    ) -> None:
        """Link `word` with each of `neighbours`."""
        require_choice("relation", relation, RELATIONS)
        require_choice("pos", pos, PARTS_OF_SPEECH)
        others = [neighbours] if isinstance(neighbours, str) else neighbours
        self.link(lexicon_key(word), map(lexicon_key, others), relation, pos)

    def add_forms(self, lemma: str, forms: Iterable[str], pos: PartOfSpeech = "any") -> None:
        """Declare irregular inflected forms, which then find the lemma's links."""
        for form in forms:
            self.lemmas[pos].setdefault(lexicon_key(form), set()).add(lexicon_key(lemma))

    def synonyms(self, word: str, pos: PartOfSpeech = "any", language: str | None = "en") -> list[str]:
        """The synonyms of a word and of its lemma. With no `language`, inflection is not undone."""
        return sorted(self.neighbours(lexicon_key(word), "synonyms", pos, language))

    def antonyms(self, word: str, pos: PartOfSpeech = "any", language: str | None = "en") -> list[str]:
        """The antonyms of a word and of its lemma. With no `language`, inflection is not undone."""
        return sorted(self.neighbours(lexicon_key(word), "antonyms", pos, language))

    def __or__(self, other: "Lexicon") -> "Lexicon":
        """Both lexicons merged."""
        merged = Lexicon()
        merged.update(self)
        merged.update(other)
        return merged

    def link(self, word: str, others: Iterable[str], relation: Relation, pos: str) -> None:
        links = self.links[relation][pos]
        for other in others:
            if other != word and other and word:
                links.setdefault(word, set()).add(other)
                links.setdefault(other, set()).add(word)

    def update(self, other: "Lexicon") -> None:
        for pos in PARTS_OF_SPEECH:
            tables = [(self.links[relation][pos], other.links[relation][pos]) for relation in RELATIONS]
            for ours, theirs in [*tables, (self.lemmas[pos], other.lemmas[pos])]:
                for word, linked in theirs.items():
                    ours.setdefault(word, set()).update(linked)
        self.bar(*other.barred)

    def bar(self, pairs: Iterable[tuple[str, str]], words: Iterable[str] = ()) -> None:
        """Remove links, and keep inflection from bringing them back."""
        self._barred_pairs |= {pair for a, b in pairs for pair in ((a, b), (b, a))}
        self._barred_words.update(words)
        for links in (links for by_pos in self.links.values() for links in by_pos.values()):
            lost = [
                pair
                for word in self._barred_words
                for other in links.get(word, ())
                for pair in ((word, other), (other, word))
            ]
            for word, other in (*self._barred_pairs, *lost):
                if other in links.get(word, ()):
                    links[word].discard(other)
                    if not links[word]:
                        del links[word]

    def _allows(self, word: str, other: str) -> bool:
        return not ((word, other) in self._barred_pairs or word in self._barred_words or other in self._barred_words)

    def holds(self, first: str, second: str) -> bool:
        word, other = lexicon_key(first), lexicon_key(second)
        return any(other in self.neighbours(word, relation, "any", None) for relation in RELATIONS)

    def neighbours(
        self, word: str, relation: Relation, pos: str, language: str | None, with_lemmas: bool = False
    ) -> set[str]:
        found: set[str] = set()
        for each in PARTS_OF_SPEECH if pos == "any" else (pos, "any"):
            links = self.links[relation][each]
            if links:
                found.update(links.get(word, ()))
                for lemma in self._lemmas_of(word, each, language) if language else ():
                    found.update(links.get(lemma, ()), [lemma] * with_lemmas)
        found.discard(word)
        return {other for other in found if self._allows(word, other)} if self._barred_pairs else found

    def _lemmas_of(self, word: str, pos: str, language: str) -> Iterator[str]:
        irregular = self.lemmas[pos].get(word) or self.lemmas["any"].get(word)
        if irregular:
            yield from irregular
            return
        synonyms, antonyms = (self.links[relation][pos] for relation in RELATIONS)
        # "number" is no form of "numb", and in an untagged glossary "news" is no form of "new".
        if (pos == "adjective" and word in self.links["synonyms"]["noun"]) or (pos == "any" and word in synonyms):
            return
        for lemma in lemma_candidates(word, pos, language):
            if lemma in synonyms or lemma in antonyms:
                yield lemma
                return
