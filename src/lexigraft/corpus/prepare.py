"""The command `prepare`, which makes a corpus from text, and the cache of prepared corpora."""

import os
import re
import shutil
import tempfile
import uuid
import weakref
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from lexigraft.console import log, progress, quiet
from lexigraft.corpus.corpus import MANIFEST, STORE_FILES, Corpus, is_corpus
from lexigraft.corpus.language import OtherLanguage, check_language
from lexigraft.corpus.passages import Document, PlacedText
from lexigraft.corpus.phrases import join_terms, lexicon_of_terms, listed_terms
from lexigraft.corpus.readers.inputs import CorpusInput, Inputs, is_running_text
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.corpus.shard_jobs import write_shards
from lexigraft.corpus.shard_merge import merge_shards
from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import lock_folder, replacing
from lexigraft.io.fingerprint import content_digest, digest
from lexigraft.io.guard import guarding_inputs, note_inputs, note_outputs
from lexigraft.io.locations import TEMPORARY_PREFIX, cache_slot, corpora_folder
from lexigraft.io.privacy import forbidden_mode_bits, tracking_privacy
from lexigraft.io.sources import PathLike, plain_name
from lexigraft.io.swaps import swap_in
from lexigraft.io.upgrades import CORPUS
from lexigraft.lexicon.cache import LexiconCache
from lexigraft.lexicon.knowledge import Knowledge, LexiconInput
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.spaced_lines import Verdicts
from lexigraft.options import build
from lexigraft.text.segmenters import SEGMENTED
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.text.vocabulary import Vocabulary

Check = Callable[[Corpus], None]

_WORK = ".unfinished"
_PREPARE_FIRST = "For {}, run `lexigraft prepare` first, and give its corpus."


@guarding_inputs()
def prepare(
    inputs: CorpusInput,
    out: PathLike | None = None,
    *,
    overwrite: bool = False,
    lexicon: LexiconInput | None = None,
    **options: Any,
) -> Corpus:
    """Tokenise text once, into a corpus that every model can use.

    Args:
        inputs: Files, folders, archives or `hf:NAME[:CONFIG[:SPLIT]]`. In Python, also an iterable of texts
            or of token lists.
        out: The corpus's folder. Default: one in the cache.
        overwrite: Replace a corpus that is already there.
        lexicon: Lexicons whose terms of several words each become one token. For a general lexicon, such as
            WordNet, also set `phrases`.
        options: Fields of `CorpusSettings`.
    """
    settings = build(CorpusSettings, options)
    if source := prepared_path(inputs):  # A prepared corpus's own settings are the defaults.
        given = {name: vars(settings)[name] for name in options}
        settings = replace(Corpus(source).settings, **{"subset": 1.0, **given})
    text = CorpusEvidence(inputs, settings)
    lexicons = Knowledge(settings.language, settings.encoding, LexiconCache(text)).with_lexicons(lexicon).whole
    joined = lexicons_to_join(lexicons, settings)
    require(
        joined == lexicons,
        "A general lexicon, such as WordNet, has no effect here by default. To make one token of each of its terms, "
        "give --phrases true.",
    )
    try:
        check = partial(check_language, named=bool(source) or "language" in options)
        corpus = prepare_corpus(text.given, out, text.settings, overwrite, lexicons, check)
    except OtherLanguage as found:
        if not can_be_read_again(inputs, settings):
            raise
        found.announce("--language")
        return prepare(inputs, out, overwrite=overwrite, lexicon=lexicon, language=found.language, **options)
    if lexicons and not corpus.joined_lexicons:
        log.warning(
            "The lexicon had no effect, because the input is already tokenised. To join its terms, give --phrases true."
        )
    return corpus


def can_be_read_again(given: CorpusInput, settings: CorpusSettings) -> bool:
    """Return whether the text is still there once it has been read, unlike a pipe's or a generator's."""
    inputs = Inputs(given, settings)
    return inputs.is_rereadable or not (inputs.paths or isinstance(given, Iterator))


