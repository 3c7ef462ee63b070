"""The `specialize` command, which applies one specialisation step to existing vectors."""

from functools import partial
from typing import Any

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.prepare import open_documents, settings_like
from lexigraft.corpus.readers.inputs import CorpusInput
from lexigraft.errors import require, require_range
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.knowledge import LexiconInput
from lexigraft.options import chosen_seed
from lexigraft.runs.run import Run, VectorsInput, knowledge_for_vectors, load_vectors
from lexigraft.specialization.steps import STEPS, make_step, step_settings
from lexigraft.vectors.formats.writers import Format
from lexigraft.vectors.vectors import Vectors
from lexigraft.vectors.writing import check_output, write_vectors


@guarding_inputs()
def specialize(
    vectors: VectorsInput,
    out: PathLike | None = None,
    *,
    lexicon: LexiconInput | None = None,
    corpus: CorpusInput | Corpus | None = None,
    format: Format | None = None,
    seed: int | None = None,
    limit: int | None = None,
    encoding: str | None = None,
    replace_errors: bool = False,
    overwrite: bool = False,
    **options: Any,
) -> Vectors:
    """Adjust existing vectors with a lexicon or a pretrained encoder, keeping every key and their order.

    Args:
        vectors: A vector file, run, checkpoint or name. It is never changed.
        out: The file to write.
        lexicon: Names or files of lexicons. Default: WordNet, which `graft` uses only for English.
        corpus: For the method `search`, the documents to fit to: a prepared corpus, or anything that `prepare` takes.
        format: The format of `out`, if its file extension does not show it.
        seed: The random seed. Default: 0, or that of Lightning's `seed_everything`.
        limit: Load only this many words, from the start of the file.
        encoding: The encoding of the files, if it is not UTF-8.
        replace_errors: Replace bytes in a word that cannot be decoded, instead of failing.
        overwrite: Replace `out` if it exists.
        options: The `method`, which is `graft` unless another is named, and its settings.
    """

    settings = step_settings({"method": "graft", "lexicon": [], **options})
    takes_none = f"{settings.method} takes no lexicon. To use one, first run specialize with --method graft."
    require(settings.takes_lexicon or lexicon is None, takes_none)
    require(
        STEPS[settings.method].reads_documents or corpus is None,
        f"{settings.method} takes no corpus. Leave out --corpus, or use --method search.",
    )
    seed = chosen_seed(seed)
    require_range("seed", seed, 0, 2**32)
    if out is not None:
        check_output(out, format, overwrite)
    original = load_vectors(vectors, limit=limit, encoding=encoding, replace_errors=replace_errors)
    knowledge = knowledge_for_vectors(original.vocabulary, Run.of(vectors), encoding).with_lexicons(lexicon)
    if settings.takes_lexicon:
        settings.knowledge(knowledge).require_more_than_terms()
    cutting = settings_like(original.vocabulary, language=settings.language or knowledge.language, encoding=encoding)
    documents = None if corpus is None else partial(open_documents, corpus, cutting)
    result = make_step(settings, original.vocabulary, knowledge, documents, load_vectors).apply(original, seed)
    if out is not None:
        write_vectors(result, out, format, overwrite)
    return result
