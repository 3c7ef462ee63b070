"""Finding a corpus's terms and putting them in order, each with its other spellings and its abbreviation."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.pieces import even_sample
from lexigraft.corpus.term_finder import Candidates
from lexigraft.corpus.word_classes import TagShares
from lexigraft.terminology.ranking import CasedText, term_scores, term_signals
from lexigraft.terminology.words import CorpusWords
from lexigraft.text.function_words import stop_words

# Ranking takes about 100 bytes for each word that it reads, and a larger sample changes little.
MOST_WORDS_RANKED = 4_000_000
_FEWEST_USES = 2
_LEAST_BOND_OF_A_COMPOUND = 0.15  # Below this, words meet by chance: `use packages` is no spelling of `usepackage`.
_WORDS_FOR_EACH_FURTHER_USE = 1_000_000

Run = tuple[int, ...]


class FoundTerm(NamedTuple):
    """A ranked term. `runs` are its spellings, as sequences of lemma ids. An acronym may have a `long_form`."""

    runs: list[Run]
    score: float
    abbreviation: str
    long_form: str


class Abbreviations:
    """The abbreviations that a corpus defines in brackets, keyed by sequences of lemma ids.

    If a term has several abbreviations, or an abbreviation several long forms, the commonest is kept.
    """

    def __init__(self, words: CorpusWords, language: str) -> None:
        """Build the maps between long and short forms. Of conflicting definitions, the commonest wins."""
        stop, defined = stop_words(language), words.typography.definitions
        self.short_forms: dict[Run, str] = {}
        self.long_forms: dict[Run, str] = {}
        self.short_runs: dict[Run, Run] = {}
        """Maps a long form to its abbreviation, if it is that abbreviation's commonest meaning."""
        for (long, short), _ in defined.most_common():
            short = short.removesuffix("s") if len(short) > 2 and short[:-1].isupper() else short
            is_aside = short.lower() in stop and " " not in long  # As in `the operator (OR)`.
            if (
                not is_aside
                and (long_run := words.read(long))
                and (short_run := words.read(short) or words.read(f"{short}s"))
            ):
                self.short_forms.setdefault(long_run, short)
                if short_run not in self.long_forms:
                    self.long_forms[short_run], self.short_runs[long_run] = long, short_run


def find_candidates(
    corpus: Corpus, words: CorpusWords, language: str, tagged: TagShares | None
) -> tuple[Candidates, CasedText]:
    """Return the recurring noun phrases of a sample of the corpus, and the sample's tokens in their original case.

    A repeated sentence counts once.
    """
    sample = even_sample(corpus, MOST_WORDS_RANKED)
    counted, goes_on = sample.first_copy_mask(), sample.goes_on()
    written = CasedText(corpus.types, sample.tokens[counted], np.roll(~goes_on, 1)[counted])
    fewest = _FEWEST_USES + len(written.tokens) // _WORDS_FOR_EACH_FURTHER_USE
    tokens, joinable = words.folded[written.tokens], words.joinable(sample)[counted]
    return Candidates(words.words, tokens, joinable, language, tagged, fewest, 1, words.lemmas), written


def find_terms(
    corpus: Corpus, words: CorpusWords, language: str, tagged: TagShares | None, topn: int
) -> list[FoundTerm]:
    """Rank the corpus's terms, with spelling variants merged, and return the best `topn`, or all if that is 0.

    Scores are scaled so that the best is 1.
    """
    candidates, written = find_candidates(corpus, words, language, tagged)
    if not (runs := candidates.runs.as_tuples()):
        return []
    abbreviations = Abbreviations(words, language)
    counts = dict(zip(runs, candidates.runs.counts.tolist()))
    short_uses = np.array([counts.get(abbreviations.short_runs.get(run, ()), 0) for run in runs])
    is_abbreviated = np.array([run in abbreviations.short_forms or run in abbreviations.long_forms for run in runs])
    signals = term_signals(candidates, words, written, is_abbreviated)
    scores = term_scores(candidates, signals, short_uses)

    is_loose = ((candidates.runs.sizes > 1) & (candidates.runs.bonds < _LEAST_BOND_OF_A_COMPOUND)).tolist()
    spellings: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for number in np.argsort(-scores, kind="stable").tolist():
        spellings[words.variant_key(runs[number]), is_loose[number]].append(number)

    def merge_spellings(numbers: list[int]) -> FoundTerm:
        """Merge the candidates with these indices, which are spellings of one term, best first, into a `FoundTerm`."""
        own = [runs[number] for number in numbers]
        short, long = (
            next((forms[run] for run in own if run in forms), "")
            for forms in (abbreviations.short_forms, abbreviations.long_forms)
        )
        return FoundTerm(own, float(scores[numbers[0]] / best), short, long)

    best = scores.max()
    return list(map(merge_spellings, list(spellings.values())[: topn or None]))
