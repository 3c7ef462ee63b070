"""Train word vectors from text and linguistic knowledge, and measure what the knowledge bought.

The names in `__all__` are the public interface. Each is imported on first use, so that querying vectors does
not wait for torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_HOMES = {
    "analysis.compare": ["compare"],
    "analysis.explore": ["explore"],
    "analysis.lexicons": ["describe_lexicon"],
    "analysis.suggest": ["suggest"],
    "baselines.baseline": ["baseline"],
    "corpus.corpus": ["Corpus"],
    "corpus.prepare": ["prepare"],
    "errors": ["Interrupted", "LexigraftError"],
    "evaluation.evaluate": ["evaluate"],
    "evaluation.settings": ["EvaluationSettings"],
    "lexicon.lexicon": ["Lexicon"],
    "lexicon.load": ["load_lexicon", "save_lexicon"],
    "models.queries": ["contexts", "encode", "reconstruct"],
    "models.struct2seq.data": ["TreeDataModule"],
    "models.struct2seq.module": ["Struct2Seq"],
    "models.struct2seq.settings": ["Struct2SeqSettings", "TreeSettings"],
    "models.word2vec.data": ["SkipGramDataModule"],
    "models.word2vec.module": ["SkipGram"],
    "models.word2vec.settings": ["PairSettings", "SkipGramSettings"],
    "resources.download": ["download"],
    "scores.row": ["Row"],
    "specialization.specialize": ["specialize"],
    "studies.study": ["study"],
    "training.callbacks.evaluation": ["Evaluation"],
    "training.demo": ["demo"],
    "training.train": ["train"],
    "vectors.export": ["export"],
    "vectors.load": ["load_vectors"],
    "vectors.neighbors": ["neighbors"],
    "vectors.vectors": ["Vectors"],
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
    from lexigraft.analysis.compare import compare as compare
    from lexigraft.analysis.explore import explore as explore
    from lexigraft.analysis.lexicons import describe_lexicon as describe_lexicon
    from lexigraft.analysis.suggest import suggest as suggest
    from lexigraft.baselines.baseline import baseline as baseline
    from lexigraft.corpus.corpus import Corpus as Corpus
    from lexigraft.corpus.prepare import prepare as prepare
    from lexigraft.errors import Interrupted as Interrupted
    from lexigraft.errors import LexigraftError as LexigraftError
    from lexigraft.evaluation.evaluate import evaluate as evaluate
    from lexigraft.evaluation.settings import EvaluationSettings as EvaluationSettings
    from lexigraft.lexicon.lexicon import Lexicon as Lexicon
    from lexigraft.lexicon.load import load_lexicon as load_lexicon
    from lexigraft.lexicon.load import save_lexicon as save_lexicon
    from lexigraft.models.queries import contexts as contexts
    from lexigraft.models.queries import encode as encode
    from lexigraft.models.queries import reconstruct as reconstruct
    from lexigraft.models.struct2seq.data import TreeDataModule as TreeDataModule
    from lexigraft.models.struct2seq.module import Struct2Seq as Struct2Seq
    from lexigraft.models.struct2seq.settings import Struct2SeqSettings as Struct2SeqSettings
    from lexigraft.models.struct2seq.settings import TreeSettings as TreeSettings
    from lexigraft.models.word2vec.data import SkipGramDataModule as SkipGramDataModule
    from lexigraft.models.word2vec.module import SkipGram as SkipGram
    from lexigraft.models.word2vec.settings import PairSettings as PairSettings
    from lexigraft.models.word2vec.settings import SkipGramSettings as SkipGramSettings
    from lexigraft.resources.download import download as download
    from lexigraft.scores.row import Row as Row
    from lexigraft.specialization.specialize import specialize as specialize
    from lexigraft.studies.study import study as study
    from lexigraft.training.callbacks.evaluation import Evaluation as Evaluation
    from lexigraft.training.demo import demo as demo
    from lexigraft.training.train import train as train
    from lexigraft.vectors.export import export as export
    from lexigraft.vectors.load import load_vectors as load_vectors
    from lexigraft.vectors.neighbors import neighbors as neighbors
    from lexigraft.vectors.vectors import Vectors as Vectors
