"""What a run keeps beside `vectors.bin`, whose format holds only keys: the tokeniser and the counts."""

from dataclasses import asdict

from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError
from lexigraft.io.atomic import write_json
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.versions import read_versioned_json
from lexigraft.io.yaml_files import read_yaml
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.text.vocabulary import Vocabulary

FORMAT_VERSION = 1


def save_vocabulary(run: RunFolder, vocabulary: Vocabulary) -> None:
    counts = {} if vocabulary.counts is None else dict(zip(vocabulary.words, vocabulary.counts.tolist()))
    content = {"format_version": FORMAT_VERSION, "tokenizer": asdict(vocabulary.tokenizer), "counts": counts}
    write_json(run.vocabulary, content)


def run_vocabulary(run: RunFolder, words: list[str]) -> Vocabulary:
    if run.vocabulary.is_file():
        content = read_versioned_json(run.vocabulary, FORMAT_VERSION)
        tokenizer = Tokenizer.from_stored(content.get("tokenizer"), run.vocabulary)
        return Vocabulary.counted(words, content.get("counts", {}), tokenizer)
    # A run of version 1, or an unfinished one, has only its recipe to tell how the text was cut.
    settings = read_yaml(run.config, None).get("corpus") if run.config.is_file() else None
    try:
        return Vocabulary(words, None, CorpusSettings.from_stored(settings).make_tokenizer() if settings else None)
    except TypeError as error:
        raise LexigraftError(f"{run.config} is damaged: {error}.") from None
