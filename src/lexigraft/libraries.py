"""The features and libraries of the light install, `lexigraft-core`, and the errors for those that it lacks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lexigraft.errors import MissingLibrary

IS_CORE = Path(__file__).parents[1].name == "lexigraft_core"
"""Whether this code was installed by `lexigraft-core`. That copy runs only if the full package is not installed."""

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
"""The PyPI package of each module. Only these are recommended, since on PyPI a module's name may be someone else's."""

_INSTALL_ADVICE = "run `pip install .` in a clone of lexigraft, or `pip install git+URL` with its address"


def require_full_install(feature: str) -> None:
    """Raise `MissingLibrary` for `feature` if this is lexigraft-core. Call it before any work is done."""
    if IS_CORE:
        raise MissingLibrary(f"{feature} is not in lexigraft-core. For the full install, {_INSTALL_ADVICE}.")


@contextmanager
def explain_missing_libraries(feature: str = "This") -> Iterator[None]:
    """Turn a failed import of a library that lexigraft-core omits into a `MissingLibrary` with install advice."""
    try:
        yield
    except ModuleNotFoundError as error:
        name = (error.name or "").partition(".")[0]
        package = LEFT_OUT_OF_CORE.get(name, name)  # Asking for a package's version fails with the package's name.
        if package not in LEFT_OUT_OF_CORE.values():
            raise
        raise MissingLibrary(
            f"{feature} needs {package}, which lexigraft-core leaves out. Run `pip install {package}`. "
            f"For the full install, {_INSTALL_ADVICE}."
        ) from None
