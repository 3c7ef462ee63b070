"""The table of methods that a recipe can name."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from lexigraft.errors import require
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.sources import PathLike
from lexigraft.models.struct2seq.settings import Struct2SeqSettings, TreeSettings
from lexigraft.models.word2vec.settings import PairSettings, SkipGramSettings

if TYPE_CHECKING:
    from lexigraft.models.module import VectorModule


class Method(NamedTuple):
    """The classes are named and not imported, so that reading a recipe does not wait for torch."""

    data_settings: type
    model_settings: type
    data_class: str
    model_class: str


METHODS = {
    "skipgram": Method(
        PairSettings,
        SkipGramSettings,
        "lexigraft.models.word2vec.data:SkipGramDataModule",
        "lexigraft.models.word2vec.module:SkipGram",
    ),
    "struct2seq": Method(
        TreeSettings,
        Struct2SeqSettings,
        "lexigraft.models.struct2seq.data:TreeDataModule",
        "lexigraft.models.struct2seq.module:Struct2Seq",
    ),
}


def load_model(source: PathLike) -> "VectorModule":
    """The model of a checkpoint, or the one that gave a run its vectors."""
    from lexigraft.io.checkpoints import read_checkpoint

    run = RunFolder(source)
    checkpoint = read_checkpoint(run.result_checkpoint if run.result_checkpoint.is_file() else source)
    method = checkpoint["lexigraft"].get("method")
    require(method in METHODS, f"{source} holds a model of an unknown kind, {method!r}.")
    # A subclass's checkpoint may have further weights, but none may be missing.
    model: VectorModule = resolve_name(METHODS[method].model_class).from_checkpoint(checkpoint, source, strict=False)
    missing = model.state_dict().keys() - checkpoint["state_dict"].keys()
    require(not missing, f"{source} is damaged: it lacks {', '.join(sorted(missing))}.")
    return model
