"""Train word vectors from text and linguistic knowledge, and measure what the knowledge bought.

The names in `__all__` are the public interface. Each is imported on first use, so that querying vectors does
not wait for torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_HOMES = {
    "commands.baseline": ["baseline"],
    "commands.demo": ["demo"],
    "commands.download": ["download"],
    "commands.evaluate": ["evaluate"],
    "commands.export": ["export"],
    "commands.prepare": ["prepare"],
    "commands.queries": ["contexts", "encode", "neighbors", "reconstruct"],
    "commands.specialize": ["specialize"],
    "commands.study": ["study"],
    "commands.train": ["train"],
    "corpus.store": ["Corpus"],
    "errors": ["Interrupted", "LexigraftError"],
    "evaluation.rows": ["Row"],
    "evaluation.settings": ["EvaluationSettings"],
    "lexicon.loading": ["load_lexicon", "save_lexicon"],
    "lexicon.relations": ["Lexicon"],
    "skipgram.data": ["SkipGramDataModule"],
    "skipgram.module": ["SkipGram"],
    "skipgram.settings": ["PairSettings", "SkipGramSettings"],
    "struct2seq.data": ["TreeDataModule"],
    "struct2seq.module": ["Struct2Seq"],
    "struct2seq.settings": ["Struct2SeqSettings", "TreeSettings"],
    "training.loading": ["load_vectors"],
    "training.scoring": ["Evaluation"],
    "vectors.table": ["Vectors"],
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"lexigraft.{module}"), name)
    raise AttributeError(f"module 'lexigraft' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, "__version__"])


if TYPE_CHECKING:
    from lexigraft.commands.baseline import baseline as baseline
    from lexigraft.commands.demo import demo as demo
    from lexigraft.commands.download import download as download
    from lexigraft.commands.evaluate import evaluate as evaluate
    from lexigraft.commands.export import export as export
    from lexigraft.commands.prepare import prepare as prepare
    from lexigraft.commands.queries import contexts as contexts
    from lexigraft.commands.queries import encode as encode
    from lexigraft.commands.queries import neighbors as neighbors
    from lexigraft.commands.queries import reconstruct as reconstruct
    from lexigraft.commands.specialize import specialize as specialize
    from lexigraft.commands.study import study as study
    from lexigraft.commands.train import train as train
    from lexigraft.corpus.store import Corpus as Corpus
    from lexigraft.errors import Interrupted as Interrupted
    from lexigraft.errors import LexigraftError as LexigraftError
    from lexigraft.evaluation.rows import Row as Row
    from lexigraft.evaluation.settings import EvaluationSettings as EvaluationSettings
    from lexigraft.lexicon.loading import load_lexicon as load_lexicon
    from lexigraft.lexicon.loading import save_lexicon as save_lexicon
    from lexigraft.lexicon.relations import Lexicon as Lexicon
    from lexigraft.skipgram.data import SkipGramDataModule as SkipGramDataModule
    from lexigraft.skipgram.module import SkipGram as SkipGram
    from lexigraft.skipgram.settings import PairSettings as PairSettings
    from lexigraft.skipgram.settings import SkipGramSettings as SkipGramSettings
    from lexigraft.struct2seq.data import TreeDataModule as TreeDataModule
    from lexigraft.struct2seq.module import Struct2Seq as Struct2Seq
    from lexigraft.struct2seq.settings import Struct2SeqSettings as Struct2SeqSettings
    from lexigraft.struct2seq.settings import TreeSettings as TreeSettings
    from lexigraft.training.loading import load_vectors as load_vectors
    from lexigraft.training.scoring import Evaluation as Evaluation
    from lexigraft.vectors.table import Vectors as Vectors
