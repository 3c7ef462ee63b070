"""The stages that move words. Each takes rows of unit length, which it may overwrite, and returns such rows.

In the formulas, `x` is a word's row and `n` its count. Each result is scaled to unit length again.
"""

from collections import Counter

import numpy as np
from scipy.sparse import csr_array, diags_array

from lexigraft.kernels.sparse_rows import weighted_sums
from lexigraft.specialization.grafting.graph import LinkMatrices, averaging_matrix, scale_rows
from lexigraft.specialization.spaces import normalize
from lexigraft.vectors.spelling import FittedSpelling

# A word that was seen this often takes half as much from its spelling as an unseen one.
_SPELT_COUNT = 100
# A form that a lexicon lists, such as `building`, has a meaning of its own, and follows its lemma less.
_SHARE_OF_A_LISTED_FORM = 0.3
_FEWEST_FORMS_OF_A_RULE = 10
_BINDING_ROUNDS = 2


def with_spelling(rows: np.ndarray, spelling: FittedSpelling, counts: np.ndarray, weight: float) -> np.ndarray:
    """Add the vector that a word's spelling predicts: `x + weight / (1 + n / 100) * spelt`.

    Only the first rows, to which `spelling` was fitted, are returned.
    """
    spelt = spelling.predict_from_spelling(rows)
    spelt *= (weight / (1 + counts[: len(spelt), None] / _SPELT_COUNT)).astype(np.float32)
    spelt += rows[: len(spelt)]
    return normalize(spelt)


def with_forms(rows: np.ndarray, forms: csr_array, counts: np.ndarray, weight: float) -> np.ndarray:
    """Add each lemma's inflected forms to its row: `x + weight * sum(log(1 + n_form) / log(1 + n) * form)`."""
    evidence = np.log1p(counts).astype(np.float32)
    by_evidence = scale_rows(evidence, forms.T).T
    return _pull_rows(rows, scale_rows(weight / evidence, by_evidence))


def smooth_rows(rows: np.ndarray, links: LinkMatrices, by_definitions: np.ndarray, by_links: float) -> np.ndarray:
    """Move each word toward its lexicon neighbours: `x + by_definitions * (defining + defined) + by_links * related`.

    The three are weighted means of the words that define it, that it defines, and that are related to it. Two rounds
    are run, which reaches the words that define the defining words.
    """
    pull = scale_rows(by_definitions, averaging_matrix(links.defined) + averaging_matrix(links.defined.T))
    pull += by_links * averaging_matrix(links.related)
    return _pull_rows(rows, pull, rounds=2)


def with_endings(rows: np.ndarray, forms: csr_array, words: list[str], listed: np.ndarray, weight: float) -> np.ndarray:
    """Make inflection regular: a form becomes `x + weight * (lemma + the mean offset of its ending)`.

    Forms that have a lexicon entry of their own, which the mask `listed` marks, move less.
    """
    if not (weight and forms.nnz):
        return rows
    pairs = forms.tocoo()
    endings = [_ending(words[lemma], words[form]) for lemma, form in zip(pairs.row.tolist(), pairs.col.tolist())]
    common = [ending for ending, count in Counter(endings).items() if count >= _FEWEST_FORMS_OF_A_RULE]
    numbers = {ending: number for number, ending in enumerate(common, 1)}
    # Irregular forms share rule 0, which has no offset.
    rules, shape = np.array([numbers.get(ending, 0) for ending in endings], np.int32), (len(common) + 1, len(rows))
    by_form, by_lemma = (csr_array((pairs.data, (rules, side)), shape) for side in (pairs.col, pairs.row))
    offsets = scale_rows(1 / np.maximum(by_form.sum(axis=1), 1e-6), by_form - by_lemma) @ rows
    offsets[0] = 0
    shares = weight * np.where(listed, _SHARE_OF_A_LISTED_FORM, 1)
    shares = shares / np.maximum(forms.sum(axis=0), 1)
    inflected = np.unique(pairs.col)
    return _pull_rows(
        rows, scale_rows(shares, forms.T), added=(inflected, scale_rows(shares, by_form.T)[inflected] @ offsets)
    )


def with_trust(rows: np.ndarray, synonyms: csr_array, counts: np.ndarray, weight: float) -> np.ndarray:
    """Move each word `weight` of the way to the centre of itself and its trusted synonyms, in each of two rounds.

    In that centre, each word has the weight `n ** 0.25`.
    """
    if not synonyms.nnz:
        return rows
    masses = counts**0.25
    weighted = synonyms @ diags_array(masses.astype(np.float32))
    totals = weighted.sum(axis=1)
    shares = weight * totals / (totals + masses)
    pull = scale_rows(shares / (1 - shares) / np.maximum(totals, 1e-12), weighted)
    for _ in range(_BINDING_ROUNDS):
        rows = _pull_rows(rows, pull)
    return rows


def _ending(lemma: str, form: str) -> str:
    """Return up to the last two letters of what `form` has after the prefix that it shares with `lemma`."""
    shared = next((place for place, (a, b) in enumerate(zip(lemma, form)) if a != b), len(lemma))
    return form[shared:][-2:]


def _pull_rows(
    rows: np.ndarray, pull: csr_array, rounds: int = 1, added: tuple[np.ndarray, np.ndarray] | None = None
) -> np.ndarray:
    """Set each row to the normalised `x + pull @ rows` in place, `rounds` times, and return `rows`.

    `x` is the row before the first round. Only the rows that move are copied. `added` is a pair: the indices of the
    rows to move, and vectors to add to their `x`.
    """
    moved = np.flatnonzero(np.diff(pull.indptr)) if added is None else added[0]
    start, own = rows[moved] if added is None else rows[moved] + added[1], csr_array(pull[moved], dtype=np.float32)
    for _ in range(rounds):
        sums = weighted_sums(own, rows)
        sums += start
        rows[moved] = normalize(sums)
    return rows
