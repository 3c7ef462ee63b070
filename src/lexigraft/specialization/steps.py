"""Applying one method and one lexicon to a set of vectors."""

import numpy as np

from lexigraft.console import log
from lexigraft.errors import require
from lexigraft.evaluation.word_pairs import hold_out
from lexigraft.lexicon.links import Links, link_rows
from lexigraft.lexicon.loading import LexiconInput, load_lexicon, load_one_way
from lexigraft.lexicon.relations import Relation
from lexigraft.skipgram.settings import check_partition
from lexigraft.specialization.settings import SpecializeSettings
from lexigraft.vectors.table import Vectors, unit_length

# Frequent words choose the dimensions to keep, since rare words' vectors are mostly noise.
_WORDS_FOR_AXES = 20_000


class Step:
    """A lexicon linked to `words`. `lexicon` takes the place of those that `settings` names."""

    def __init__(
        self,
        settings: SpecializeSettings,
        words: list[str],
        lexicon: LexiconInput | None = None,
        encoding: str | None = None,
    ) -> None:
        self._settings, language = settings, settings.language or "en"
        given = settings.lexicon if lexicon is None else lexicon
        if settings.one_way:
            self.lexicon = load_one_way(given, encoding)
        else:
            self.lexicon = load_lexicon(given, language=language, encoding=encoding)
        hold_out(self.lexicon, settings.exclude_pairs, settings.exclude_words)
        repels = settings.method == "attract-repel"

        def links(relation: Relation) -> Links:
            stemming = language if settings.inflections else None
            return link_rows(self.lexicon, words, relation, language=stemming, skip_function_words=stemming == "en")

        self._synonyms = links("synonyms")
        self._antonyms = links("antonyms").pairs() if repels else np.zeros((0, 2), np.int64)
        require(
            len(self._synonyms.targets) or len(self._antonyms),
            f"The lexicon links no two of the {len(words):,} words that have vectors ({', '.join(words[:5])}, ...) "
            f"as synonyms{' or antonyms' * repels}. Check its language and spelling.",
        )

    def apply(self, vectors: Vectors, seed: int) -> Vectors:
        """New vectors, with the same keys in the same order."""
        settings, original = self._settings, vectors.rows(slice(None))
        linked = len(np.union1d(np.flatnonzero(self._synonyms.degrees), self._antonyms))
        log.info(
            "Specialising by %s: the lexicon links %s of %s words.",
            settings.method,
            f"{linked:,}",
            f"{len(vectors):,}",
        )
        width = check_partition(settings.partition, vectors.dim)
        start = unit_length(original[:, :width])
        moved = self._moved(start, seed)
        require(
            np.isfinite(moved).all(),
            f"Specialisation diverged. Lower learning_rate, which is {settings.learning_rate}.",
        )
        if width:
            # The part keeps its length, and so its weight in the whole vector.
            moved = np.hstack([moved * np.linalg.norm(original[:, :width], axis=1, keepdims=True), original[:, width:]])
        elif settings.keep:
            moved = joined(start, unit_length(moved), settings.keep)
        return Vectors(vectors.words, moved, partition=width)

    def _moved(self, start: np.ndarray, seed: int) -> np.ndarray:
        settings = self._settings
        if settings.method == "retrofit":
            from lexigraft.specialization.retrofitting import retrofit

            return retrofit(start, self._synonyms, settings.passes, settings.alpha, settings.beta)
        if settings.method == "skipgram":
            from lexigraft.specialization.second_stage import skipgram_stage

            return skipgram_stage(start, self._synonyms.pairs(), settings, seed)
        from lexigraft.specialization.attract_repel import attract_repel

        # A pair listed as both is taken for antonyms, since thesauri often mistake those for synonyms.
        synonyms, antonyms = (
            np.unique(np.sort(pairs) @ [len(start), 1]) for pairs in (self._synonyms.pairs(), self._antonyms)
        )
        pairs = (np.column_stack(np.divmod(keys, len(start))) for keys in (np.setdiff1d(synonyms, antonyms), antonyms))
        return attract_repel(start, next(pairs), next(pairs), settings, seed)


def joined(original: np.ndarray, moved: np.ndarray, keep: float) -> np.ndarray:
    """Both side by side, projected onto as many principal axes as one of them has dimensions."""
    both = np.hstack([original * np.float32(keep**0.5), moved * np.float32((1 - keep) ** 0.5)])
    frequent = both[:_WORDS_FOR_AXES].astype(np.float64)
    axes = np.linalg.eigh(frequent.T @ frequent)[1][:, ::-1][:, : original.shape[1]]
    return np.asarray(both @ axes.astype(np.float32))
