"""The command `prepare`, which makes a corpus from text, and the cache in which corpora are found again."""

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
from lexigraft.io.atomic import replacing, sole_writer
from lexigraft.io.fingerprint import content_digest, digest
from lexigraft.io.guard import guarding_inputs, note_inputs, note_outputs
from lexigraft.io.locations import TEMPORARY_PREFIX, cache_slot, corpora_folder
from lexigraft.io.privacy import closed_bits, tracking_privacy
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
        lexicon: Lexicons whose terms of several words become tokens. A general one needs `phrases`.
        options: Fields of `CorpusSettings`.
    """
    settings = build(CorpusSettings, options)
    if source := prepared_path(inputs):  # It has been cut already, so its own settings stand.
        given = {name: vars(settings)[name] for name in options}
        settings = replace(Corpus(source).settings, **{"subset": 1.0, **given})
    text = CorpusEvidence(inputs, settings)
    lexicons = Knowledge(settings.language, settings.encoding, LexiconCache(text)).naming(lexicon).whole
    joined = to_join(lexicons, settings)
    require(joined == lexicons, "A general lexicon's terms are joined only with --phrases true.")
    try:
        check = partial(check_language, named=bool(source) or "language" in options)
        corpus = prepare_corpus(text.given, out, text.settings, overwrite, lexicons, check)
    except OtherLanguage as found:
        if not can_be_read_again(inputs, settings):
            raise
        found.announce("--language")
        return prepare(inputs, out, overwrite=overwrite, lexicon=lexicon, language=found.language, **options)
    if lexicons and not corpus.joined_lexicons:
        log.warning("The lexicon had no effect: tokens that you supply are joined only with --phrases true.")
    return corpus


def can_be_read_again(given: CorpusInput, settings: CorpusSettings) -> bool:
    """Return whether the text is still there once it has been read, unlike a pipe's or a generator's."""
    inputs = Inputs(given, settings)
    return inputs.lasting or not (inputs.paths or isinstance(given, Iterator))


class CorpusEvidence:
    """A text that is cut early if a lexicon needs its evidence. Go on with `given` and `settings` afterwards."""

    def __init__(self, given: CorpusInput, settings: CorpusSettings) -> None:
        self.given, self.settings = given, settings

    def __call__(self, lines: list[str]) -> Verdicts:
        if Inputs(self.given, self.settings).lasting:
            return open_corpus(self.given, replace(self.settings, annotate="none", phrases=False)).side_by_side(lines)
        # It can be read only once.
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
    """Prepare into `out`. Without one, the corpus goes to the cache, where the same request finds it again.

    `check` may refuse the corpus, before it takes the place of anything in `out`.
    """
    lexicons = to_join(lexicons, settings)
    with tracking_privacy():  # Other commands share a cached corpus, so only what it holds decides its mode.
        note_inputs(Path(each.reading.name) for each in lexicons)
        corpus = _prepared(Inputs(given, settings), out, settings, overwrite, lexicons, None if out is None else check)
    if out is None:
        check(corpus)
    return corpus


def _prepared(
    inputs: Inputs,
    out: PathLike | None,
    settings: CorpusSettings,
    overwrite: bool,
    lexicons: Sequence[Lexicon],
    check: Check | None,
) -> Corpus:
    known = inputs.fingerprint()
    if out is None and known is None:
        return _cached_by_content(_temporary(inputs, settings, lexicons))
    fingerprint = digest(known or uuid.uuid4().hex, [each.terms_fingerprint for each in lexicons])
    if out is None:
        folder = _cache_folder(_stem(inputs), fingerprint)
    else:
        folder = Path(out).expanduser()
        _check_target(folder, inputs, overwrite)
    created = not folder.exists()
    # Several ranks may ask for one cached corpus at once: the first prepares it, and the rest wait.
    with sole_writer(folder, wait=out is None):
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
    """A prepared corpus, or raw input prepared with `settings`, with the terms of `lexicons` joined."""
    if path := prepared_path(given):
        return with_terms((given if isinstance(given, Corpus) else Corpus(path)).noted(), lexicons)
    # Where it can be, the text is cut without the lexicons, so that an edited glossary costs no second parse.
    inputs, at_once = Inputs(given, settings), lexicons if settings.phrases else ()
    corpus = (
        prepare_corpus(given, None, settings, False, at_once)
        if inputs.lasting
        else _temporary(inputs, settings, at_once)
    )
    return with_terms(corpus, lexicons)


def open_without_options(
    given: CorpusInput | Corpus,
    settings: CorpusSettings,
    lexicons: Sequence[Lexicon] = (),
    own_options: Container[str] = (),
) -> Corpus:
    """Open a corpus for a command that has only its `own_options` of those of `prepare`, which a message may advise."""
    with explaining_options(_PREPARE_FIRST, own_options=own_options):
        return open_corpus(given, settings, lexicons)


@contextmanager
def explaining_options(advice: str, prefix: str = "--", own_options: Container[str] = ()) -> Iterator[None]:
    """Add `advice` to an error that names options of `prepare`. Those take the place of its `{}`.

    The command's `own_options` need no advice.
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
    """Return the settings that cut a text as the vocabulary's own was cut, and keep all its words."""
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
    """Open a text that is wanted for its documents. The cache keeps only the latest state of each source."""
    if prepared_path(given) or not (inputs := Inputs(given, settings)).source_digest:
        return open_without_options(given, settings, lexicons, own_options)
    lexicons = to_join(lexicons, settings)
    terms = [each.terms_fingerprint for each in lexicons]
    folder = _cache_folder(_stem(inputs), digest(inputs.absolute, vars(settings), terms))
    with sole_writer(folder, wait=True), explaining_options(_PREPARE_FIRST, own_options=own_options):
        if not is_corpus(folder) or CORPUS.read(folder / MANIFEST)["source_digest"] != inputs.source_digest:
            _build(inputs, settings, lexicons, folder, folder / _WORK / inputs.source_digest)
        return Corpus(folder)


