"""The `Task` type, and the settings and data from which tasks are built."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from lexigraft.console import quiet
from lexigraft.corpus.corpus import Corpus
from lexigraft.io.file_options import file_name, table_path
from lexigraft.io.sentence_pairs import SentencePairs, read_sentence_pairs
from lexigraft.io.sources import PathLike
from lexigraft.io.word_pairs import distinct_names, read_benchmarks
from lexigraft.lexicon.cache import LexiconCache
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.resources import packaged
from lexigraft.resources.catalogue import CATALOGUE, downloaded_files
from lexigraft.runs.settings.evaluation import EvaluationSettings
from lexigraft.scores.row import Row
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors

_DOWNLOADED_AS = {"simlex999.txt": "SimLex-999.txt", "wordsim353.tsv": "combined.csv"}


class Task(NamedTuple):
    """One evaluation task. `run(vectors, sample)` returns its score rows.

    `items` is the number of items, and is set only if the task is costly enough to sample. `words` are the words that
    it looks up. `items_of` has the words of each item, by data set, if its items are made of words.
    """

    name: str
    run: Callable[[Vectors, int | None], list[Row]]
    items: int | None = None
    words: Sequence[str] = ()
    items_of: Mapping[str, Sequence[Sequence[str]]] = MappingProxyType({})


class TaskData:
    """The evaluation settings, and the data that several tasks share.

    With `standard_data`, the standard similarity benchmarks are added to any that the user gives.
    """

    def __init__(
        self,
        settings: EvaluationSettings,
        vocabulary: Vocabulary,
        corpus: Corpus | None,
        standard_data: bool,
        lexicon_cache: LexiconCache | None,
        encoder: bool | PathLike = False,
    ) -> None:
        """Read the similarity benchmarks that the settings name, and set up the lexicons.

        For English, the standard benchmarks are added if no file is named or if `standard_data` is set, as it is in
        training. `encoder` selects a sentence encoder for the retrieval task.
        """
        self.in_training, self.encoder = standard_data, encoder
        self.settings, self.vocabulary, self.corpus = settings, vocabulary, corpus
        self.words = vocabulary.words
        self.language = corpus.settings.language if corpus else vocabulary.tokenizer.language
        lexicon_cache = lexicon_cache or LexiconCache(corpus.side_by_side if corpus else None)
        self._knowledge = Knowledge(self.language, settings.encoding, lexicon_cache).with_lexicons(settings.lexicon)
        # The standard sets are English.
        self.english = self.language == "en"
        files = list(map(Path, settings.similarity))
        needs_pairs = settings.tasks is None or {"similarity", "ranking"} & set(settings.tasks)
        if self.english and needs_pairs and (standard_data or not files):
            files += [file for file in _standard_similarity() if file.name not in {each.name for each in files}]
        self.benchmark_files = list(map(str, files))
        self.benchmarks = read_benchmarks(files, settings.encoding)

    @property
    def has_lexicon(self) -> bool:
        """Return whether there is a lexicon to evaluate with: a non-empty given one, or else WordNet for English."""
        if self.settings.lexicon:
            return len(self.lexicon) > 0
        return self.english

    @cached_property
    def sentence_pairs(self) -> list[SentencePairs]:
        """Read the sentence similarity benchmarks in the settings, and give them distinct names."""
        given = self.settings.sentences
        names = distinct_names(list(map(table_path, given)))
        return [
            replace(read_sentence_pairs(each, self.settings.encoding), name=name) for each, name in zip(given, names)
        ]

    @property
    def lexicon_name(self) -> str:
        return " and ".join(map(file_name, self.settings.lexicon)) or "wordnet"

    @cached_property
    def lexicon(self) -> Lexicon:
        """Return the given lexicons merged into one, or WordNet if none was given."""
        if self._knowledge.named:
            return self._knowledge.merged_lexicon()
        with quiet():  # WordNet's summary would wrongly suggest that the vectors were made with it.
            return self._knowledge.with_default_wordnet().merged_lexicon()


def sampled_task(name: str, score: Callable[..., list[Row]], data: Any, items: int, seed: int) -> Task:
    """Build a task that can run on a sample of its `items`. It calls `score(vectors, data, sample, seed)`."""
    return Task(
        name,
        lambda vectors, sample: add_sample_note(score(vectors, data, sample, seed), sample, items),
        items,
        data.words,
    )


def add_sample_note(rows: list[Row], sample: int | None, items: int) -> list[Row]:
    """Add a note to each row that it comes from a sample, if `sample` is smaller than the number of `items`."""
    if sample is None or sample >= items:
        return rows
    remark = f"from a sample of {sample:,} of its {items:,} items"
    return [replace(row, note="; ".join(filter(None, (row.note, remark)))) for row in rows]


def _standard_similarity() -> list[Path]:
    """Return the paths of the packaged and the downloaded similarity benchmarks, without duplicates."""
    fetched = [file for name, each in CATALOGUE.items() if each.kind == "similarity" for file in downloaded_files(name)]
    bundled = packaged.similarity_sets()
    copies = [_DOWNLOADED_AS[file.name] for file in bundled]
    return [*bundled, *(file for file in fetched if file.name not in copies)]
