"""A run's text: preparing it, finding it again, and noticing that it has changed."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from lexigraft.console import counted, log, quiet
from lexigraft.corpus.corpus import STORE_FILES, Corpus, is_corpus, read_terms
from lexigraft.corpus.phrases import lexicon_of_terms
from lexigraft.corpus.prepare import (
    earlier_corpus,
    open_corpus,
    open_documents,
    prepare_corpus,
    prepared_path,
    settings_like,
    with_terms,
)
from lexigraft.corpus.readers.hugging_face import HUB_PREFIX
from lexigraft.corpus.readers.inputs import CorpusInput, Inputs
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError, TooLittleText, require
from lexigraft.io.file_options import split_options
from lexigraft.io.guard import note_inputs
from lexigraft.io.sources import PathLike, files_under
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.runs.folder import RunFolder
from lexigraft.runs.lexicons import knowledge_of, open_lexicons
from lexigraft.runs.recipe import Recipe, load_recipe
from lexigraft.text.vocabulary import Vocabulary

# Preparing has already used these up, or has discarded what they would keep.
_SETTLED = ("tokenizer", "format", "text_column", "encoding", "word_rules", "documents", "skip_unreadable")
_LOSSY = ("lowercase", "drop_punctuation", "mask_digits", "drop_repeats")


class RunText:
    """The text of one run: the corpus that it was trained on, and its source as that is now."""

    def __init__(self, folder: RunFolder, identity: dict[str, Any], recipe: Callable[[], Recipe]) -> None:
        self._folder, self._identity, self._recipe, self._record = folder, identity, recipe, identity["text"]
        self._current: tuple[object, Corpus] | None = None

    def current(self) -> Corpus:
        """Return the corpus of the source as it is now, and say if that differs from what the run was trained on."""
        state = self.file_states()
        if self._current is None or self._current[0] != state:
            corpus = self.changed()[1] or self.unchanged()
            self._current = state, corpus
        note_inputs(self._current[1].path / name for name in STORE_FILES)
        return self._current[1]

    def with_every_sentence(self) -> Corpus:
        """Return the current corpus with the sentences that were too short to train on, if the source is at hand."""
        corpus = self.current()
        if corpus.settings.min_sentence_length == 1 or not self.file_states():
            return corpus
        with quiet():
            return self._read_again(min_sentence_length=1).noted()

    def changed(self) -> tuple[str, Corpus | None]:
        """Warn if the source has changed, and then return a digest of its files and its corpus."""
        paths = self._paths("paths")
        if not (paths and self.file_states()):
            if self.is_gone:
                log.warning("%s is gone, so the copy that was stored for %s is used.", self.names, self._folder.path)
            return "", None
        digest = Inputs(paths, self._recipe().corpus).source_digest
        if digest is None or digest == self._record["source_digest"]:
            return "", None
        now, stored = self._read_again(), next(self._matching(self._stored()), None)
        if stored and stored.facts.documents and now.facts.documents:
            differences = _differences(stored, now)
        else:  # With no copy to compare with, only a recorded digest or other words show a change.
            same = not self._record["source_digest"] and now.fingerprint == self._identity["inputs"]["corpus"]
            differences = "" if same else "its files differ"
        if not differences:
            return "", None
        # An earlier release kept no digest, and its readers differ from today's.
        cause = "has changed" if self._record["source_digest"] else "has changed, or is read in a newer way,"
        log.warning(
            "%s %s since %s was trained: %s. The text is read as it is now, and the vectors are unchanged.",
            self.names, cause, self._folder.path, differences,
        )  # fmt: skip
        return digest, now

    @property
    def is_gone(self) -> bool:
        """Return whether the run names files of text, and none of them is left."""
        return not self.file_states() and any(not each.startswith(HUB_PREFIX) for each in self._record["paths"])

    def file_states(self) -> tuple[tuple[object, ...], ...]:
        """Return each source file's path, size and times, which are far quicker to get than its content."""
        return file_states(self.paths)

    @property
    def paths(self) -> list[str]:
        """Return the paths of the source that are still there, each where it now is."""
        return self._paths("paths")

    @property
    def settings(self) -> CorpusSettings:
        return self._recipe().corpus

    def with_earlier(self) -> list["RunText"]:
        """Return the texts of the runs that this one was continued from, oldest first, and then its own."""
        if (records := self._record.get("earlier")) is None:  # Its recipe still names the run before it.
            records = earlier_texts(self._recipe().continue_from)

        def text_of(record: dict[str, Any]) -> RunText:
            identity = self._identity | {"text": record, "inputs": {"corpus": record["fingerprint"]}, "derived": {}}
            settings = CorpusSettings(**record["settings"])
            return RunText(self._folder, identity, lambda: replace(self._recipe(), corpus=settings))

        return [*map(text_of, records), self]

    def portable_record(self) -> dict[str, Any]:
        """Describe this text so that another run finds it, even once this run is gone."""
        corpus = self._record["corpus"]
        return {
            "paths": self.paths or self._record["paths"],
            "given": [],
            "source_digest": self._record["source_digest"],
            "corpus": corpus and self._folder.place_of(corpus, self._identity),
            "fingerprint": self._identity["inputs"]["corpus"],
            "settings": asdict(self.settings),
        }

    def trained(self) -> Corpus:
        """Return the very corpus that the run was trained on, prepared again if need be."""
        for candidates in (self._stored, self._prepared_again):
            if corpus := next(self._matching(candidates()), None):
                return corpus
        cause = f"its text, {self.names}, is gone or has changed" if self.names else "it records no paths of its text"
        raise LexigraftError(f"The corpus of {self._folder.path} is not at hand, and {cause}. Name the --corpus.")

    def reading_options(self, given: object) -> dict[str, Any]:
        """Return the options by which the run found its text in a table, if `given` stands in for that one."""
        in_memory = not isinstance(given, str | os.PathLike | list | tuple) and not self._record["paths"]
        return {"text_column": self._recipe().corpus.text_column} if in_memory else {}

    @property
    def names(self) -> str:
        return ", ".join((self._paths("paths") or self._record["paths"])[:3])

    def _paths(self, kind: str) -> list[str]:
        """Return the recorded paths that are still there, each where it now is."""
        found = []
        for recorded in self._record[kind]:
            name = split_options(recorded)[0]
            if recorded.startswith(HUB_PREFIX):
                found.append(recorded)
            elif os.path.exists(place := self._folder.place_of(name, self._identity)):
                found.append(place + recorded.removeprefix(name))
        return found

    def unchanged(self) -> Corpus:
        """Return the corpus of a source that has not changed, or that is gone."""
        if not self.file_states():
            return self.trained()
        return next(self._matching(self._stored()), None) or self._read_again()

    def _read_again(self, **changes: Any) -> Corpus:
        """Cut the source as the run's text was cut, apart from `changes`, but without parsing it again."""
        settings, terms = replace(self._recipe().corpus, annotate="none", **changes), terms_of(self._folder)
        return _however_small(open_documents, self._paths("paths"), settings, terms)

    def _matching(self, candidates: Iterator[Corpus]) -> Iterator[Corpus]:
        return (each for each in candidates if each.fingerprint == self._identity["inputs"]["corpus"])

    def _stored(self) -> Iterator[Corpus]:
        if not (recorded := self._record["corpus"]):
            facts = {"fingerprint": self._identity["inputs"]["corpus"]}
            yield from filter(None, [earlier_corpus(None, facts, self._recipe().corpus)])
        elif is_corpus(path := Path(self._folder.place_of(recorded, self._identity))):
            with suppress(LexigraftError):
                yield Corpus(path)

    def _prepared_again(self) -> Iterator[Corpus]:
        recipe = self._recipe()
        if given := self._paths("given"):
            log.info("The corpus of %s is gone, so it is prepared again.", self._folder.path)
            with suppress(LexigraftError):
                with quiet():
                    lexicons = open_lexicons(recipe, knowledge_of(recipe)) if recipe.data.join_terms else []
                lexicons += terms_of(RunFolder(recipe.continue_from)) if recipe.continue_from else []
                yield corpus_for(given, recipe, self._identity["derived"], lexicons)
        if paths := self._paths("paths"):  # A lexicon may be gone too. The run has kept its terms.
            with suppress(LexigraftError):
                file = self._folder.terms
                terms = [lexicon_of_terms(read_terms(file), ["lexicon"])] if file.is_file() else []
                yield open_corpus(paths, recipe.corpus, terms)