class CorpusEvidence:
    """A callable that checks a lexicon's ambiguous lines against a text, which it tokenises only when called.

    Use its `given` and `settings` afterwards: input that can be read only once is replaced by its prepared corpus.
    """

    def __init__(self, given: CorpusInput, settings: CorpusSettings) -> None:
        self.given, self.settings = given, settings

    def __call__(self, lines: list[str]) -> Verdicts:
        """Check whether each line's words occur consecutively in the text, preparing the text if necessary."""
        if Inputs(self.given, self.settings).is_rereadable:
            return open_corpus(self.given, replace(self.settings, annotate="none", phrases=False)).side_by_side(lines)
        # The input can be read only once, so the prepared corpus replaces it.
        corpus = self.given = open_corpus(self.given, self.settings)
        self.settings = replace(self.settings, subset=1.0)
        return corpus.side_by_side(lines)


def prepare_corpus(
    given: CorpusInput,
    out: PathLike | None,
    settings: CorpusSettings,
    overwrite: bool,
    lexicons: Sequence[Lexicon] = (),
    check: Check = lambda corpus: None,
) -> Corpus:
    """Prepare a corpus in the folder `out` or, if that is None, in the cache, where an identical request reuses it.

    `check` may reject the corpus by raising an error, before anything in `out` is replaced.
    """
    lexicons = lexicons_to_join(lexicons, settings)
    with tracking_privacy():  # Commands share a cached corpus, so only its own inputs decide its permissions.
        note_inputs(Path(each.reading.name) for each in lexicons)
        corpus = _build_or_reuse(
            Inputs(given, settings), out, settings, overwrite, lexicons, None if out is None else check
        )
    if out is None:
        check(corpus)
    return corpus


def _build_or_reuse(
    inputs: Inputs,
    out: PathLike | None,
    settings: CorpusSettings,
    overwrite: bool,
    lexicons: Sequence[Lexicon],
    check: Check | None,
) -> Corpus:
    """Build the corpus in `out` or in the cache, holding the folder's lock, or reuse a cached one.

    If the build fails before any shard is finished, an `out` folder that this call created is removed.
    """
    known = inputs.fingerprint()
    if out is None and known is None:
        return _copy_to_cache(_build_temporary(inputs, settings, lexicons))
    fingerprint = digest(known or uuid.uuid4().hex, [each.terms_fingerprint for each in lexicons])
    if out is None:
        folder = _cache_folder(_folder_stem(inputs), fingerprint)
    else:
        folder = Path(out).expanduser()
        _check_target(folder, inputs, overwrite)
    created = not folder.exists()
    # Several ranks may ask for one cached corpus at once: the first prepares it, and the rest wait.
    with lock_folder(folder, wait=out is None):
        if out is None and is_corpus(folder):
            log.info("Using the corpus already prepared in %s.", folder)
            return Corpus(folder)
        try:
            _build(inputs, settings, lexicons, folder, folder / _WORK / fingerprint, check)
        except LexigraftError:
            if created and out is not None and not any(folder.rglob("*.npz")):
                shutil.rmtree(folder, ignore_errors=True)
            raise
    corpus = Corpus(folder)
    log.info("Prepared %s: %s.", folder, corpus.summary())
    return corpus


def open_corpus(given: CorpusInput | Corpus, settings: CorpusSettings, lexicons: Sequence[Lexicon] = ()) -> Corpus:
    """Open a prepared corpus, or prepare raw input with `settings`, and join the terms of the `lexicons`."""
    if path := prepared_path(given):
        return join_new_terms((given if isinstance(given, Corpus) else Corpus(path)).register_as_input(), lexicons)
    # If possible, tokenise without the lexicons, so that editing a glossary does not force a second parse.
    inputs, at_once = Inputs(given, settings), lexicons if settings.phrases else ()
    corpus = (
        prepare_corpus(given, None, settings, False, at_once)
        if inputs.is_rereadable
        else _build_temporary(inputs, settings, at_once)
    )
    return join_new_terms(corpus, lexicons)


