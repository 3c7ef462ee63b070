"""Descriptions of how a run's vectors were made, in sentences for a paper's methods section."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lexigraft.console import pluralize
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.io.file_options import file_name
from lexigraft.resources.language_names import LANGUAGE_NAMES
from lexigraft.runs.recipe import Recipe
from lexigraft.runs.run import Run
from lexigraft.runs.settings.skipgram import PairSettings, SkipGramSettings
from lexigraft.specialization.distill import DEFAULT_TEACHER, DistillSettings
from lexigraft.specialization.step import StepSettings

_THESIS = "Ramírez Echavarría (2022)"
# What each step did to the vectors, and the paper that it follows.
_STEPS = {
    "graft": ("refined by lexigraft's graft, which draws together words related by spelling, form or a lexicon", ""),
    "distill": ("blended with those of a pretrained encoder", "Reimers and Gurevych (2019)"),
    "search": ("fitted to the documents for search", ""),
    "translate": ("enriched from another language's vectors through a bilingual dictionary", ""),
    "retrofit": ("retrofitted to a lexicon", "Faruqui et al. (2015)"),
    "skipgram": ("trained further on a lexicon's links", "Kiela et al. (2015)"),
    "attract-repel": ("specialised with Attract-Repel", "Mrkšić et al. (2017)"),
}
# The built-in lexicons, with their titles and papers.
_PUBLISHED_LEXICONS = {
    "wordnet": ("WordNet", "Miller (1995)"),
    "framenet": ("FrameNet", "Baker et al. (1998)"),
    "ppdb": ("PPDB", "Ganitkevitch et al. (2013)"),
}


class Methods(NamedTuple):
    """The arguments of `results.methods_paragraph` that describe a run: its sentences, and the papers to cite."""

    sentences: list[str]
    papers: list[str]


def describe_run(run: Run, text_alone: bool = False) -> Methods:
    """Describe a run's text, model, steps and lexicons. Neither its vectors nor its text are read.

    Args:
        run: The run.
        text_alone: Describe the vectors from before the steps, for an analysis that used only those.
    """
    if not (size := run.metrics.get("text")):  # The run is unfinished, or its release did not record this.
        counts = run.vocabulary().counts
        size = {"least_words": 0 if counts is None else int(counts.sum())}
    lexicons = run.names_of_lexicons(with_steps=not text_alone)
    return describe_recipe(run.recipe, run.metrics | {"text": size, "lexicons": lexicons}, text_alone)


def describe_recipe(recipe: Recipe, metrics: Mapping[str, Any], text_alone: bool = False) -> Methods:
    """Return the methods sentences and the papers to cite for a run's text, model, steps and lexicons.

    `metrics` supplies `text`, `epochs` and `lexicons`, and need not be stored yet. `text_alone` leaves out the steps.
    """
    model, model_papers = _describe_model(recipe, metrics.get("epochs", []))
    steps, lexicons = [] if text_alone else recipe.specialize, metrics["lexicons"]
    sentences = [_describe_text(recipe.corpus, metrics["text"]), *model]
    if steps:
        sentences.append(f"The vectors were then {', and then '.join(map(_describe_step, steps))}.")
    if lexicons:
        titles = list(dict.fromkeys(map(lexicon_title, lexicons)))
        sentences.append(f"The {'lexicons were' if titles[1:] else 'lexicon was'} {join_with_and(titles)}.")
    else:
        sentences.append("No lexicon shaped these vectors.")
    papers = [
        *model_papers,
        *(_STEPS[step.method][1] for step in steps),
        *(_title_and_paper(name)[1] for name in lexicons),
    ]
    return Methods(sentences, list(dict.fromkeys(filter(None, papers))))


def lexicon_title(name: str) -> str:
    """Return a lexicon's display name, such as `WordNet` for `wordnet`. A file's name is returned unchanged."""
    return _title_and_paper(name)[0] or name


def join_with_and(items: list[str]) -> str:
    """Join items as `a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _title_and_paper(name: str) -> tuple[str, str]:
    """Return the title and the paper of a built-in lexicon such as `wordnet`, or two empty strings for any other."""
    base, _, variant = name.partition(":")[0].partition("-")
    if base not in _PUBLISHED_LEXICONS or variant not in ("", "all", "close", "definitions"):
        return "", ""
    title, paper = _PUBLISHED_LEXICONS[base]
    return title if name == base else f"{title} ({name})", paper


def _describe_text(settings: CorpusSettings, size: Mapping[str, int]) -> str:
    """Return the methods sentences about the training text: its language, its size and `min_count`."""
    language = LANGUAGE_NAMES.get(settings.language)
    if "words" in size:
        words = pluralize(size["words"], "word")
        words += f" in {pluralize(size['documents'], 'document')}" if size["documents"] else ""
    else:
        words = f"at least {pluralize(size['least_words'], 'word')}" if size["least_words"] else ""
    text = f"{'an' if language[0] in 'AEIO' else 'a'} {language} text" if language else "a text"
    rare = f" Words that occur fewer than {settings.min_count} times were left out." if settings.min_count > 1 else ""
    return f"Word vectors were trained on {text}{words and f' of {words}'}.{rare}"


def _describe_model(recipe: Recipe, epochs: list[dict[str, int]]) -> Methods:
    """Return the methods sentences about the model and its hyperparameters, with the papers to cite."""
    model, data = recipe.model, recipe.data
    settings = [pluralize(model.dim, "dimension")]
    sentences: list[str] = []
    if isinstance(model, SkipGramSettings) and isinstance(data, PairSettings):
        name = f"{'CBOW' if model.objective == 'cbow' else 'skip-gram'} with negative sampling"
        papers = ["Mikolov et al. (2013)"]
        if data.contexts != "dependency":
            settings.append(f"a window of {pluralize(data.window, 'word')}")
        if data.contexts != "window":
            settings.append("dependency contexts")
            papers.append("Levy and Goldberg (2014)")
        if model.subwords:
            settings.append(f"character n-grams of {model.min_ngram} to {model.max_ngram} letters")
            papers.append("Bojanowski et al. (2017)")
        settings.append(pluralize(model.negatives, "negative sample"))
        if data.sample:
            settings.append(f"subsampling at {data.sample:g}")
        if data.synonym_ratio:
            sentences.append(f"In up to {data.synonym_ratio:.0%} of the training pairs, a synonym replaced the word.")
            papers.append(_THESIS)
        if data.lexicon_contexts != "none":
            sentences.append("Each word also predicted its neighbours in a lexicon.")
            papers.append("Kiela et al. (2015)")
    else:
        name, papers = "Struct2Seq, an autoencoder of dependency trees", [_THESIS]
    if start := recipe.continue_from or model.pretrained:
        sentences.append(f"Training started from the vectors of {file_name(start)}.")
    settings += [pluralize(epochs[-1]["epoch"], "epoch")] if epochs else []
    settings.append(f"the seed {recipe.seed}")
    return Methods([f"The model was {name}, using {join_with_and(settings)}.", *sentences], papers)


def _describe_step(step: StepSettings) -> str:
    """Return a phrase that says what a step did to the vectors. For `distill`, it names the teacher."""
    teacher = f" ({file_name(step.teacher or DEFAULT_TEACHER)})" if isinstance(step, DistillSettings) else ""
    return _STEPS[step.method][0] + teacher
