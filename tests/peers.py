"""gensim's classes, for tests that are skipped where it is not installed."""

from importlib.util import find_spec

import pytest

HAS_GENSIM = find_spec("gensim") is not None


class _Missing:
    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments, **options):
        pytest.skip("gensim is not installed")


if HAS_GENSIM:
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors
    from gensim.test.utils import datapath
else:
    KeyedVectors = load_facebook_vectors = datapath = _Missing()

__all__ = ["HAS_GENSIM", "KeyedVectors", "datapath", "load_facebook_vectors"]