def file_states(paths: Iterable[str]) -> tuple[tuple[object, ...], ...]:
    """Return the path, the size and the times of each file under these paths."""
    names = (split_options(path)[0] for path in paths if not path.startswith(HUB_PREFIX))
    files = [file for name in names for file in files_under(name, lambda error: None) if os.path.exists(file)]
    return tuple((file, (status := file.stat()).st_size, status.st_mtime_ns, status.st_ctime_ns) for file in files)


def earlier_texts(continued: PathLike | None) -> list[dict[str, Any]]:
    """Describe the texts that a run takes over from the one that it continues, if that is there."""
    if continued is None or not (folder := RunFolder(continued)).resumable:
        return []
    texts = RunText(folder, folder.identity(), lambda: load_recipe(folder.config)).with_earlier()
    return [each.portable_record() for each in texts]


def read_like(given: CorpusInput | Corpus, vocabulary: Vocabulary, **options: Any) -> Corpus:
    """Open any text with the tokeniser that cut the vocabulary's own, and with its terms of several words joined."""
    terms = Lexicon()
    for word in vocabulary.words:
        if "_" in word:
            terms.number(word)
    return open_documents(given, settings_like(vocabulary, **options), [terms] if terms.keys else [])


def terms_of(run: RunFolder) -> list[Lexicon]:
    """Return the run's terms of several words, so that another text joins them too, however rare they are in it."""
    if not run.terms.is_file() or not (terms := read_terms(run.terms)):
        return []
    lexicon = lexicon_of_terms(terms, ("lexicon", "text"))
    lexicon.has_vectors = True
    return [lexicon]


