"""The one lexicon type."""

from collections.abc import Iterable, Iterator
from typing import Literal, get_args

from lexigraft.errors import require_choice
from lexigraft.files.text import composed
from lexigraft.lexicon.inflection import lemma_candidates

PartOfSpeech = Literal["noun", "verb", "adjective", "adverb", "any"]
Relation = Literal["synonyms", "antonyms"]
PARTS_OF_SPEECH: tuple[PartOfSpeech, ...] = get_args(PartOfSpeech)
RELATIONS: tuple[Relation, ...] = get_args(Relation)


def lexicon_key(word: str) -> str:
    """Lexicons ignore case, and join the words of a phrase with underscores."""
    return word.lower() if word.isascii() and word.isalpha() else "_".join(composed(word).casefold().split())


class Lexicon:
    """Synonyms and antonyms, by part of speech. Every link runs both ways.

    The synonyms are whichever words should be drawn together, so they may also be associations or hypernyms.
    """

    def __init__(self) -> None:
        self._links: dict[Relation, dict[str, dict[str, set[str]]]] = {
            relation: {pos: {} for pos in PARTS_OF_SPEECH} for relation in RELATIONS
        }
        self._lemmas: dict[str, dict[str, set[str]]] = {pos: {} for pos in PARTS_OF_SPEECH}
        self._barred_pairs: set[tuple[str, str]] = set()
        self._barred_words: set[str] = set()

    def __len__(self) -> int:
        """The number of words that have a link."""
        return len({word for by_pos in self._links.values() for links in by_pos.values() for word in links})

    def __repr__(self) -> str:
        return f"Lexicon({len(self):,} words)"

    def add(
        self, word: str, neighbours: Iterable[str], relation: Relation = "synonyms", pos: PartOfSpeech = "any"
    ) -> None:
        """Link `word` with each of `neighbours`."""
        require_choice("relation", relation, RELATIONS)
        require_choice("pos", pos, PARTS_OF_SPEECH)
        others = [neighbours] if isinstance(neighbours, str) else neighbours
        self._link(lexicon_key(word), map(lexicon_key, others), relation, pos)

    def add_forms(self, lemma: str, forms: Iterable[str], pos: PartOfSpeech = "any") -> None:
        """Declare irregular inflected forms, which then find the lemma's links."""
        for form in forms:
            self._lemmas[pos].setdefault(lexicon_key(form), set()).add(lexicon_key(lemma))

    def synonyms(self, word: str, pos: PartOfSpeech = "any", language: str | None = "en") -> list[str]:
        """The synonyms of a word and of its lemma. With no `language`, inflection is not undone."""
        return sorted(self._neighbours(lexicon_key(word), "synonyms", pos, language))

    def antonyms(self, word: str, pos: PartOfSpeech = "any", language: str | None = "en") -> list[str]:
        """The antonyms of a word and of its lemma. With no `language`, inflection is not undone."""
        return sorted(self._neighbours(lexicon_key(word), "antonyms", pos, language))

    def __or__(self, other: "Lexicon") -> "Lexicon":
        """Both lexicons merged."""
        merged = Lexicon()
        merged._update(self)
        merged._update(other)
        return merged

    def _link(self, word: str, others: Iterable[str], relation: Relation, pos: str) -> None:
        links = self._links[relation][pos]
        for other in others:
            if other != word and other and word:
                links.setdefault(word, set()).add(other)
                links.setdefault(other, set()).add(word)

    def _update(self, other: "Lexicon") -> None:
        for pos in PARTS_OF_SPEECH:
            tables = [(self._links[relation][pos], other._links[relation][pos]) for relation in RELATIONS]
            for ours, theirs in [*tables, (self._lemmas[pos], other._lemmas[pos])]:
                for word, linked in theirs.items():
                    ours.setdefault(word, set()).update(linked)
        self._bar(other._barred_pairs, other._barred_words)

    def _bar(self, pairs: Iterable[tuple[str, str]], words: Iterable[str] = ()) -> None:
        """Remove links, and keep inflection from bringing them back."""
        self._barred_pairs |= {pair for a, b in pairs for pair in ((a, b), (b, a))}
        self._barred_words.update(words)
        for links in (links for by_pos in self._links.values() for links in by_pos.values()):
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

    def _holds(self, first: str, second: str) -> bool:
        word, other = lexicon_key(first), lexicon_key(second)
        return any(other in self._neighbours(word, relation, "any", None) for relation in RELATIONS)

    def _neighbours(
        self, word: str, relation: Relation, pos: str, language: str | None, with_lemmas: bool = False
    ) -> set[str]:
        found: set[str] = set()
        for each in PARTS_OF_SPEECH if pos == "any" else (pos, "any"):
            links = self._links[relation][each]
            if links:
                found.update(links.get(word, ()))
                for lemma in self._lemmas_of(word, each, language) if language else ():
                    found.update(links.get(lemma, ()), [lemma] * with_lemmas)
        found.discard(word)
        return {other for other in found if self._allows(word, other)} if self._barred_pairs else found

    def _lemmas_of(self, word: str, pos: str, language: str) -> Iterator[str]:
        irregular = self._lemmas[pos].get(word) or self._lemmas["any"].get(word)
        if irregular:
            yield from irregular
            return
        synonyms, antonyms = (self._links[relation][pos] for relation in RELATIONS)
        # "number" is no form of "numb", and in an untagged glossary "news" is no form of "new".
        if (pos == "adjective" and word in self._links["synonyms"]["noun"]) or (pos == "any" and word in synonyms):
            return
        for lemma in lemma_candidates(word, pos, language):
            if lemma in synonyms or lemma in antonyms:
                yield lemma
                return
