"""Write a seeded text of any length whose vocabulary grows as real text's does.

    python scripts/generate_text.py FOLDER WORDS [--seed 0]

Words are drawn by Zipf's law, with a steeper tail past the commonest 120,000 (Gerlach and Altmann 2013). So the
vocabulary grows with the power 0.59 of the text, and a billion words have over 2M that occur five times. The
commonest are English words, so that WordNet and the benchmarks find them, and the rest are made of syllables. Some
draws give a fixed phrase. The order of words means nothing, so the text tests size and not quality.
"""

import argparse
import lzma
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numba import njit

from lexigraft.cores import usable_cores
from lexigraft.lexicon.synsets import packaged_terms
from lexigraft.randomness import random_below, random_bits
from lexigraft.resources.packaged import DEMO_TEXT

HEAD, TAIL_POWER, SHIFT = 120_000, 1.7, 2.7
SHARE_OF_PHRASES = 0.03
WORDS_IN_A_FILE = 10_000_000
CONSONANTS, VOWELS = (np.frombuffer(each, np.uint8) for each in (b"bcdfghjklmnprstvwxyz", b"aeiou"))
SPACE, COMMA, STOP, NEWLINE = b" ,.\n"


def english_words() -> tuple[np.ndarray, np.ndarray]:
    """Return the letters of English words in one array, commonest word first, and where each word begins."""
    seen = Counter(re.findall("[a-z]+", lzma.decompress(DEMO_TEXT.read_bytes()).decode().lower()))
    listed = sorted(term for term in packaged_terms() if term.isascii() and term.isalpha() and term not in seen)
    words = [word for word, _ in seen.most_common()] + np.random.default_rng(0).permutation(listed).tolist()
    return np.frombuffer("".join(words).encode(), np.uint8), np.cumsum([0, *map(len, words)])


@njit
def uniform(bits):
    return (np.int64(bits >> np.uint64(11)) + 0.5) * 2.0**-53


@njit
def rank_of(bits):
    """Turn random bits into a word's rank, by the inverse of the distribution function."""
    head, tail = np.log(HEAD / SHIFT), 1 / (TAIL_POWER - 1)
    mass = uniform(bits) * (head + tail)
    rank = SHIFT * np.exp(mass) if mass < head else HEAD * (1 - (mass - head) / tail) ** -tail
    return int(min(rank, 1e12) - SHIFT)


@njit
def spell(rank, letters, starts, text, end):
    if rank < len(starts) - 1:
        for place in range(starts[rank], starts[rank + 1]):
            text[end], end = letters[place], end + 1
        return end
    while rank:
        text[end], text[end + 1] = CONSONANTS[rank % 20], VOWELS[rank // 20 % 5]
        rank, end = rank // 100, end + 2
    return end


@njit(nogil=True)
def make_text(words, seed, letters, starts):
    """Generate a text of this many words, in lines of about ten sentences of about twenty words."""
    text = np.empty(12 * words + 1000, np.uint8)
    end = made = draws = 0
    opening = True
    while made < words:
        first, draws = end, draws + 3
        rank, size = rank_of(random_bits(seed, draws)), 1
        is_phrase = uniform(random_bits(seed, draws + 1)) < SHARE_OF_PHRASES
        if is_phrase:
            size = 2 + (rank % 4 == 0)
        for part in range(size):
            word = 500 + random_below(random_bits(rank, part), 50_000) if is_phrase else rank
            end = spell(word, letters, starts, text, end)
            text[end], end = SPACE, end + 1
        text[first] -= 32 * opening
        mark, made = random_below(random_bits(seed, draws + 2), 200), made + size
        opening = mark < 10 and not opening
        if opening or mark > 188:
            text[end - 1], text[end] = STOP if opening else COMMA, NEWLINE if mark == 0 else SPACE
            end += 1
    return text[:end]


def generate(folder: Path, words: int, seed: int = 0) -> None:
    folder.mkdir(parents=True)
    english = english_words()

    def write(first: int) -> None:
        text = make_text(min(WORDS_IN_A_FILE, words - first), (seed << 40) + first, *english)
        text.tofile(folder / f"{first // WORDS_IN_A_FILE:04}.txt")

    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(write, range(0, words, WORDS_IN_A_FILE)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("words", type=float)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    generate(arguments.folder, int(arguments.words), arguments.seed)
