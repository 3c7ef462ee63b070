"""Every stored format, with the one upgrade that brings an earlier version to today's form.

The values here are those of past releases, and must never follow a change of default.
"""

import json
import os
import re
import shlex
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from lexigraft.errors import EncodingError, LexigraftError, require
from lexigraft.io.atomic import write_json
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import sources

_CORPUS_OF_0_1 = {"word_rules": 1, "phrases": False, "phrase_threshold": 0.5, "phrase_min_count": 10}
_CORPUS_OF_0_2 = {"documents": "auto", "skip_unreadable": False, "drop_repeats": False}
_SKIPGRAM_OF_0_2 = {
    "data": {"synonym_ratio": 0.25, "lexicon": ["wordnet"]},
    "model": {"vectors": "input", "center": False, "output_share": 1.0},
}
_GRAFT_OF_0_2 = {"senses": False, "whiten": 0.2, "forms": 0.3, "definitions": 0.6, "links": 0.3, "passes": 2.0}
_STEPS_OF_0_3: dict[str, dict[str, Any]] = {
    "graft": {"wordnet": "fallback", "keyness": False, "definitions": 0.9, "links": 0.25, "passes": 3.0},
    "translate": {"follow": 0.0, "keyness": False},
}
_LINKS_OF_A_GENERAL_LIST_IN_0_3 = 50_000
# Release 0.1 stored every method's options with each step.
_METHODS_OF_OPTION = {
    **dict.fromkeys(("alpha", "beta"), ("retrofit",)),
    **dict.fromkeys(("attract_margin", "repel_margin", "regularization", "batch_size"), ("attract-repel",)),
    "learning_rate": ("skipgram", "attract-repel"),
    "negatives": ("skipgram",),
}
Content = dict[str, Any]


class StoredFormat(NamedTuple):
    """`upgrade` takes content of an earlier version, with that version, and returns it in today's form."""

    version: int
    upgrade: Callable[[Content, int], Content] = lambda content, version: content

    def check(self, found: object, where: object) -> int:
        if not isinstance(found, int) or found < 1:
            raise LexigraftError(f"{where} has no valid format version. It is damaged, or not lexigraft's.")
        require(
            found <= self.version,
            f"{where} has format version {found}, and this lexigraft reads up to {self.version}. Upgrade lexigraft.",
        )
        return found

    def opened(self, content: Content, where: object, unstated: int | None = None) -> Content:
        """Return the content in today's form. `unstated` is the version of content that states none."""
        content = dict(content)
        found = self.check(content.pop("format_version", unstated), where)
        try:
            return self.upgrade(content, found) if found < self.version else content
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise LexigraftError(f"{where} is damaged: {error!r}.") from None

    def read(self, path: Path) -> Content:
        try:
            content = dict(json.loads(path.read_bytes()))
        except (OSError, TypeError, ValueError, RecursionError) as error:
            raise LexigraftError(f"{path} cannot be read: {error}.") from None
        return self.opened(content, path)

    def stamped(self, content: Content) -> Content:
        return {"format_version": self.version, **content}

    def write(self, path: Path, content: Content) -> None:
        write_json(path, self.stamped(content))


def _unfiltered(corpus: Content) -> Content:
    """Phrases that were found had no filter. Those that are asked for later get one."""
    return {"phrase_filter": not corpus.get("phrases")}


def _corpus(manifest: Content, version: int) -> Content:
    manifest = {"source_digest": None, **manifest}
    if version == 3:
        return manifest
    settings = _CORPUS_OF_0_1 | _CORPUS_OF_0_2 | _unfiltered(manifest["settings"]) | manifest["settings"]
    # Relations that no model was asked for came with the tokens.
    treebank = settings["annotate"] == "none" and bool(manifest["relations"])
    given_tokens = treebank or settings["tokenizer"] == "whitespace" or settings["format"] in ("conllu", "pairs")
    unknown: Content = {"sizes": {}, "sources": [], "documents": None, "repeated_documents": 0, "repeated_sentences": 0}
    return {"checksums": {}, **manifest, **unknown, "settings": settings, "given_tokens": given_tokens, "lexicons": []}


def _recipe(recipe: Content, version: int) -> Content:
    recipe = _recipe_of_0_2(recipe) if version == 1 else recipe
    if not is_a_runs_recipe(recipe):
        return recipe
    steps = [_STEPS_OF_0_3.get(step["method"], {}) | step for step in recipe.get("specialize") or ()]
    return {"lexicon_rules": 3, **recipe, "specialize": steps}


