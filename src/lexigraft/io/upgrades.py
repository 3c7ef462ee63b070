"""The version of every stored format, and the upgrades from earlier versions to the current one.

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
    """A versioned file format. `upgrade` converts content of an earlier version, given with it, to the current one."""

    version: int
    upgrade: Callable[[Content, int], Content] = lambda content, version: content

    def check(self, found: object, where: object) -> int:
        """Return the format version `found`, or raise an error about `where` if it is invalid or too new."""
        if not isinstance(found, int) or found < 1:
            raise LexigraftError(f"{where} has no valid format version. It is damaged, or lexigraft did not write it.")
        require(
            found <= self.version,
            f"{where} has format version {found}, and this lexigraft reads up to {self.version}. Upgrade lexigraft.",
        )
        return found

    def opened(self, content: Content, where: object, unstated: int | None = None) -> Content:
        """Check the content's `format_version`, and return the content without it, upgraded to the current version.

        `unstated` is the version to assume if the content has none. `where` names the file in errors.
        """
        content = dict(content)
        found = self.check(content.pop("format_version", unstated), where)
        try:
            return self.upgrade(content, found) if found < self.version else content
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise LexigraftError(f"{where} is damaged: {error!r}.") from None

    def read(self, path: Path) -> Content:
        """Read a JSON file of this format, and return its content upgraded to the current version."""
        try:
            content = dict(json.loads(path.read_bytes()))
        except (OSError, TypeError, ValueError, RecursionError) as error:
            raise LexigraftError(f"{path} cannot be read: {error}.") from None
        return self.opened(content, path)

    def stamped(self, content: Content) -> Content:
        """Return the content with the current `format_version` added."""
        return {"format_version": self.version, **content}

    def write(self, path: Path, content: Content) -> None:
        """Write the content atomically as JSON, with the current `format_version`."""
        write_json(path, self.stamped(content))


def _old_phrase_filter(corpus: Content) -> Content:
    """Return the `phrase_filter` setting for old corpus settings: off if phrases were detected, and else on.

    Old releases detected phrases without a filter. Phrases that are asked for later get one.
    """
    return {"phrase_filter": not corpus.get("phrases")}


def _upgrade_corpus(manifest: Content, version: int) -> Content:
    """Upgrade a prepared corpus's manifest, adding the fields and the settings that older versions lacked."""
    manifest = {"source_digest": None, **manifest}
    if version == 3:
        return manifest
    settings = _CORPUS_OF_0_1 | _CORPUS_OF_0_2 | _old_phrase_filter(manifest["settings"]) | manifest["settings"]
    # Dependency relations without an annotation model mean that the input was a treebank.
    treebank = settings["annotate"] == "none" and bool(manifest["relations"])
    given_tokens = treebank or settings["tokenizer"] == "whitespace" or settings["format"] in ("conllu", "pairs")
    unknown: Content = {"sizes": {}, "sources": [], "documents": None, "repeated_documents": 0, "repeated_sentences": 0}
    return {"checksums": {}, **manifest, **unknown, "settings": settings, "given_tokens": given_tokens, "lexicons": []}


def _upgrade_recipe(recipe: Content, version: int) -> Content:
    """Upgrade a recipe to the current version. One that a run wrote also gets the defaults of release 0.3."""
    recipe = _recipe_of_0_2(recipe) if version == 1 else recipe
    if not is_written_by_run(recipe):
        return recipe
    steps = [_STEPS_OF_0_3.get(step["method"], {}) | step for step in recipe.get("specialize") or ()]
    return {"lexicon_rules": 3, **recipe, "specialize": steps}


def _origin_of_0_3(origin: Content) -> Content:
    """Add the defaults of release 0.3 to a stored `Origin`. Defaults of an earlier release in it take priority."""
    steps = {method: own | origin.get("steps", {}).get(method, {}) for method, own in _STEPS_OF_0_3.items()}
    return origin | {"steps": steps, "defaults": {"lexicon_rules": 3, **origin.get("defaults", {})}}


