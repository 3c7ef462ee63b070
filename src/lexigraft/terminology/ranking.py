"""How likely each of a text's noun phrases is to be a term of its field."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.corpus.term_finder import Candidates
from lexigraft.corpus.word_classes import FIRST_IDEOGRAPH, burstiness, english_lemmas
from lexigraft.terminology.meanings import score_meanings
from lexigraft.terminology.prominence import is_defined, score_heading_use
from lexigraft.terminology.words import NOUNS_HAVE_CAPITALS, CorpusWords
from lexigraft.text.keyness import reference_frequencies

# What one unit of each signal adds to the log odds of being a term. The round numbers here were chosen on ACTER's three
# texts on corruption (Rigouts Terryn et al. 2020), and by reading the lists for PostgreSQL's manual and a medical text.
WEIGHTS = {
    # The candidate belongs to the field.
    "keyness": 0.75,
    "shared letters": 0.75,
    "nearness": 0.5,
    "generality": -1.0,
    "other script": -4.0,
    # The authors single it out. These three were chosen by reading the lists for R's and Debian's manuals.
    "heading": 2.5,
    "defined": 1.0,
    "in passing": -1.5,
    # The candidate is one unit.
    "bond": 2.0,
    "over two words": -1.0,
    "link": -1.0,
    "nested": -0.5,
    "stock sentence": -1.0,
    # The candidate is used as a noun phrase.
    "ends a clause": 0.5,
    "in a list": 1.0,
    "after a link": 1.0,
    "opens like a term": 0.25,
    "outside prose": -2.0,
    "verb": -2.0,
    "no noun": -0.5,
    # The candidate is written like a term.
    "abbreviated": 1.0,
    "acronym": 0.75,
    "capitals": 0.75,
    "code": -1.5,
    "short": -1.0,
    "unknown name": -1.0,
    "person": -3.0,
}
_LOG_ODDS_OF_NO_SIGNAL = -2.5
_PHRASE_USES = 3  # A phrase's use counts as this many of a word's, since phrases are rarer.
_USES_ADDED = 3
# The power of a term's uses in its score, for a text of each size. A larger text has more rare phrases to hold back.
_POWER_BY_SIZE = {50_000: 0.2, 1_000_000: 0.5}
_WORDS_IN_A_STRETCH = 500

_KEYNESS_RANGE = (-0.5, 3)
_KEYNESS_OF_A_COMPOUND = 1.0  # The reference lists only the parts of `write-ahead`, which are far commoner than it.
_USUAL_KEYNESS = 1.0
# In another language, a word counts as English if it is this many times as common in English, and at least this common.
_TIMES_AS_COMMON, _EVERYDAY_SHARE = 10, 5e-5
_KEYNESS_OF_A_CENTRAL_WORD = 0.8
_LETTERS_SHARED = 5
_LIKELY_TERMS = 200
_USUAL_BOND = 0.5
_SELDOM = 0.05  # Added to shares before their ratio is taken, so that differences between tiny shares are ignored.
_SMOOTHING = 2  # Uses at the usual rate that are added to a phrase's own.
_SHARE_IN_ANY_HEADING = 0.001  # A word that is this share of the text comes into a heading by chance.
_VERB_PRIOR_WEIGHT = 10
_LONGEST_SHORT_WORD, _LONGEST_ACRONYM = 3, 7
_WORDS_OF_PROSE = 3  # On either side. Tables, formulas and other languages have no function word so near.
_LETTERS_IN_AN_IDEOGRAPH = 3
_LATIN = re.compile(r"[a-z\u00df-\u024f\u1e00-\u1eff]")
_SHARE_OF_A_PASSING_WORD = 1 / 40_000  # A word below this share of the text is rare. In a short text, none is.
_MOST_IN_LOWER_CASE = 0.02  # Of the uses of a proper name.
_CODE = re.compile(r"[_.]|[a-z]{2}[A-Z]|[A-Z]{2}[a-z]{3}|[a-z]{3}\d|\d{3}")

Signals = dict[str, np.ndarray]


class CasedText(NamedTuple):
    """The sampled text in its original case. `tokens` are indices into `words`, and `opens` marks sentence starts."""

    words: Sequence[str]
    tokens: np.ndarray
    opens: np.ndarray


def term_scores(candidates: Candidates, signals: Signals, abbreviation_uses: np.ndarray) -> np.ndarray:
    """Score each candidate: its probability of being a term, by its `signals`, times a power of its usage.

    Usage is the geometric mean of its count and the number of stretches of the text that contain it, so that a word
    from one page counts for less than a word that is used throughout. `abbreviation_uses` is added to the usage.
    """
    runs = candidates.runs
    pairs = np.sort(runs.matches.terms.astype(np.int64) << 32 | runs.matches.starts // _WORDS_IN_A_STRETCH)
    stretches = np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] >> 32, minlength=len(runs.counts))
    uses = np.sqrt(runs.counts * stretches) * np.where(runs.sizes > 1, _PHRASE_USES, 1) + abbreviation_uses
    power = np.interp(np.log(len(candidates.tokens)), np.log(list(_POWER_BY_SIZE)), list(_POWER_BY_SIZE.values()))
    return np.asarray((_USES_ADDED + uses) ** power / (1 + np.exp(-_log_odds(signals))))


def term_signals(candidates: Candidates, words: CorpusWords, written: CasedText, is_abbreviated: np.ndarray) -> Signals:
    """Compute the signals that `WEIGHTS` names, each as an array with a value for each candidate.

    Signals that cannot be computed for the language are left out.
    """
    signals = _field_signals(candidates) | _unit_signals(candidates) | _noun_signals(candidates)
    signals |= _spelling_signals(candidates, written, is_abbreviated)
    in_paths = (words.values_of(words.typography.in_paths) / words.counts.clip(1)).clip(max=1)
    signals["code"] = np.maximum(signals["code"], candidates.content_word_values(in_paths).max(axis=1).data)
    signals |= {"heading": score_heading_use(candidates, words), "defined": is_defined(candidates, written.opens)}
    # A heading such as `Introduction` names no subject, unless the text defines it too.
    signals["heading"] = signals["heading"] * np.where(signals["defined"], 1, 1 - signals["generality"])
    signals["heading"] /= 1 + candidates.runs.counts / (_SHARE_IN_ANY_HEADING * len(candidates.tokens))
    odds = _log_odds(signals)
    signals["opens like a term"] = candidates.fits(odds >= np.sort(odds)[-_LIKELY_TERMS:][0])[0]
    return signals


def _log_odds(signals: Signals) -> np.ndarray:
    """Return each candidate's log odds of being a term: a bias plus the weighted sum of its signals."""
    return np.asarray(_LOG_ODDS_OF_NO_SIGNAL + sum(WEIGHTS[name] * values for name, values in signals.items()))


