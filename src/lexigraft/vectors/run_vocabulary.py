"""What a run keeps beside `vectors.bin`, whose format holds only keys: the tokeniser and the counts."""

from dataclasses import asdict

from lexigraft.corpus.settings import CorpusSettings
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.upgrades import RECIPE, RUN_VOCABULARY
from lexigraft.io.yaml_files import read_yaml
from lexigraft.options import build
from lexigraft.text.stored_tokenizers import stored_tokenizer
from lexigraft.text.vocabulary import Vocabulary


def save_vocabulary(run: RunFolder, vocabulary: Vocabulary) -> None:
    counts = {} if vocabulary.counts is None else dict(zip(vocabulary.words, vocabulary.counts.tolist()))
    RUN_VOCABULARY.write(run.vocabulary, {"tokenizer": asdict(vocabulary.tokenizer), "counts": counts})


def run_vocabulary(run: RunFolder, words: list[str]) -> Vocabulary:
    if run.vocabulary.is_file():
        content = RUN_VOCABULARY.read(run.vocabulary)
        tokenizer = stored_tokenizer(content.get("tokenizer"), run.vocabulary)
        return Vocabulary.counted(words, content.get("counts", {}), tokenizer)
    settings = RECIPE.opened(read_yaml(run.config), run.config).get("corpus") if run.config.is_file() else None
    return Vocabulary(words, None, settings and build(CorpusSettings, settings, "corpus.").make_tokenizer())