def is_written_by_run(recipe: Content) -> bool:
    """Return whether a run wrote this recipe, and not a user. Only a run's recipe lists every corpus option."""
    return {"text_column", "spacy_model", "min_sentence_length"} <= set(recipe.get("corpus") or ())


def _recipe_of_0_2(recipe: Content) -> Content:
    """Upgrade a recipe of release 0.2 or earlier by one version, making explicit the defaults that it relied on."""
    method = recipe.get("method", "skipgram")
    recipe = {"extends": "struct2seq" if method == "struct2seq" else "skipgram", **recipe}
    if steps := recipe.get("specialize"):
        recipe["specialize"] = list(map(_upgrade_step, steps if isinstance(steps, list) else [steps]))
    if recipe["extends"] is not None:
        return recipe
    used: dict[str, Any] = {**_SKIPGRAM_OF_0_2} if method == "skipgram" else {}
    if is_written_by_run(recipe):
        used["corpus"] = _CORPUS_OF_0_1 | _old_phrase_filter(recipe["corpus"])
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
        data["lexicon"] = []  # WordNet was that release's default. An empty list has the same effect.
    return recipe


def _lexicon_files(recipe: Content) -> list[str]:
    """Return the names of a recipe's lexicon files, without folders or options, and without WordNet.

    The upgrade reads these as `lists`, since old releases always read a line of words as links.
    """
    sections = [recipe["data"], recipe["evaluation"], *recipe["specialize"]]
    given = [name for each in sections for option in ("lexicon", "context_lexicon") for name in each.get(option, ())]
    return [os.path.basename(name.partition("::")[0]) for name in given if not name.startswith("wordnet")]


def _upgrade_step(step: Content) -> Content:
    """Upgrade a specialisation step of release 0.1: set its method, and drop the options of other methods."""
    method = step.get("method", "retrofit")
    own = {name: value for name, value in step.items() if method in _METHODS_OF_OPTION.get(name, (method,))}
    return own | {"method": method}


def _upgrade_run(identity: Content, version: int) -> Content:
    """Upgrade a run's identity record, adding its output path, its text's fields and its `origin`.

    The `origin` has the old defaults with which to read the recipe when the run's command is repeated. See
    `runs.recipe.Origin`.
    """
    identity = _run_of_0_2(identity, version) if version < 3 else identity
    origin = _origin_of_0_3(identity["origin"])
    # Where the run was written is known only from its command.
    outs = [after for word, after in pairwise(shlex.split(identity["text"].get("command", ""))) if word == "--out"]
    path = os.path.normpath(os.path.join(identity["folder"], outs[0])) if outs else None
    text = {"paths": [], "given": [], "corpus": None, "source_digest": None, **identity["text"]}
    return identity | {"origin": origin, "path": path, "text": text}


def _run_of_0_2(identity: Content, version: int) -> Content:
    """Upgrade the identity record of a run from release 0.2 or earlier, adding missing fields and an `origin`."""
    kept = ["data.join_terms", "corpus.word_rules", "corpus.phrase_filter"]
    origin: Content = {"unstated_version": 1, "kept": kept, "steps": {"graft": _GRAFT_OF_0_2}}
    if version == 1:
        origin["kept"] += ["corpus.tokenizer", "corpus.mask_digits"]
        origin["renamed"] = {"best": "retrofitted"}
    return {"folder": ".", "text": {}, "files": {}, **identity, "origin": origin}


def _upgrade_checkpoint(entry: Content, version: int) -> Content:
    """Upgrade a checkpoint's `lexigraft` entry, adding the fields and settings that older versions lacked."""
    if entry["method"] == "struct2seq":
        return {"relations": [], "untrained": [], **entry, "corpus": _CORPUS_OF_0_1 | entry["corpus"]}
    # If the contexts start with the words, the context counts are also the word counts.
    counts = entry["context_counts"] if entry["contexts"].startswith(entry["words"]) else None
    return {"counts": counts, "tokenizer": None, **entry, "settings": {"output_share": 1.0, **entry["settings"]}}