def _field_signals(candidates: Candidates) -> Signals:
    """Compute the signals of whether each candidate belongs to the text's field: keyness, meaning and script."""
    keyness = _word_keyness(candidates)
    centrality = np.log1p(candidates.classes.counts) * (keyness - _KEYNESS_OF_A_CENTRAL_WORD)
    meanings = score_meanings(candidates.words, np.flatnonzero(candidates.classes.is_content), centrality)
    return {
        "keyness": candidates.content_word_values(keyness).min(axis=1).data,
        "shared letters": candidates.content_word_values(_keyness_of_relatives(candidates, keyness)).mean(axis=1).data,
        "nearness": candidates.content_word_values(meanings.nearness).mean(axis=1).data,
        "generality": candidates.content_word_values(meanings.generality).mean(axis=1).data,
        "other script": candidates.content_word_values(_in_another_script(candidates)).mean(axis=1).data,
    }


def _in_another_script(candidates: Candidates) -> np.ndarray:
    """Return a mask of the words that are in Latin letters when the text mostly is not, or the other way round."""
    classes, is_latin = candidates.classes, np.array([bool(_LATIN.search(word)) for word in candidates.words])
    uses = classes.counts * (classes.is_function if classes.is_function.any() else classes.is_content)
    return np.asarray(is_latin != (2 * uses[is_latin].sum() > uses.sum()))


