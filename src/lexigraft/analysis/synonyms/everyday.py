"""Whether WordNet takes two English words for synonyms."""

from functools import cache

from lexigraft.lexicon.synsets import packaged_wordnet
from lexigraft.text.inflection import lemma_candidates


class Thesaurus:
    """WordNet's view of two words."""

    def __init__(self) -> None:
        self._senses: dict[str, dict[int, int]] = {}
        for number, synset in enumerate(packaged_wordnet().synsets):
            for lemma, rank in zip(synset.lemmas.split(), synset.ranks.split()):
                self._senses.setdefault(lemma, {})[number] = int(rank)

    def agreement(self, first: str, second: str) -> float:
        """1 if they share their first sense, and less for rarer ones. -1 if it has both, and they share none."""
        own, theirs = self._senses_of(first), self._senses_of(second)
        if not (own and theirs):
            return 0
        return max((1 / (1 + (own[sense] + theirs[sense]) / 2) for sense in own.keys() & theirs.keys()), default=-1)

    def _senses_of(self, word: str) -> dict[int, int]:
        forms = [word.lower(), *lemma_candidates(word.lower(), "any", "en")]
        return next((self._senses[form] for form in forms if form in self._senses), {})


everyday_english = cache(Thesaurus)
