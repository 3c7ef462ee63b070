"""Functions and a class that prepare a run's text, find it again later, and detect changes to it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from lexigraft.console import log, pluralize, quiet
from lexigraft.corpus.corpus import STORE_FILES, Corpus, is_corpus, read_terms
from lexigraft.corpus.phrases import lexicon_of_terms
from lexigraft.corpus.prepare import (
    find_older_corpus,
    join_new_terms,
    open_corpus,
    open_documents,
    prepare_corpus,
    prepared_path,
    settings_like,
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

# On a prepared corpus, the first options cannot change. The second cannot be turned off, since they discarded text.
_FIXED_OPTIONS = ("tokenizer", "format", "text_column", "encoding", "word_rules", "documents", "skip_unreadable")
_LOSSY_OPTIONS = ("lowercase", "drop_punctuation", "mask_digits", "drop_repeats")


class RunText:
    """The text of one run: the corpus that it was trained on, and its source as that is now."""

    def __init__(self, folder: RunFolder, identity: dict[str, Any], recipe: Callable[[], Recipe]) -> None:
        self._folder, self._identity, self._recipe, self._record = folder, identity, recipe, identity["text"]
        self._current: tuple[object, Corpus] | None = None

    def current(self) -> Corpus:
        """Return the corpus of the source files as they are now, with a warning if they changed since training.

        The result is cached until a file's size or times change.
        """
        state = self.file_states()
        if self._current is None or self._current[0] != state:
            corpus = self.changed()[1] or self.unchanged()
            self._current = state, corpus
        note_inputs(self._current[1].path / name for name in STORE_FILES)
        return self._current[1]

    def with_every_sentence(self) -> Corpus:
        """Return the current corpus, including the sentences too short to train on if the source files still exist."""
        corpus = self.current()
        if corpus.settings.min_sentence_length == 1 or not self.file_states():
            return corpus
        with quiet():
            return self._read_again(min_sentence_length=1).register_as_input()

    def changed(self) -> tuple[str, Corpus | None]:
        """Check whether the source files have changed since training, and warn if they have or are gone.

        Return their new digest and corpus if they have changed, and otherwise `("", None)`.
        """
        paths = self._paths("paths")
        if not (paths and self.file_states()):
            if self.is_gone:
                log.warning("%s is gone, so the copy that was stored for %s is used.", self.names, self._folder.path)
            return "", None
        digest = Inputs(paths, self._recipe().corpus).source_digest
        if digest is None or digest == self._record["source_digest"]:
            return "", None
        now, stored = self._read_again(), next(self._with_run_fingerprint(self._stored_corpora()), None)
        if stored and stored.facts.documents and now.facts.documents:
            differences = _describe_differences(stored, now)
        else:  # With no copy to compare with, only a recorded digest or other words show a change.
            same = not self._record["source_digest"] and now.fingerprint == self._identity["inputs"]["corpus"]
            differences = "" if same else "its files differ"
        if not differences:
            return "", None
        # An earlier release kept no digest, and its readers differ from today's.
        cause = "has changed" if self._record["source_digest"] else "has changed, or this release reads it differently,"
        log.warning(
            "%s %s since %s was trained: %s. The text is read as it is now, and the vectors are unchanged.",
            self.names, cause, self._folder.path, differences,
        )  # fmt: skip
        return digest, now

    @property
    def is_gone(self) -> bool:
        """Return whether the run was trained on local files, none of which still exists."""
        return not self.file_states() and any(not each.startswith(HUB_PREFIX) for each in self._record["paths"])

    def file_states(self) -> tuple[tuple[object, ...], ...]:
        """Return each source file's path, size and change times, as a cheap way to detect edits."""
        return file_states(self.paths)

    @property
    def paths(self) -> list[str]:
        """Return the current locations of the source paths that still exist."""
        return self._paths("paths")

    @property
    def settings(self) -> CorpusSettings:
        """Return the corpus settings of the run's recipe."""
        return self._recipe().corpus

    def with_earlier_texts(self) -> list["RunText"]:
        """Return the texts of the runs that this run continued from, oldest first, followed by this text."""
        if (records := self._record.get("earlier")) is None:  # Its recipe still names the run before it.
            records = earlier_texts(self._recipe().continue_from)

        def text_of(record: dict[str, Any]) -> RunText:
            """Build a `RunText` from an earlier text's stored record, with that text's corpus settings."""
            identity = self._identity | {"text": record, "inputs": {"corpus": record["fingerprint"]}, "derived": {}}
            settings = CorpusSettings(**record["settings"])
            return RunText(self._folder, identity, lambda: replace(self._recipe(), corpus=settings))

        return [*map(text_of, records), self]

    def portable_record(self) -> dict[str, Any]:
        """Return this text's paths, digests and settings, so that a later run can find it without this run."""
        corpus = self._record["corpus"]
        return {
            "paths": self.paths or self._record["paths"],
            "given": [],
            "source_digest": self._record["source_digest"],
            "corpus": corpus and self._folder.current_path(corpus, self._identity),
            "fingerprint": self._identity["inputs"]["corpus"],
            "settings": asdict(self.settings),
        }

    def trained(self) -> Corpus:
        """Return exactly the corpus that the run was trained on, and prepare it again if the stored copy is gone.

        Raise `LexigraftError` if neither way gives the same fingerprint.
        """
        for candidates in (self._stored_corpora, self._rebuilt_corpora):
            if corpus := next(self._with_run_fingerprint(candidates()), None):
                return corpus
        cause = f"its text, {self.names}, is gone or has changed" if self.names else "it records no paths of its text"
        raise LexigraftError(f"The corpus of {self._folder.path} cannot be found, and {cause}. Name the --corpus.")

    def reading_options(self, given: object) -> dict[str, Any]:
        """Return the run's `text_column` as an option if both its text and `given` are in-memory data, or else `{}`."""
        in_memory = not isinstance(given, str | os.PathLike | list | tuple) and not self._record["paths"]
        return {"text_column": self._recipe().corpus.text_column} if in_memory else {}

    @property
    def names(self) -> str:
        """Return the first three source paths, joined by commas, for use in messages."""
        return ", ".join((self._paths("paths") or self._record["paths"])[:3])

    def _paths(self, kind: str) -> list[str]:
        """Return the current locations of the paths recorded under `kind` (`paths` or `given`) that still exist."""
        found = []
        for recorded in self._record[kind]:
            name = split_options(recorded)[0]
            if recorded.startswith(HUB_PREFIX):
                found.append(recorded)
            elif os.path.exists(place := self._folder.current_path(name, self._identity)):
                found.append(place + recorded.removeprefix(name))
        return found

    def unchanged(self) -> Corpus:
        """Return the corpus for a source that is unchanged or gone: the stored copy if possible, or else read again."""
        if not self.file_states():
            return self.trained()
        return next(self._with_run_fingerprint(self._stored_corpora()), None) or self._read_again()

    def _read_again(self, **changes: Any) -> Corpus:
        """Tokenise the source files with the run's terms and settings, apart from `changes`, and without parsing."""
        settings, terms = replace(self._recipe().corpus, annotate="none", **changes), terms_of(self._folder)
        return _open_with_fallback(open_documents, self._paths("paths"), settings, terms)

    def _with_run_fingerprint(self, candidates: Iterator[Corpus]) -> Iterator[Corpus]:
        """Yield the candidates whose fingerprint equals that of the corpus that the run was trained on."""
        return (each for each in candidates if each.fingerprint == self._identity["inputs"]["corpus"])

    def _stored_corpora(self) -> Iterator[Corpus]:
        """Yield the run's prepared corpus, from its recorded path or an earlier release's cache, if it still exists."""
        if not (recorded := self._record["corpus"]):
            facts = {"fingerprint": self._identity["inputs"]["corpus"]}
            yield from filter(None, [find_older_corpus(None, facts, self._recipe().corpus)])
        elif is_corpus(path := Path(self._folder.current_path(recorded, self._identity))):
            with suppress(LexigraftError):
                yield Corpus(path)

    def _rebuilt_corpora(self) -> Iterator[Corpus]:
        """Yield attempts to rebuild the run's corpus: with its lexicons, and then with the terms that it stored."""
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
    """Return `(path, size, mtime, ctime)` for each local file under these paths."""
    names = (split_options(path)[0] for path in paths if not path.startswith(HUB_PREFIX))
    files = [file for name in names for file in files_under(name, lambda error: None) if os.path.exists(file)]
    return tuple((file, (status := file.stat()).st_size, status.st_mtime_ns, status.st_ctime_ns) for file in files)