def _origin_of_0_3(origin: Content) -> Content:
    """Add the defaults of release 0.3 to those of any earlier one that an `Origin` has."""
    steps = {method: own | origin.get("steps", {}).get(method, {}) for method, own in _STEPS_OF_0_3.items()}
    return origin | {"steps": steps, "defaults": {"lexicon_rules": 3, **origin.get("defaults", {})}}


def is_a_runs_recipe(recipe: Content) -> bool:
    """Return whether a run wrote this recipe. Only those list every option."""
    return {"text_column", "spacy_model", "min_sentence_length"} <= set(recipe.get("corpus") or ())


def _recipe_of_0_2(recipe: Content) -> Content:
    method = recipe.get("method", "skipgram")
    recipe = {"extends": "struct2seq" if method == "struct2seq" else "skipgram", **recipe}
    if steps := recipe.get("specialize"):
        recipe["specialize"] = list(map(_step, steps if isinstance(steps, list) else [steps]))
    if recipe["extends"] is not None:
        return recipe
    used: dict[str, Any] = {**_SKIPGRAM_OF_0_2} if method == "skipgram" else {}
    if is_a_runs_recipe(recipe):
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
    """Upgrade a run's identity. Its `origin` tells how to read the recipe that its command names again.

    See `runs.recipe.Origin`.
    """
    identity = _run_of_0_2(identity, version) if version < 3 else identity
    origin = _origin_of_0_3(identity["origin"])
    # Where the run was written is known only from its command.
    outs = [after for word, after in pairwise(shlex.split(identity["text"].get("command", ""))) if word == "--out"]
    path = os.path.normpath(os.path.join(identity["folder"], outs[0])) if outs else None
    text = {"paths": [], "given": [], "corpus": None, "source_digest": None, **identity["text"]}
    return identity | {"origin": origin, "path": path, "text": text}


def _run_of_0_2(identity: Content, version: int) -> Content:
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
    counts = entry["context_counts"] if entry["contexts"].startswith(entry["words"]) else None
    return {"counts": counts, "tokenizer": None, **entry, "settings": {"output_share": 1.0, **entry["settings"]}}


def _study_file(study: Content, version: int) -> Content:
    runs = [{"recipe": "skipgram", **entry} for entry in study.get("runs") or ()]
    return study | {"runs": runs, "origin": {"unstated_version": 1}}


def _study_folder(study: Content, version: int) -> Content:
    """Make the study go on reading its file, and cutting its text, as it began to."""
    study = _study_folder_of_0_2(study, version) if version < 3 else study
    return study | {"origin": _origin_of_0_3(study.get("origin", {}))}


def _study_folder_of_0_2(study: Content, version: int) -> Content:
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


def _search_index(manifest: Content, version: int) -> Content:
    """Mark an index for rebuilding, as it lacks stop words and places. Its passages serve if the text is gone."""
    return {"key": None, "only_passages": "passages.arrow"}


def encoding_under_rules(path: str, encoding: str | None, rules: int) -> str | None:
    """Return the encoding in which a run reads a lexicon. Up to release 0.3, a file that was valid UTF-8 was that."""
    if rules < 4 and encoding:
        with suppress(EncodingError):
            for source in sources(path, workbooks=True):
                deque(read_lines(source), maxlen=0)
            return None
    return encoding


def generality_under_rules(format: str, links: int, rules: int) -> bool | None:
    """Return whether a run takes a plain list for a general lexicon, or None if what it covers decides, as today."""
    return format == "lists" and links > _LINKS_OF_A_GENERAL_LIST_IN_0_3 if rules < 4 else None


def shapes_pass_under_rules(rules: int) -> bool:
    """Return whether a run goes on reading a lexicon that today's rules would refuse for its shape."""
    return rules < 4


LEXICON_RULES = 4
CORPUS = StoredFormat(4, _corpus)
RECIPE = StoredFormat(3, _recipe)
RUN = StoredFormat(4, _run)
METRICS = StoredFormat(2)
RUN_VOCABULARY = StoredFormat(1)
CHECKPOINT = StoredFormat(3, _checkpoint)
STUDY_FILE = StoredFormat(2, _study_file)
STUDY_FOLDER = StoredFormat(4, _study_folder)
SCORES = StoredFormat(2, _scores)
LEXICON = StoredFormat(3)
SEARCH_INDEX = StoredFormat(2, _search_index)
COMPANION = StoredFormat(1)
ARRAYS = StoredFormat(1)
REPLICATES = StoredFormat(1)