def settings_as_written(**others: Any) -> CorpusSettings:
    """Return the settings that keep every word of a text, in its own case."""
    return CorpusSettings(lowercase=False, min_count=1, min_sentence_length=1, **others)


def as_written(corpus: Corpus) -> Corpus:
    """Return the corpus with every word in its own case and no terms joined. It is cut again if need be."""
    own = corpus.settings
    if corpus.facts.documents is None or not (own.lowercase or own.mask_digits or corpus.terms):
        return corpus
    was_segmented = corpus.facts.given_tokens and own.language in SEGMENTED
    settings = settings_as_written(language=own.language, tokenizer="whitespace" if was_segmented else "terms")
    with quiet():
        return _temporary(_StoredText(corpus, settings), settings, ())


class _StoredText(Inputs):
    """The text that a prepared corpus keeps, as raw input."""

    def __init__(self, corpus: Corpus, settings: CorpusSettings) -> None:
        super().__init__(iter(()), settings)
        self._corpus = corpus

    def documents(self) -> Iterator[Document]:
        for passage in self._corpus.documents.passages():
            text = PlacedText(passage.text, passage.place, passage.is_code)
            yield Document(passage.id or "", [text], goes_on=passage.id is None)


def with_terms(corpus: Corpus, lexicons: Sequence[Lexicon]) -> Corpus:
    """The corpus itself or, if the lexicons list terms that it has not joined, one that has."""
    settings, lexicons = replace(corpus.settings, subset=1.0), to_join(lexicons, corpus.settings)
    new = [each for each in lexicons if each.terms_fingerprint not in corpus.joined_lexicons]
    if (corpus.facts.given_tokens and not settings.phrases) or not listed_terms(new, corpus):
        return corpus
    if corpus.temporary:
        return _temporary(Inputs(corpus, settings), settings, lexicons)
    return prepare_corpus(corpus, None, settings, False, lexicons)


def to_join(lexicons: Sequence[Lexicon], settings: CorpusSettings) -> list[Lexicon]:
    """A general lexicon lists turns of phrase by the thousand, so its terms are joined only on request."""
    return [each for each in lexicons if settings.phrases or not each.general]


def earlier_corpus(given: CorpusInput | None, facts: dict[str, Any], settings: CorpusSettings) -> Corpus | None:
    """What an earlier release made of `given`, if that is still in the cache and its manifest has these `facts`."""
    stem, wanted = "*" if given is None else _stem(Inputs(given, settings)), facts | {"settings": vars(settings)}
    for manifest in corpora_folder().glob(f"{stem}-v[!{CORPUS.version}]-*/{MANIFEST}"):
        with suppress(LexigraftError):
            if wanted.items() <= CORPUS.read(manifest).items():
                log.info("Going on with the corpus that this began with, in %s.", manifest.parent)
                return Corpus(manifest.parent)
    return None


def _cache_folder(stem: str, fingerprint: str) -> Path:
    # A text whose mode has changed is prepared again, or its earlier copy would decide how private a run is.
    return cache_slot(stem, CORPUS.version, digest(fingerprint, closed_bits(None)))


def _stem(inputs: Inputs) -> str:
    return re.sub(r"[^\w-]+", "_", plain_name(Path(inputs.locations[0] if inputs.locations else "text")).stem)[:40]


def _temporary(inputs: Inputs, settings: CorpusSettings, lexicons: Sequence[Lexicon]) -> Corpus:
    """A corpus whose files last as long as the object."""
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


def _cached_by_content(corpus: Corpus) -> Corpus:
    folder = _cache_folder("text", content_digest([corpus.path]))
    with sole_writer(folder, wait=True):
        missing = [] if is_corpus(folder) else [name for name in STORE_FILES if (corpus.path / name).is_file()]
        for name in reversed(missing):
            with open(corpus.path / name, "rb") as source, replacing(folder / name) as target:
                shutil.copyfileobj(source, target)
    return Corpus(folder)


def prepared_path(given: CorpusInput | Corpus) -> Path | None:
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
            if words is None or not _joins(words.facts.given_tokens, settings, lexicons):
                with closing(write_shards(inputs, settings, work)) as shards:
                    merge_shards(shards, settings, work, inputs)
                words = Corpus(work) if _joins(inputs.gave_tokens, settings, lexicons) else None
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


def _joins(given_tokens: bool, settings: CorpusSettings, lexicons: Sequence[Lexicon]) -> bool:
    return settings.phrases or bool(lexicons and not given_tokens)


def _differs_only_in_phrases(source: Corpus, settings: CorpusSettings) -> bool:
    own = source.settings
    finding = {name: value for name, value in vars(own).items() if name.startswith("phrase_")}
    without = replace(settings, phrases=False, **finding)
    return not source.terms and without == replace(own, subset=1.0)