def earlier_texts(continued: PathLike | None) -> list[dict[str, Any]]:
    """Return a record for each text of the run `continued` and its predecessors, or `[]` if that run is missing."""
    if continued is None or not (folder := RunFolder(continued)).resumable:
        return []
    texts = RunText(folder, folder.identity(), lambda: load_recipe(folder.config)).with_earlier_texts()
    return [each.portable_record() for each in texts]


def open_like_vocabulary(given: CorpusInput | Corpus, vocabulary: Vocabulary, **options: Any) -> Corpus:
    """Open a text as a corpus that is tokenised like the vocabulary's, with its multi-word terms joined."""
    terms = Lexicon()
    for word in vocabulary.words:
        if "_" in word:
            terms.number(word)
    return open_documents(given, settings_like(vocabulary, **options), [terms] if terms.keys else [])


def terms_of(run: RunFolder) -> list[Lexicon]:
    """Return a run's multi-word terms as a list of one lexicon, or `[]` if it has none.

    With that lexicon, another text joins the same terms, however rare they are in it.
    """
    if not run.terms.is_file() or not (terms := read_terms(run.terms)):
        return []
    lexicon = lexicon_of_terms(terms, ("lexicon", "text"))
    lexicon.has_vectors = True
    return [lexicon]


def corpus_for(given: CorpusInput | Corpus, recipe: Recipe, asked: dict[str, Any], lexicons: list[Lexicon]) -> Corpus:
    """Return the corpus to train on, with the multi-word terms of `lexicons` joined.

    Raw input is prepared as the recipe says. A prepared corpus is changed only by the options `asked` for, and an
    option that it can no longer honour raises `LexigraftError`.
    """
    if not prepared_path(given):
        return (_open_continued_text if recipe.continue_from else open_corpus)(given, recipe.corpus, lexicons)
    corpus = open_corpus(given, recipe.corpus)
    changes = {name: value for name, value in asked.items() if vars(corpus.settings)[name] != value}
    for name, value in changes.items():
        require(
            _can_change(name, value),
            f"{corpus.path} was prepared with {name} {vars(corpus.settings)[name]}. "
            "Prepare the text again to change that.",
        )
    if not changes:
        return join_new_terms(corpus, lexicons)
    settings = replace(corpus.settings, **{"subset": 1.0, **changes})
    return prepare_corpus(corpus.path, None, settings, False, lexicons)


