"""Loading the optional libraries gensim and transformers."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from lexigraft.console import quiet
from lexigraft.errors import LexigraftError, require


def gensim_module(name: str, purpose: str) -> Any:
    """Import the named module of gensim. If gensim is not installed, raise an error that says `purpose` needs it."""
    require(find_spec("gensim"), f"{purpose} needs gensim. Run: pip install gensim")
    return import_module(name)


def load_encoder(name: str) -> Any:
    """Load a transformers model, and raise an error if any weights but the pooler's are missing.

    transformers itself would fill the missing weights with random numbers.
    """
    model, found = load_pretrained("AutoModel", name, use_safetensors=True, output_loading_info=True)
    missing = sorted(key for key in found["missing_keys"] if "pooler" not in key.split("."))
    require(
        not missing,
        f"The model {name} lacks {len(missing):,} of its weights, such as {''.join(missing[:1])}. "
        "Download it again, or name another model.",
    )
    return model


def load_pretrained(kind: str, model: str, **options: Any) -> Any:
    """Load `model`, a Hub name or a folder, with the transformers `Auto` class named `kind`.

    Loading is silent, and no code that comes with the model is run.
    """
    try:
        import transformers
    except ImportError:
        raise LexigraftError(f"The model {model} needs transformers. Run: pip install transformers") from None
    bars = transformers.logging.is_progress_bar_enabled()
    transformers.logging.disable_progress_bar()
    try:
        with quiet("transformers"):
            return getattr(transformers, kind).from_pretrained(model, trust_remote_code=False, **options)
    except Exception as error:  # safetensors, the Hub and transformers each have errors of their own.
        raise LexigraftError(
            f"The model {model} could not be loaded: {next(iter(str(error).splitlines()), '')}"
        ) from None
    finally:
        if bars:
            transformers.logging.enable_progress_bar()
