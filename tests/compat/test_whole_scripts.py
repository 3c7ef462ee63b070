"""Scripts that take the steps of gensim's two tutorials, run on both libraries with only the import changed."""

import gensim.models
import numpy as np
import pytest
from gensim.test.utils import datapath
from gensim.utils import simple_preprocess

import lexigraft.compat

NEWS, QUESTIONS = datapath("lee_background.cor"), datapath("questions-words.txt")


class Articles:
    def __iter__(self):
        with open(NEWS, encoding="utf-8") as lines:
            yield from map(simple_preprocess, lines)


def word2vec_script(library, file):
    model = library.Word2Vec(sentences=Articles())
    yield model.wv["king"].shape, model.wv.index_to_key[:10], str(model)
    model.save(file)
    for options in ({"min_count": 10}, {"vector_size": 200}, {"workers": 4}):
        yield library.Word2Vec(Articles(), **options).wv.vectors.shape
    _, sections = model.wv.evaluate_word_analogies(QUESTIONS, restrict_vocab=400)
    yield [(each["section"], len(each["correct"]) + len(each["incorrect"])) for each in sections]
    _, _, unknown_share = model.wv.evaluate_word_pairs(datapath("wordsim353.tsv"))
    yield round(unknown_share, 6)

    model, later = library.Word2Vec.load(file), [["quokkas", "live", "in", "western", "australia"]] * 6
    model.build_vocab(later, update=True)
    yield model.train(later, total_examples=model.corpus_count, epochs=model.epochs)[1]
    yield len(model.wv), len(model.wv.most_similar("quokkas", topn=5))

    model = library.Word2Vec(Articles(), min_count=1, compute_loss=True, hs=0, sg=1, seed=42, workers=1)
    yield model.get_latest_training_loss() > 0
    yield model.wv.doesnt_match(["israeli", "palestinian", "gaza", "cricket"])
    yield np.asarray(model.wv.vectors).shape, np.asarray(model.wv.index_to_key).shape


def fasttext_script(library, file):
    model = library.FastText(vector_size=100, bucket=50_000)
    model.build_vocab(corpus_file=NEWS)
    totals = {"total_examples": model.corpus_count, "total_words": model.corpus_total_words}
    model.train(corpus_file=NEWS, epochs=model.epochs, **totals)
    yield totals, str(model)
    model.save(file, separately=[])
    wv = library.FastText.load(file).wv
    yield np.allclose(wv["nights"], model.wv["nights"], atol=1e-6)
    yield [(word in wv.key_to_index, word in wv, wv[word].shape) for word in ("night", "nights")]
    yield wv.similarity("night", "nights") > 0.9, len(wv.most_similar("nights"))
    yield abs(wv.n_similarity(["pizza", "oven"], ["italian", "kitchen"])) <= 1.001
    yield wv.doesnt_match(["spoon", "fork", "knife", "river"]) in ("spoon", "fork", "knife", "river")
    yield len(wv.most_similar(positive=["kabul", "australia"], negative=["sydney"]))
    yield [each["section"] for each in wv.evaluate_word_analogies(QUESTIONS, restrict_vocab=400)[1]]
    yield 0 < wv.wmdistance(["police", "closed", "roads"], ["officers", "shut", "highways"]) < 2


@pytest.mark.parametrize("script", [word2vec_script, fasttext_script])
def test_a_script_gives_what_it_gives_in_gensim(script, tmp_path):
    ours, theirs = (list(script(each, str(tmp_path / each.__name__))) for each in (lexigraft.compat, gensim.models))
    assert ours == theirs