def _word_keyness(candidates: Candidates) -> np.ndarray:
    """Return each word's keyness for ranking, clipped to a fixed range.

    Without reference frequencies, it is estimated from the word's length and burstiness. With them, hyphenated words
    get a bonus, and everyday English words in another language are compared with English.
    """
    words, tokens = candidates.words, candidates.tokens
    if (keyness := candidates.word_keyness) is None:
        lengths = np.log(list(map(len, words)))
        places = np.flatnonzero(candidates.classes.is_content[tokens])
        keyness = lengths + burstiness(tokens[places], places, len(words), len(tokens), _WORDS_IN_A_STRETCH)
        keyness = _USUAL_KEYNESS + (keyness - keyness[tokens[places]].mean()) / 2
    else:
        keyness = keyness + _KEYNESS_OF_A_COMPOUND * np.array(["-" in word for word in words])
        if candidates.language != "en":
            # Texts in any language quote English, whose everyday words the language's own reference may lack.
            english = reference_frequencies("en", "small")
            own = reference_frequencies(candidates.language)
            rows = [
                row
                for row in np.flatnonzero(candidates.classes.is_content).tolist()
                if english.get(words[row], 0) > max(_TIMES_AS_COMMON * own.get(words[row], 0), _EVERYDAY_SHARE)
            ]
            shares = candidates.classes.counts[rows] / len(tokens)
            keyness[rows] = np.minimum(keyness[rows], np.log10(shares / [english[words[row]] for row in rows]))
    return np.asarray(np.clip(keyness, *_KEYNESS_RANGE))


def _keyness_of_relatives(candidates: Candidates, keyness: np.ndarray) -> np.ndarray:
    """Return, for each word, how far above the usual the keyness is of other words that share five letters with it.

    The letters must be consecutive, as in `bribe` and `bribery`.
    """
    numbers: dict[str, int] = {}
    pairs = [
        (row, numbers.setdefault(letters, len(numbers)))
        for row in np.flatnonzero(candidates.classes.is_content).tolist()
        for word in [candidates.words[row]]
        for letters in dict.fromkeys(word[at : at + _LETTERS_SHARED] for at in range(len(word) - _LETTERS_SHARED + 1))
    ]
    rows, runs = np.array(pairs, np.int64).reshape(-1, 2).T
    weights = np.log1p(candidates.classes.counts)[rows]
    excess = (keyness[rows] - _USUAL_KEYNESS) * weights
    of_others = (np.bincount(runs, excess)[runs] - excess) / (np.bincount(runs, weights)[runs] - weights + _SMOOTHING)
    return np.asarray(np.bincount(rows, of_others, len(keyness)) / np.bincount(rows, minlength=len(keyness)).clip(1))


def _unit_signals(candidates: Candidates) -> Signals:
    """Compute the signals of whether each candidate is one unit: its NPMI, length, nesting and repeated contexts."""
    runs = candidates.runs
    content_words = candidates.content_word_values(candidates.classes.counts).count(axis=1)
    return {
        "bond": np.where(runs.sizes > 1, runs.bonds - _USUAL_BOND, 0),
        "over two words": content_words > 2,
        "link": runs.sizes > content_words,
        "nested": (runs.nested / runs.counts) ** 2,
        "stock sentence": (candidates.surroundings()[1] - 1) / runs.counts,
    }


def _noun_signals(candidates: Candidates) -> Signals:
    """Compute the signals of whether each candidate is used as a noun phrase, from its neighbours and word class."""
    runs, classes, tokens = candidates.runs, candidates.classes, candidates.tokens
    firsts, lasts = runs.matches.starts, runs.matches.stops - 1

    def word_rates(flags: np.ndarray, usual: float) -> np.ndarray:
        """Return each word's rate of the per-token flag `flags`, smoothed towards `usual`."""
        return np.asarray(
            (np.bincount(tokens, flags, len(classes.counts)) + _SMOOTHING * usual) / (classes.counts + _SMOOTHING)
        )

    def excess_run_rates(flags: np.ndarray) -> np.ndarray:
        """Return each candidate's smoothed rate of the per-match flag `flags`, minus the overall rate."""
        return candidates.mean_over_matches(flags, flags.mean(), _SMOOTHING) - flags.mean()

    is_grammar = np.pad((classes.is_function & ~classes.is_label)[tokens], _WORDS_OF_PROSE)
    in_prose = np.any([is_grammar[at : at + len(tokens)] for at in range(2 * _WORDS_OF_PROSE + 1)], axis=0)
    ends = ~candidates.joinable
    usual = ends[lasts].mean()
    ending = candidates.mean_over_matches(ends[lasts], word_rates(ends, usual)[runs.last_words], _SMOOTHING)
    signals = {
        "ends a clause": np.log((ending + _SELDOM) / (usual + _SELDOM)),
        "outside prose": excess_run_rates(~in_prose[firsts] & ~in_prose[lasts]),
        "no noun": (runs.sizes == 1) * (1 - classes.noun[runs.last_words]),
    }
    if grammar := classes.grammar:
        conjunctions = classes.among(grammar.conjunctions)
        after_verb_words = candidates.follows(classes.among(grammar.before_verbs))
        as_verb = candidates.content_word_values(word_rates(after_verb_words, 0)).max(axis=1).data
        # `shared` is often a verb, but `shared object` is not. A phrase with many uses speaks for itself.
        own = candidates.mean_over_matches(after_verb_words[firsts], as_verb, _VERB_PRIOR_WEIGHT)
        signals |= {
            "in a list": excess_run_rates(
                candidates.follows(conjunctions)[firsts] | candidates.precedes(conjunctions)[lasts]
            ),
            "after a link": excess_run_rates(candidates.follows(classes.is_link)[firsts]),
            "verb": np.minimum(as_verb, own),
        }
    return signals