def corpus_for(given: CorpusInput | Corpus, recipe: Recipe, asked: dict[str, Any], lexicons: list[Lexicon]) -> Corpus:
    """Prepare raw input as the recipe says. A prepared corpus changes only by the options `asked` for."""
    if not prepared_path(given):
        return (_further_text if recipe.continue_from else open_corpus)(given, recipe.corpus, lexicons)
    corpus = open_corpus(given, recipe.corpus)
    changes = {name: value for name, value in asked.items() if vars(corpus.settings)[name] != value}
    for name, value in changes.items():
        require(
            _can_change(name, value),
            f"{corpus.path} was prepared with {name} {vars(corpus.settings)[name]}. "
            "Prepare the text again to change that.",
        )
    if not changes:
        return with_terms(corpus, lexicons)
    settings = replace(corpus.settings, **{"subset": 1.0, **changes})
    return prepare_corpus(corpus.path, None, settings, False, lexicons)


def _further_text(given: Any, settings: CorpusSettings, lexicons: list[Lexicon]) -> Corpus:
    """Prepare a continued run's text, which need not have common words, since the run has its words already."""
    given = list(given) if isinstance(given, Iterator) else given
    return _however_small(open_corpus, given, settings, lexicons)


def _however_small(
    opener: Callable[..., Corpus], given: CorpusInput, settings: CorpusSettings, lexicons: list[Lexicon]
) -> Corpus:
    """Open a text, and keep all its words if too few of them are common."""
    try:
        return opener(given, settings, lexicons)
    except TooLittleText:
        return opener(given, replace(settings, min_count=1), lexicons)


def _can_change(name: str, value: Any) -> bool:
    return name not in _SETTLED and (value or name not in _LOSSY)


def _differences(before: Corpus, now: Corpus) -> str:
    old, new = ({each.id: (hash(each.text), each.columns) for each in corpus.documents} for corpus in (before, now))
    return described_changes(old, new)


def described_changes(old: Mapping[str, tuple[object, object]], new: Mapping[str, tuple[object, object]]) -> str:
    """Say how many documents were added, removed and edited. Each id has what stands for its words and its columns."""
    both = [id for id in new if id in old]
    changes = {
        "added": [id for id in new if id not in old],
        "removed": [id for id in old if id not in new],
        "with other words": [id for id in both if old[id][0] != new[id][0]],
        "with other columns": [id for id in both if old[id][1] != new[id][1]],
    }
    return ", ".join(f"{counted(len(ids), 'document')} {how} (first: {ids[0]})" for how, ids in changes.items() if ids)
