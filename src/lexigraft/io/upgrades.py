"""Every stored format, with the one upgrade that brings an earlier version to today's form.

The values here are those of past releases, and must never follow a change of default.
"""

import os
import re
from typing import Any

from lexigraft.io.versions import Content, StoredFormat

_CORPUS_OF_0_1 = {"word_rules": 1, "phrases": False, "phrase_threshold": 0.5, "phrase_min_count": 10}
_CORPUS_OF_0_2 = {"documents": "auto", "skip_unreadable": False, "drop_repeats": False}
_SKIPGRAM_OF_0_2 = {
    "data": {"synonym_ratio": 0.25, "lexicon": ["wordnet"]},
    "model": {"vectors": "input", "center": False, "output_share": 1.0},
}
_GRAFT_OF_0_2 = {"senses": False, "whiten": 0.2, "forms": 0.3, "definitions": 0.6, "links": 0.3, "passes": 2.0}
# Release 0.1 stored every method's options with each step.
_METHODS_OF_OPTION = {
    **dict.fromkeys(("alpha", "beta"), ("retrofit",)),
    **dict.fromkeys(("attract_margin", "repel_margin", "regularization", "batch_size"), ("attract-repel",)),
    "learning_rate": ("skipgram", "attract-repel"),
    "negatives": ("skipgram",),
}


def _unfiltered(corpus: Content) -> Content:
    """Phrases that were found had no filter. Those that are asked for later get one."""
    return {"phrase_filter": not corpus.get("phrases")}


def _corpus(manifest: Content, version: int) -> Content:
    settings = _CORPUS_OF_0_1 | _CORPUS_OF_0_2 | _unfiltered(manifest["settings"]) | manifest["settings"]
    # Relations that no model was asked for came with the tokens.
    treebank = settings["annotate"] == "none" and bool(manifest["relations"])
    given_tokens = treebank or settings["tokenizer"] == "whitespace" or settings["format"] in ("conllu", "pairs")
    unknown: Content = {"sizes": {}, "sources": [], "documents": None, "repeated_documents": 0, "repeated_sentences": 0}
    return {"checksums": {}, **manifest, **unknown, "settings": settings, "given_tokens": given_tokens, "lexicons": []}


def _recipe(recipe: Content, version: int) -> Content:
    method = recipe.get("method", "skipgram")
    recipe = {"extends": "struct2seq" if method == "struct2seq" else "skipgram", **recipe}
    if steps := recipe.get("specialize"):
        recipe["specialize"] = list(map(_step, steps if isinstance(steps, list) else [steps]))
    if recipe["extends"] is not None:
        return recipe
    used: dict[str, Any] = {**_SKIPGRAM_OF_0_2} if method == "skipgram" else {}
    if "text_column" in (recipe.get("corpus") or {}):  # Only a run's own recipe lists every option.
        used["corpus"] = _CORPUS_OF_0_1 | _unfiltered(recipe["corpus"])
        recipe["specialize"] = [
            _GRAFT_OF_0_2 | step if step["method"] == "graft" else step for step in recipe["specialize"]
        ]
        used["lexicon_formats"] = dict.fromkeys(_lexicon_files(recipe), "lists")
        used["data"] = used.get("data", {}) | {"join_terms": recipe["corpus"].get("phrases", False)}
    # The file's own values come last, and so win.
    recipe = {name: values | (recipe.pop(name, None) or {}) for name, values in used.items()} | recipe
    data, english = recipe.get("data", {}), recipe.get("corpus", {}).get("language", "en") == "en"
    grafts = [step for step in recipe.get("specialize") or () if step["method"] == "graft"]
    if data.get("lexicon") == ["wordnet"] and all(english and step.get("wordnet") != "never" for step in grafts):
        data["lexicon"] = []  # It was the default then. Here, naming none has the same effect.
    return recipe


def _lexicon_files(recipe: Content) -> list[str]:
    """Their names without folders or options. A line of words with spaces was always read as links."""
    sections = [recipe["data"], recipe["evaluation"], *recipe["specialize"]]
    given = [name for each in sections for option in ("lexicon", "context_lexicon") for name in each.get(option, ())]
    return [os.path.basename(name.partition("::")[0]) for name in given if not name.startswith("wordnet")]


def _step(step: Content) -> Content:
    method = step.get("method", "retrofit")
    own = {name: value for name, value in step.items() if method in _METHODS_OF_OPTION.get(name, (method,))}
    return own | {"method": method}


def _run(identity: Content, version: int) -> Content:
    """`origin` tells how to read the recipe that the run's command names again. See `training.recipe.Origin`."""
    kept = ["data.join_terms", "corpus.word_rules", "corpus.phrase_filter"]
    origin: Content = {"unstated_version": 1, "kept": kept, "steps": {"graft": _GRAFT_OF_0_2}}
    if version == 1:
        origin["kept"] += ["corpus.tokenizer", "corpus.mask_digits"]
        origin["renamed"] = {"best": "retrofitted"}
    return {"folder": ".", "text": {}, "files": {}, **identity, "origin": origin}


def _checkpoint(entry: Content, version: int) -> Content:
    if entry["method"] == "struct2seq":
        return {"relations": [], "untrained": [], **entry, "corpus": _CORPUS_OF_0_1 | entry["corpus"]}
    # Where its contexts are its words, their counts are the words' too.
    counts = entry["context_counts"].long() if entry["contexts"].startswith(entry["words"]) else None
    return {"counts": counts, "tokenizer": None, **entry, "settings": {"output_share": 1.0, **entry["settings"]}}


def _study_file(study: Content, version: int) -> Content:
    runs = [{"recipe": "skipgram", **entry} for entry in study.get("runs") or ()]
    return study | {"runs": runs, "origin": {"unstated_version": 1}}


def _study_folder(study: Content, version: int) -> Content:
    """The study goes on reading its file, and cutting its text, as it began to."""
    cutting = {"tokenizer": "spacy", "mask_digits": True, "word_rules": 1} if version == 1 else {"word_rules": 2}
    origin = {"unstated_version": 1, "defaults": {"data.join_terms": False}, "steps": {"graft": _GRAFT_OF_0_2}}
    counts = [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", study["corpus"])]
    size = dict(zip(("sentences", "words", "vocabulary"), counts))
    earlier = {"origin": origin, "cutting": cutting, "finding_phrases": {"phrase_filter": False}}
    return {"title": study["title"], "corpus": size, **earlier}


def _scores(scores: Content, version: int) -> Content:
    """Scores of texts could rest on cropped sentences, or on copies on both sides of a split, and are made again."""
    texts = {row["dataset"] for row in scores["rows"] if row["task"] in ("sentences", "documents", "classification")}
    return scores | {"key": None} if texts - {"20news-bydate"} else scores


CORPUS = StoredFormat(3, _corpus)
RECIPE = StoredFormat(2, _recipe)
RUN = StoredFormat(3, _run)
METRICS = StoredFormat(2)
RUN_VOCABULARY = StoredFormat(1)
CHECKPOINT = StoredFormat(3, _checkpoint)
STUDY_FILE = StoredFormat(2, _study_file)
STUDY_FOLDER = StoredFormat(3, _study_folder)
SCORES = StoredFormat(2, _scores)
LEXICON = StoredFormat(3)
SEARCH_INDEX = StoredFormat(1)
COMPANION = StoredFormat(1)
ARRAYS = StoredFormat(1)