def open_without_options(
    given: CorpusInput | Corpus,
    settings: CorpusSettings,
    lexicons: Sequence[Lexicon] = (),
    own_options: Container[str] = (),
) -> Corpus:
    """Open a corpus as `open_corpus` does, for a command that lacks most of the options of `prepare`.

    If an error mentions an option that is not among the command's `own_options`, advice to run `prepare` first is
    added.
    """
    with explaining_options(_PREPARE_FIRST, own_options=own_options):
        return open_corpus(given, settings, lexicons)


@contextmanager
def explaining_options(advice: str, prefix: str = "--", own_options: Container[str] = ()) -> Iterator[None]:
    """Append `advice` to any error inside the block that mentions options of `prepare`.

    The options' names, each with `prefix`, fill the `{}` in `advice`. The command's `own_options` need no advice.
    """
    try:
        yield
    except OtherLanguage:
        raise
    except LexigraftError as error:
        named = [name for name in dict.fromkeys(re.findall(r"--(\w+)", str(error))) if hasattr(CorpusSettings, name)]
        named = [name for name in named if name not in own_options]
        if not named:
            raise
        raise LexigraftError(f"{error} {advice.format(' or '.join(prefix + name for name in named))}") from None


def settings_like(vocabulary: Vocabulary, **others: Any) -> CorpusSettings:
    """Return corpus settings that tokenise as the vocabulary's text was tokenised, and keep every word.

    `others` are further settings, which take precedence.
    """
    tokenizer = vocabulary.tokenizer
    cutting = asdict(tokenizer if vocabulary.stored_tokenizer else Tokenizer(tokenizer.language))
    cutting |= {"tokenizer": cutting.pop("splitter"), "mask_digits": tokenizer.mask_digits}
    return CorpusSettings(**{**cutting, "min_count": 1, "min_sentence_length": 1, **others})


def open_documents(
    given: CorpusInput | Corpus,
    settings: CorpusSettings,
    lexicons: Sequence[Lexicon] = (),
    own_options: Container[str] = (),
) -> Corpus:
    """Open or prepare a corpus for a command that reads its documents.

    Unlike `open_corpus`, this keeps one cache entry for each source, and rebuilds it when the files change.
    """
    if prepared_path(given) or not (inputs := Inputs(given, settings)).source_digest:
        return open_without_options(given, settings, lexicons, own_options)
    lexicons = lexicons_to_join(lexicons, settings)
    terms = [each.terms_fingerprint for each in lexicons]
    folder = _cache_folder(_folder_stem(inputs), digest(inputs.absolute, vars(settings), terms))
    with lock_folder(folder, wait=True), explaining_options(_PREPARE_FIRST, own_options=own_options):
        if not is_corpus(folder) or CORPUS.read(folder / MANIFEST)["source_digest"] != inputs.source_digest:
            _build(inputs, settings, lexicons, folder, folder / _WORK / inputs.source_digest)
        return Corpus(folder)


def settings_as_written(**others: Any) -> CorpusSettings:
    """Return corpus settings that keep every word and sentence, and do not fold case. `others` are further settings."""
    return CorpusSettings(lowercase=False, min_count=1, min_sentence_length=1, **others)


def restore_original_words(corpus: Corpus) -> Corpus:
    """Return a version of the corpus with its original case and digits, and no joined terms.

    If necessary, the stored documents are tokenised again into a temporary corpus. A corpus that stores no documents is
    returned unchanged.
    """
    own = corpus.settings
    if corpus.facts.documents is None or not (own.lowercase or own.mask_digits or corpus.terms):
        return corpus
    was_segmented = corpus.facts.given_tokens and own.language in SEGMENTED
    settings = settings_as_written(language=own.language, tokenizer="whitespace" if was_segmented else "terms")
    with quiet():
        return _build_temporary(_StoredText(corpus, settings), settings, ())


