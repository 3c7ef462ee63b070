"""What `lexigraft-core` has of the whole product, and the one message that says what to install for the rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lexigraft.errors import MissingLibrary

IS_CORE = Path(__file__).parents[1].name == "lexigraft_core"
"""Whether this is the copy of the source that `lexigraft-core` installed, which runs only in the whole's absence."""

CORE_COMMANDS = ("neighbors", "search", "export", "specialize", "evaluate", "demo")
CORE_NAMES = frozenset(
    """neighbors search export specialize evaluate write_samples load_vectors load_lexicon save_lexicon
    Run Vectors Lexicon Row EvaluationSettings LexigraftError Interrupted""".split()  # noqa: SIM905
)

LEFT_OUT_OF_CORE = {
    "datasets": "datasets",
    "huggingface_hub": "huggingface-hub",
    "markdown_it": "markdown-it-py",
    "matplotlib": "matplotlib",
    "mdit_py_plugins": "mdit-py-plugins",
    "nltk": "nltk",
    "ot": "pot",
    "pooch": "pooch",
    "pyarrow": "pyarrow",
    "pypdfium2": "pypdfium2",
    "pytorch_lightning": "pytorch-lightning",
    "selectolax": "selectolax",
    "sklearn": "scikit-learn",
    "spacy": "spacy",
    "torch": "torch",
    "torch_geometric": "torch-geometric",
    "torchmetrics": "torchmetrics",
    "wandb": "wandb",
}
"""The package that holds each module. Only these are ever recommended, since a module's name may be a stranger's."""

_INSTALL_THE_WHOLE = "run `pip install .` in a clone of lexigraft, or `pip install git+URL` with its address"


def require_whole(feature: str) -> None:
    """Refuse a feature that the core lacks, before any work is done."""
    if IS_CORE:
        raise MissingLibrary(f"{feature} is not in lexigraft-core. For the whole product, {_INSTALL_THE_WHOLE}.")


@contextmanager
def naming_missing_libraries(feature: str = "This") -> Iterator[None]:
    """Turn the failed import of one of our dependencies into an error that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        name = (error.name or "").partition(".")[0]
        package = LEFT_OUT_OF_CORE.get(name, name)  # Asking for a package's version fails with the package's name.
        if package not in LEFT_OUT_OF_CORE.values():
            raise
        raise MissingLibrary(
            f"{feature} needs {package}, which lexigraft-core leaves out. Run `pip install {package}`. "
            f"For the whole product, {_INSTALL_THE_WHOLE}."
        ) from None
