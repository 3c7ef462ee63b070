import numpy as np

from lexigraft.lexicon.cached_wordnet import english_wordnet


def test_the_cached_wordnet_is_the_parsed_one_and_damage_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXIGRAFT_CACHE", str(tmp_path))
    parsed, cached = english_wordnet(), english_wordnet()
    assert (cached.keys, cached.written, cached.lemmas) == (parsed.keys, parsed.written, parsed.lemmas)
    assert cached.definitions == parsed.definitions
    assert all(map(np.array_equal, cached.links, parsed.links))
    assert np.array_equal(cached.senses.near, parsed.senses.near)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:999])
    assert "auto" in english_wordnet().synonyms("car")
