"""Rebuild the small English vectors that ship in the package, as the pivot of `translate`.

lexigraft train WIKIPEDIA --config best --out RUN
python scripts/build_english_vectors.py RUN
"""

import sys

import numpy as np

import lexigraft
from lexigraft.lexicon.synsets import packaged_terms
from lexigraft.resources.packaged import ENGLISH_VECTORS
from lexigraft.specialization.spaces import whiten_rows
from lexigraft.vectors.english import LEVELS, STEP

WORDS = 28_000
DIMENSIONS = 192
# Beyond these, only WordNet's lemmas are kept. An inflected translation finds its lemma.
COMMONEST = 1500


def main(run: str) -> None:
    vectors, lemmas = lexigraft.load_vectors(run), packaged_terms()
    rows = [row for row, word in enumerate(vectors.words) if word[0].isalpha() and (row < COMMONEST or word in lemmas)]
    units = whiten_rows(vectors.unit_rows(rows[:WORDS]), 0)
    reduced = units @ np.linalg.eigh(units.T @ units)[1][:, ::-1][:, :DIMENSIONS]
    spreads = reduced.std(axis=0)
    levels = np.clip(np.floor(reduced / spreads / STEP + LEVELS / 2), 0, LEVELS - 1).astype(np.uint8)
    first, second = np.hsplit(levels, 2)
    words = np.frombuffer("\n".join(vectors.words[row] for row in rows[:WORDS]).encode(), np.uint8)
    np.savez_compressed(ENGLISH_VECTORS, words=words, levels=first * LEVELS + second, spreads=spreads)
    print(f"{ENGLISH_VECTORS}: {len(levels):,} words, {ENGLISH_VECTORS.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(*sys.argv[1:])
