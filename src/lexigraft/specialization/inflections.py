"""Making inflection regular: a form lies from its lemma as the other forms with its ending do from theirs."""

from collections import Counter
from typing import Any

import numpy as np
from scipy import sparse

from lexigraft.specialization.smoothing import pulled, scaled

_FEWEST_FORMS_OF_A_RULE = 10


def regularized(rows: np.ndarray, forms: Any, words: list[str], shares: np.ndarray) -> np.ndarray:
    """`forms` has a row for each lemma. Each form adds its `shares` of its lemma plus its ending's mean offset."""
    pairs = forms.tocoo()
    endings = [_ending(words[lemma], words[form]) for lemma, form in zip(pairs.row.tolist(), pairs.col.tolist())]
    common = [ending for ending, count in Counter(endings).items() if count >= _FEWEST_FORMS_OF_A_RULE]
    numbers = {ending: number for number, ending in enumerate(common, 1)}
    # Irregular forms share rule 0, which has no offset.
    rules, shape = np.array([numbers.get(ending, 0) for ending in endings], np.int32), (len(common) + 1, len(rows))
    by_form, by_lemma = (sparse.csr_array((pairs.data, (rules, side)), shape) for side in (pairs.col, pairs.row))
    offsets = scaled(1 / np.maximum(by_form.sum(axis=1), 1e-6), by_form - by_lemma) @ rows
    offsets[0] = 0
    pull = scaled(shares / np.maximum(forms.sum(axis=0), 1), sparse.hstack([forms.T, by_form.T]))
    return pulled(rows, pull, np.vstack([rows, offsets]), in_place=True)


def _ending(lemma: str, form: str) -> str:
    shared = next((place for place, (a, b) in enumerate(zip(lemma, form)) if a != b), len(lemma))
    return form[shared:][-2:]
