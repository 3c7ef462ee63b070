"""The errors for features of gensim that lexigraft does not support."""

from functools import partial
from types import ModuleType
from typing import NoReturn

from lexigraft.errors import LexigraftError

# gensim's modules for documents and topics, with the names that scripts import from each.
_DOCUMENT_MODELS = {
    "atmodel": "AuthorTopicModel",
    "coherencemodel": "CoherenceModel",
    "corpora": "Dictionary MmCorpus",
    "doc2vec": "Doc2Vec TaggedDocument TaggedLineDocument",
    "ensemblelda": "EnsembleLda",
    "hdpmodel": "HdpModel",
    "ldamodel": "LdaModel",
    "ldamulticore": "LdaMulticore",
    "ldaseqmodel": "LdaSeqModel",
    "lsimodel": "LsiModel",
    "nmf": "Nmf",
    "rpmodel": "RpModel",
    "tfidfmodel": "TfidfModel",
}


class NotSupported(LexigraftError, NotImplementedError, ValueError):
    """An error for an argument or call of gensim's that has no counterpart here."""


class NotBuilt(NotSupported, ImportError):
    """An error for importing one of gensim's document or topic models."""


def refuse_if(asked: object, what: str) -> None:
    """Raise `NotSupported`, saying that lexigraft does not support `what`, if `asked` is true."""
    if asked:
        raise NotSupported(f"lexigraft does not support {what}.")


def refuse_name(module: str, name: str) -> NoReturn:
    """Raise AttributeError for a name that `module` lacks, or `NotBuilt` with advice for a document or topic model."""
    if name in _DOCUMENT_MODELS or any(name in names.split() for names in _DOCUMENT_MODELS.values()):
        raise NotBuilt(
            f"lexigraft has no {name}: it builds neither Doc2Vec nor topic models. For document vectors, train with "
            "the `search` recipe, as in `lexigraft train TEXTS --config search --out run`, and call "
            "`lexigraft.load_vectors('run').encode(texts)`."
        )
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def refusing_modules() -> dict[str, ModuleType]:
    """Return a placeholder for each of gensim's document and topic modules, which raises an error for any name."""
    modules = {name: ModuleType(name) for name in _DOCUMENT_MODELS}
    for name, module in modules.items():
        vars(module)["__getattr__"] = partial(refuse_name, name)
    return modules