class _StoredText(Inputs):
    """The original text that a prepared corpus stores, presented as raw input."""

    def __init__(self, corpus: Corpus, settings: CorpusSettings) -> None:
        super().__init__(iter(()), settings)
        self._corpus = corpus

    def documents(self) -> Iterator[Document]:
        """Yield each stored passage as a piece of its document, with its location."""
        for passage in self._corpus.documents.passages():
            text = PlacedText(passage.text, passage.place, passage.is_code)
            yield Document(passage.id or "", [text], goes_on=passage.id is None)


def join_new_terms(corpus: Corpus, lexicons: Sequence[Lexicon]) -> Corpus:
    """Return a copy of the corpus with the lexicons' terms joined, or the corpus itself if there is nothing new to
    join.
    """
    settings, lexicons = replace(corpus.settings, subset=1.0), lexicons_to_join(lexicons, corpus.settings)
    new = [each for each in lexicons if each.terms_fingerprint not in corpus.joined_lexicons]
    if (corpus.facts.given_tokens and not settings.phrases) or not listed_terms(new, corpus):
        return corpus
    if corpus.temporary:
        return _build_temporary(Inputs(corpus, settings), settings, lexicons)
    return prepare_corpus(corpus, None, settings, False, lexicons)


def lexicons_to_join(lexicons: Sequence[Lexicon], settings: CorpusSettings) -> list[Lexicon]:
    """Return the lexicons whose multi-word terms should be joined into tokens.

    A general lexicon lists thousands of everyday expressions, so it is included only if `settings.phrases` is set.
    """
    return [each for each in lexicons if settings.phrases or not each.general]


def find_older_corpus(given: CorpusInput | None, facts: dict[str, Any], settings: CorpusSettings) -> Corpus | None:
    """Find a cached corpus that an earlier release prepared from `given`, or return None.

    Its manifest must have these `facts` and `settings`. If `given` is None, corpora of any source are considered.
    """
    stem, wanted = "*" if given is None else _folder_stem(Inputs(given, settings)), facts | {"settings": vars(settings)}
    for manifest in corpora_folder().glob(f"{stem}-v[!{CORPUS.version}]-*/{MANIFEST}"):
        with suppress(LexigraftError):
            if wanted.items() <= CORPUS.read(manifest).items():
                log.info("Continuing with the corpus that an earlier release prepared, in %s.", manifest.parent)
                return Corpus(manifest.parent)
    return None


def _cache_folder(stem: str, fingerprint: str) -> Path:
    """Return the cache folder for a corpus, by its name, its fingerprint and the permissions of its inputs."""
    # If a text's permissions change, it is prepared again. Otherwise the old copy would decide how private a run is.
    return cache_slot(stem, CORPUS.version, digest(fingerprint, forbidden_mode_bits(None)))


def _folder_stem(inputs: Inputs) -> str:
    """Return a short name, safe for a folder, made from the name of the first input."""
    return re.sub(r"[^\w-]+", "_", plain_name(Path(inputs.locations[0] if inputs.locations else "text")).stem)[:40]