def _upgrade_study_file(study: Content, version: int) -> Content:
    """Upgrade a study file: its runs default to the `skipgram` recipe, and its recipes to version 1."""
    runs = [{"recipe": "skipgram", **entry} for entry in study.get("runs") or ()]
    return study | {"runs": runs, "origin": {"unstated_version": 1}}


def _upgrade_study_folder(study: Content, version: int) -> Content:
    """Upgrade a study folder's record, so that a resumed study keeps the defaults and tokenisation it began with."""
    study = _study_folder_of_0_2(study, version) if version < 3 else study
    return study | {"origin": _origin_of_0_3(study.get("origin", {}))}


def _study_folder_of_0_2(study: Content, version: int) -> Content:
    """Rebuild the record of a study from release 0.2 or earlier, with its corpus's size and that release's defaults."""
    cutting = {"tokenizer": "spacy", "mask_digits": True, "word_rules": 1} if version == 1 else {"word_rules": 2}
    origin = {"unstated_version": 1, "defaults": {"data.join_terms": False}, "steps": {"graft": _GRAFT_OF_0_2}}
    counts = [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", study["corpus"])]
    size = dict(zip(("sentences", "words", "vocabulary"), counts))
    earlier = {"origin": origin, "cutting": cutting, "finding_phrases": {"phrase_filter": False}}
    return {"title": study["title"], "corpus": size, **earlier}


def _upgrade_scores(scores: Content, version: int) -> Content:
    """Upgrade cached scores, clearing the cache key if they include sentence, document or classification tasks.

    Old scores of those tasks, except on `20news-bydate`, could rest on truncated sentences or on duplicates across a
    split, so they are recomputed.
    """
    texts = {row["dataset"] for row in scores["rows"] if row["task"] in ("sentences", "documents", "classification")}
    return scores | {"key": None} if texts - {"20news-bydate"} else scores


def _upgrade_search_index(manifest: Content, version: int) -> Content:
    """Return a manifest that marks an old search index for rebuilding, since it lacks stop words and locations.

    The index's stored passages are used if the original text is gone.
    """
    return {"key": None, "only_passages": "passages.arrow"}


def encoding_under_rules(path: str, encoding: str | None, rules: int) -> str | None:
    """Return the encoding in which to read a lexicon under version `rules` of the lexicon rules.

    Up to release 0.3, a file that was valid UTF-8 was read as that, whatever `encoding` said. The result is then None.
    """
    if rules < 4 and encoding:
        with suppress(EncodingError):
            for source in sources(path, workbooks=True):
                deque(read_lines(source), maxlen=0)
            return None
    return encoding


def generality_under_rules(format: str, links: int, rules: int) -> bool | None:
    """Return whether old lexicon `rules` treat a lexicon as general: a plain list with over 50,000 links.

    Return None under the current rules, where the lexicon's coverage decides.
    """
    return format == "lists" and links > _LINKS_OF_A_GENERAL_LIST_IN_0_3 if rules < 4 else None


def skips_shape_checks(rules: int) -> bool:
    """Return whether version `rules` of the lexicon rules predates the checks that reject a lexicon for its shape."""
    return rules < 4


LEXICON_RULES = 4
CORPUS = StoredFormat(4, _upgrade_corpus)
RECIPE = StoredFormat(3, _upgrade_recipe)
RUN = StoredFormat(4, _upgrade_run)
METRICS = StoredFormat(2)
RUN_VOCABULARY = StoredFormat(1)
CHECKPOINT = StoredFormat(3, _upgrade_checkpoint)
STUDY_FILE = StoredFormat(2, _upgrade_study_file)
STUDY_FOLDER = StoredFormat(4, _upgrade_study_folder)
SCORES = StoredFormat(2, _upgrade_scores)
LEXICON = StoredFormat(3)
SEARCH_INDEX = StoredFormat(2, _upgrade_search_index)
COMPANION = StoredFormat(1)
ARRAYS = StoredFormat(1)
REPLICATES = StoredFormat(1)
