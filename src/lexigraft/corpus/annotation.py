"""Tagging and parsing with spaCy."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from lexigraft.corpus.passages import TAG_IDS, Sentence
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.corpus.shard import Shard
from lexigraft.errors import LexigraftError, require

_UNUSED_COMPONENTS = ["ner", "lemmatizer", "senter", "textcat", "entity_ruler"]


@cache
def _load_pipeline(settings: CorpusSettings) -> Any:
    """Load and cache the spaCy pipeline that the settings ask for, without the components that are not needed."""
    import spacy
    from thinc.api import use_ops

    genre = "web" if settings.language in ("en", "zh") else "news"
    name = settings.spacy_model or f"{settings.language}_core_{genre}_sm"
    # An unpacked model package keeps the pipeline in an inner, versioned folder.
    inner = sorted(Path(name).glob("*/config.cfg")) if Path(name).is_dir() else []
    parse = settings.annotate == "parse"
    try:
        # NumPy's BLAS is over twice as fast as the one that spaCy brings.
        with use_ops("numpy", use_blis=False):
            nlp = spacy.load(inner[-1].parent if inner else name, exclude=_UNUSED_COMPONENTS + ["parser"] * (not parse))
    except OSError:
        raise LexigraftError(
            f"Tags and parses need the spaCy model {name}, which is not installed. Run: python -m spacy download {name}"
        ) from None
    require(
        not parse or "parser" in nlp.pipe_names,
        f"The spaCy model {name} has no parser. Name a model that has one, such as en_core_web_sm.",
    )
    if "attribute_ruler" in nlp.pipe_names:
        _drop_unused_rules(nlp.get_pipe("attribute_ruler"))
    return nlp


def _drop_unused_rules(ruler: Any) -> None:
    """Remove the attribute ruler's rules that set only lemmas and morphology.

    Most rules are of that kind, and matching them takes as long as tagging does.
    """
    rules = [rule for rule in ruler.patterns if rule["attrs"].keys() - {"LEMMA", "MORPH"}]
    ruler.clear()
    ruler.add_patterns(rules)


def annotate(shard: Shard, settings: CorpusSettings) -> Shard:
    """Return a new shard with part-of-speech tags, and with dependency parses if the settings ask for them.

    The shard's sentence boundaries and tokens are kept as they are.
    """
    from spacy.tokens import Doc

    nlp = _load_pipeline(settings)

    def documents() -> Iterator[Any]:
        """Yield a spaCy `Doc` for each sentence of the shard."""
        for start, length in zip(shard.starts, shard.lengths):
            words = [shard.types[token] or " " for token in shard.tokens[start : start + length].tolist()]
            yield Doc(nlp.vocab, words=words, sent_starts=[at == 0 for at in range(length)])

    sentences = []
    with threadpool_limits(1), nlp.memory_zone():
        for doc in nlp.pipe(documents(), batch_size=64):
            tags = [token.pos_ if token.pos_ in TAG_IDS else "X" for token in doc]
            sentence = Sentence([token.text for token in doc], tags)
            if settings.annotate == "parse":
                sentence.heads = [-1 if token.head.i == token.i else token.head.i for token in doc]
                sentence.relations = [token.dep_ for token in doc]
            sentences.append(sentence)
    return Shard.from_sentences(sentences)