def _build_temporary(inputs: Inputs, settings: CorpusSettings, lexicons: Sequence[Lexicon]) -> Corpus:
    """Prepare a corpus in a temporary folder, which is deleted when the returned object is garbage-collected."""
    folder = Path(tempfile.mkdtemp(prefix=TEMPORARY_PREFIX))
    try:
        _build(inputs, settings, lexicons, folder, folder / _WORK / "shards")
        corpus = Corpus(folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    corpus.temporary = True
    weakref.finalize(corpus, shutil.rmtree, folder, ignore_errors=True)
    return corpus


def _copy_to_cache(corpus: Corpus) -> Corpus:
    """Copy a temporary corpus into the cache under a hash of its files, unless it is there, and return the copy."""
    folder = _cache_folder("text", content_digest([corpus.path]))
    with lock_folder(folder, wait=True):
        missing = [] if is_corpus(folder) else [name for name in STORE_FILES if (corpus.path / name).is_file()]
        for name in reversed(missing):
            with open(corpus.path / name, "rb") as source, replacing(folder / name) as target:
                shutil.copyfileobj(source, target)
    return Corpus(folder)


def prepared_path(given: CorpusInput | Corpus) -> Path | None:
    """Return the corpus's folder if `given` is a prepared corpus or its path, and otherwise None.

    Raise an error if the folder's preparation was interrupted.
    """
    if isinstance(given, Corpus):
        return given.path
    only = given[0] if isinstance(given, list | tuple) and len(given) == 1 else given
    if not isinstance(only, str | os.PathLike) or is_running_text(only):
        return None
    path = Path(only).expanduser()
    if os.path.isdir(path / _WORK) and not is_corpus(path):
        raise LexigraftError(f"{path} is only partly prepared. Run the same `lexigraft prepare` again to finish.")
    return path if os.path.isdir(path) and is_corpus(path) else None


def _check_target(folder: Path, inputs: Inputs, overwrite: bool) -> None:
    """Raise an error unless a corpus may be written to `folder`, and register its files as outputs.

    The folder must lie outside the inputs, and be new, empty, partly prepared or, with `overwrite`, a corpus.
    """
    require(not folder.is_file(), f"{folder} is a file. Name a folder for the corpus.")
    inputs.check_outside(folder)
    note_outputs(folder / name for name in STORE_FILES)
    if is_corpus(folder):
        require(overwrite, f"{folder} already holds a corpus. Give --overwrite to replace it.")
    elif folder.exists() and not (folder / _WORK).is_dir():
        others = [entry for entry in folder.iterdir() if entry.name != ".lock"]
        require(not others, f"{folder} is not empty, and is not a corpus. Choose another folder.")


def _build(
    inputs: Inputs,
    settings: CorpusSettings,
    lexicons: Sequence[Lexicon],
    folder: Path,
    work: Path,
    check: Check | None = None,
) -> None:
    """Tokenise the inputs in the scratch folder `work`, join terms, run `check`, and move the result into `folder`.

    Shards that an interrupted build left in `work` are reused. A prepared corpus that only needs terms joined is not
    tokenised again.
    """
    try:
        for stale in work.parent.glob("*"):
            if stale != work:
                shutil.rmtree(stale)
        work.parent.mkdir(0o700, parents=True, exist_ok=True)  # Other threads and processes write the shards.
        work.mkdir(exist_ok=True)
        source = Corpus(path) if (path := prepared_path(inputs.locations)) else None
        if source and source.terms and (settings.phrases or not source.settings.phrases):
            lexicons = [*lexicons, lexicon_of_terms(source.terms, ["lexicon"], keep_found=False)]
        words = source if source and _differs_only_in_phrases(source, settings) else None
        with progress("Building the corpus", 3) as advance:
            if words is None or not _should_join_terms(words.facts.given_tokens, settings, lexicons):
                with closing(write_shards(inputs, settings, work)) as shards:
                    merge_shards(shards, settings, work, inputs)
                words = Corpus(work) if _should_join_terms(inputs.gave_tokens, settings, lexicons) else None
            advance(2)
            if words:
                work = work.with_name("joined")
                join_terms(words, lexicons, settings if settings.phrases else words.settings, work)
            try:
                if check:
                    check(Corpus(work))
            except LexigraftError:
                shutil.rmtree(work.parent)
                raise
            swap_in(work, folder, STORE_FILES[::-1])
            shutil.rmtree(work.parent)
    except OSError as error:
        raise LexigraftError(f"{folder} could not be prepared: {error}. Finished shards are kept.") from error


def _should_join_terms(given_tokens: bool, settings: CorpusSettings, lexicons: Sequence[Lexicon]) -> bool:
    """Return whether terms are to be joined: with `phrases`, or if there are lexicons and the input was raw text."""
    return settings.phrases or bool(lexicons and not given_tokens)


def _differs_only_in_phrases(source: Corpus, settings: CorpusSettings) -> bool:
    """Return whether `source` has no joined terms, and its settings differ from these only in phrase detection."""
    own = source.settings
    finding = {name: value for name, value in vars(own).items() if name.startswith("phrase_")}
    without = replace(settings, phrases=False, **finding)
    return not source.terms and without == replace(own, subset=1.0)