def _open_continued_text(given: Any, settings: CorpusSettings, lexicons: list[Lexicon]) -> Corpus:
    """Prepare the text for a continued run. No word needs to reach `min_count`, since the run has a vocabulary."""
    given = list(given) if isinstance(given, Iterator) else given
    return _open_with_fallback(open_corpus, given, settings, lexicons)


def _open_with_fallback(
    opener: Callable[..., Corpus], given: CorpusInput, settings: CorpusSettings, lexicons: list[Lexicon]
) -> Corpus:
    """Open a text with `opener`, and retry with `min_count=1` if no word is frequent enough."""
    try:
        return opener(given, settings, lexicons)
    except TooLittleText:
        return opener(given, replace(settings, min_count=1), lexicons)


def _can_change(name: str, value: Any) -> bool:
    """Return whether the option `name` can still be set to `value` on a corpus that is already prepared."""
    return name not in _FIXED_OPTIONS and (value or name not in _LOSSY_OPTIONS)


def _describe_differences(before: Corpus, now: Corpus) -> str:
    """Describe the documents added, removed and edited between two corpora, or return an empty string if none."""
    old, new = ({each.id: (hash(each.text), each.columns) for each in corpus.documents} for corpus in (before, now))
    return describe_changes(old, new)


def describe_changes(old: Mapping[str, tuple[object, object]], new: Mapping[str, tuple[object, object]]) -> str:
    """Describe how many documents were added, removed and edited, or return an empty string if none were.

    `old` and `new` map each document's id to comparable values for its text and its other columns.
    """
    both = [id for id in new if id in old]
    changes = {
        "added": [id for id in new if id not in old],
        "removed": [id for id in old if id not in new],
        "with changed text": [id for id in both if old[id][0] != new[id][0]],
        "with changed columns": [id for id in both if old[id][1] != new[id][1]],
    }
    return ", ".join(
        f"{pluralize(len(ids), 'document')} {how} (first: {ids[0]})" for how, ids in changes.items() if ids
    )