def _spelling_signals(candidates: Candidates, written: CasedText, is_abbreviated: np.ndarray) -> Signals:
    """Compute the signals from how each candidate is written: as a title, an acronym, a code identifier or a name."""
    runs, counts = candidates.runs, candidates.classes.counts
    firsts, lasts, is_word = runs.matches.starts, runs.matches.stops - 1, runs.sizes == 1
    used = np.flatnonzero(np.bincount(written.tokens))
    kinds = np.zeros((3, len(written.words)), bool)
    kinds[:, used] = np.array([_spelling_flags(written.words[row]) for row in used.tolist()]).T
    capital, acronym, code = kinds[:, written.tokens]

    def word_rates(flags: np.ndarray) -> np.ma.MaskedArray:
        """Return the rate of the per-token flag `flags` for each content word of each candidate, as a masked array."""
        return candidates.content_word_values(np.bincount(candidates.tokens, flags, len(counts)) / counts.clip(1))

    as_acronym = word_rates(acronym).max(axis=1).data
    is_name = word_rates(~capital).max(axis=1).data <= _MOST_IN_LOWER_CASE
    shortest = candidates.content_word_values(np.array(list(map(_weighted_length, candidates.words)))).min(axis=1).data
    is_unknown = np.zeros(len(counts), bool)
    if (reference := reference_frequencies(candidates.language)) and candidates.language not in NOUNS_HAVE_CAPITALS:
        rows = np.flatnonzero(candidates.classes.is_content).tolist()
        is_unknown[rows] = [candidates.words[row] not in reference and "-" not in candidates.words[row] for row in rows]
    is_rare = is_word & (runs.counts < _SHARE_OF_A_PASSING_WORD * len(candidates.tokens)) & ~is_abbreviated
    is_odd = is_name & (candidates.language not in NOUNS_HAVE_CAPITALS)
    if candidates.language == "en":
        nouns = english_lemmas()["noun"]
        is_odd |= [candidates.words[row].removesuffix("s") not in nouns for row in runs.last_words.tolist()]
    return {
        "in passing": is_rare & is_odd,
        "short": is_word * (shortest <= _LONGEST_SHORT_WORD) * (1 - as_acronym),
        "unknown name": is_name * candidates.content_word_values(is_unknown).any(axis=1).data * ~is_abbreviated,
        "abbreviated": is_abbreviated,
        "capitals": candidates.mean_over_matches(capital[firsts] & capital[lasts] & ~written.opens[lasts], 0, 0.5),
        "acronym": is_word * as_acronym,
        "code": word_rates(code).max(axis=1).data,
        "person": ~is_word * is_name * (as_acronym < 0.5),
    }


def _weighted_length(word: str) -> int:
    """Return a word's length, counting each character of Chinese, Japanese or Korean as three letters."""
    return len(word) * (_LETTERS_IN_AN_IDEOGRAPH if word >= FIRST_IDEOGRAPH else 1)


def _spelling_flags(word: str) -> tuple[bool, bool, bool]:
    """Return three flags: whether the word begins with a capital, is an acronym, and looks like a code identifier."""
    if word.isalpha() and word.islower():
        return False, False, False
    is_code = bool(_CODE.search(word))
    is_acronym = not is_code and len(word) <= _LONGEST_ACRONYM and 2 * sum(map(str.isupper, word)) > max(len(word), 2)
    return word[0].isupper(), is_acronym, is_code
