"""WordNet's synsets: read through NLTK, or from the compact copy that ships in the package."""

import lzma
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from lexigraft.errors import require
from lexigraft.lexicon.languages import OMW_CODES, text_spellings
from lexigraft.lexicon.lexicon import PartOfSpeech, term_identity
from lexigraft.resources.nltk_data import wordnet_reader

PACKAGED = Path(__file__).parent / "data"
_POS: dict[str, PartOfSpeech] = {"n": "noun", "v": "verb", "a": "adjective", "s": "adjective", "r": "adverb"}


class Synset(NamedTuple):
    """One WordNet synset. Lists are stored as space-separated strings, and split only when needed."""

    pos: PartOfSpeech
    lemmas: str
    ranks: str
    """For each lemma, the rank of this sense among the lemma's senses. 0 is the most frequent."""
    antonyms: str
    """Pairs, as `lemma>opposite`."""
    opposites: str
    """The numbers of the synsets that hold those opposites."""
    hypernyms: str
    similar: str


class WordNet(NamedTuple):
    """A wordnet's synsets and irregular inflections."""

    synsets: list[Synset]
    irregular_forms: list[tuple[PartOfSpeech, str, str]]
    """The part of speech, the form and its lemma."""


def packaged_wordnet() -> WordNet:
    """Load the English WordNet that ships in the package."""
    synsets = [Synset(*line.split("\t")) for line in _packaged_lines("synsets")]  # type: ignore[arg-type]
    return WordNet(synsets, [tuple(line.split("\t")) for line in _packaged_lines("forms")])  # type: ignore[misc]


@cache
def packaged_terms() -> frozenset[str]:
    """Return every lemma in the packaged WordNet, with underscores for spaces, as in `heart_attack`."""
    return frozenset(term for line in _packaged_lines("synsets") for term in line.split("\t", 2)[1].split())


def packaged_definitions() -> list[str]:
    """Return the definition of each synset, in the order of `packaged_wordnet`."""
    return _packaged_lines("definitions")


def packaged_ids() -> list[str]:
    """Return the id of each synset, such as `02084071-n`, in the order of `packaged_wordnet`.

    The file stores the differences between consecutive offsets.
    """
    ids = []
    for pos, *steps in map(str.split, _packaged_lines("offsets")):
        ids += [f"{offset:08}-{pos}" for offset in accumulate(map(int, steps))]
    return ids


def _packaged_lines(name: str) -> list[str]:
    """Decompress the packaged WordNet table `name`, and return its lines."""
    return lzma.decompress((PACKAGED / f"{name}.tsv.xz").read_bytes()).decode().split("\n")


def nltk_wordnet(language: str = "en") -> WordNet:
    """Load the wordnet of a language through NLTK. Irregular forms are included only for English."""
    code = OMW_CODES.get(language, language)
    reader = wordnet_reader(multilingual=code != "eng")
    require(
        code in reader.langs(),
        f"Open Multilingual Wordnet has no {language!r}. It has {', '.join(sorted(reader.langs()))}. "
        "Name a lexicon file, or train without one: --data.synonym_ratio 0.",
    )
    synsets = list(reader.all_synsets())
    numbers = {synset: str(number) for number, synset in enumerate(synsets)}
    forms = list(_irregular_forms(reader)) if code == "eng" else []
    return WordNet([_convert_synset(reader, synset, code, numbers) for synset in synsets], forms)


def _convert_synset(reader: Any, synset: Any, code: str, numbers: dict[Any, str]) -> Synset:
    """Convert an NLTK synset to a `Synset` in the language `code`. `numbers` maps NLTK's synsets to their indices."""

    def names(of: Any) -> list[str]:
        """Return an NLTK synset's distinct lemmas in the chosen language, as lexicon keys."""
        return list(
            dict.fromkeys(term_identity(each) for name in of.lemma_names(code) for each in text_spellings(name))
        )

    def join_numbers(synsets: list[Any]) -> str:
        """Join the synsets' distinct numbers with spaces, in ascending order."""
        return " ".join(sorted({numbers[each] for each in synsets}, key=int))

    opposed = [(lemma, other) for lemma in synset.lemmas() for other in lemma.antonyms()]
    if code == "eng":
        pairs = [(term_identity(lemma.name()), term_identity(other.name())) for lemma, other in opposed]
        offsets_of = reader._lemma_pos_offset_map  # noqa: SLF001 (NLTK has no quick public way to the order of senses)
        senses = [offsets_of[name][synset.pos().replace("s", "a")] for name in names(synset)]
        ranks = [offsets.index(synset.offset()) for offsets in senses]
    else:
        # Antonymy is recorded between English words, so other languages take it from the senses.
        pairs = [
            (word, opposite) for _, other in opposed for word in names(synset) for opposite in names(other.synset())
        ]
        ranks = [0] * len(names(synset))
    return Synset(
        _POS[synset.pos()],
        " ".join(names(synset)),
        " ".join(map(str, ranks)),
        " ".join(sorted({f"{word}>{opposite}" for word, opposite in pairs})),
        join_numbers([other.synset() for _, other in opposed]),
        join_numbers(synset.hypernyms()),
        join_numbers(synset.similar_tos() + synset.verb_groups() + synset.also_sees()),
    )


def _irregular_forms(reader: Any) -> Iterator[tuple[PartOfSpeech, str, str]]:
    """Yield the part of speech, form and lemma of each irregular inflection in NLTK's WordNet."""
    for code in "nvar":
        for form, lemmas in sorted(reader._exception_map[code].items()):  # noqa: SLF001 (NLTK does not list them)
            for lemma in lemmas:
                yield _POS[code], form, lemma
