from synthetic import QUICK, topic_contrast

from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.runs.recipe import load_recipe
from lexigraft.training.fit import fit


def test_fit_trains_in_memory_and_leaves_no_trace(corpus, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    vectors = fit(corpus, load_recipe("word2vec", QUICK), Knowledge()).model.vectors()
    assert topic_contrast(vectors) > 0.3
    assert list(tmp_path.iterdir()) == []
    assert capfd.readouterr() == ("", "")
