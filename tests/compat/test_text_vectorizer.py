import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from synthetic import random_vectors, topic_sentences

from lexigraft import LexigraftError
from lexigraft.compat import TextVectorizer


def test_it_trains_in_a_grid_search_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LEXIGRAFT_CACHE", str(tmp_path / "cache"))
    texts, labels = pd.Series([*map(" ".join, topic_sentences(999)), None]), np.arange(1000) % 4
    pipeline = make_pipeline(TextVectorizer(config="word2vec", options={"data.sample": 0}), LogisticRegression())
    search = GridSearchCV(pipeline, {"textvectorizer__dim": [1, 12]}, cv=2, error_score="raise").fit(texts, labels)
    assert search.best_params_ == {"textvectorizer__dim": 12}
    assert search.best_score_ > 0.9
    assert pickle.loads(pickle.dumps(search)).predict(["ZCAK, zcel."]) == [1]
    assert not list(tmp_path.iterdir())


def test_it_takes_given_vectors():
    vectors = random_vectors("cat dog")
    rows = TextVectorizer(vectors.to_gensim()).fit_transform(pd.DataFrame({"note": ["Cat!", np.nan]}))
    np.testing.assert_allclose(rows, [vectors["cat"] / np.linalg.norm(vectors["cat"]), np.zeros(8)], atol=1e-6)
    with pytest.raises(LexigraftError, match="dim would have no effect"):
        TextVectorizer(vectors, dim=5).fit([])
