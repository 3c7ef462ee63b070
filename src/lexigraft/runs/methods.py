"""How a run's vectors were made, in sentences that a paper's methods section could use."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lexigraft.console import counted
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
# The lexicons that come by name, with their titles and papers.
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
    """Describe a run from its recipe and the `text`, `epochs` and `lexicons` of its metrics, stored or not."""
    model, model_papers = _model(recipe, metrics.get("epochs", []))
    steps, lexicons = [] if text_alone else recipe.specialize, metrics["lexicons"]
    sentences = [_text(recipe.corpus, metrics["text"]), *model]
    if steps:
        sentences.append(f"The vectors were then {', and then '.join(map(_step, steps))}.")
    if lexicons:
        titles = list(dict.fromkeys(map(lexicon_title, lexicons)))
        sentences.append(f"The {'lexicons were' if titles[1:] else 'lexicon was'} {in_words(titles)}.")
    else:
        sentences.append("No lexicon shaped these vectors.")
    papers = [*model_papers, *(_STEPS[step.method][1] for step in steps), *(_published(name)[1] for name in lexicons)]
    return Methods(sentences, list(dict.fromkeys(filter(None, papers))))


def lexicon_title(name: str) -> str:
    """Return a lexicon's name as a reader writes it: `WordNet` for `wordnet`. A file keeps its own."""
    return _published(name)[0] or name


def in_words(items: list[str]) -> str:
    """Join items as `a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _published(name: str) -> tuple[str, str]:
    """Return the title and paper of a lexicon that comes by name, or two empty strings for any other."""
    base, _, variant = name.partition(":")[0].partition("-")
    if base not in _PUBLISHED_LEXICONS or variant not in ("", "all", "close", "definitions"):
        return "", ""
    title, paper = _PUBLISHED_LEXICONS[base]
    return title if name == base else f"{title} ({name})", paper


def _text(settings: CorpusSettings, size: Mapping[str, int]) -> str:
    language = LANGUAGE_NAMES.get(settings.language)
    if "words" in size:
        words = counted(size["words"], "word")
        words += f" in {counted(size['documents'], 'document')}" if size["documents"] else ""
    else:
        words = f"at least {counted(size['least_words'], 'word')}" if size["least_words"] else ""
    text = f"{'an' if language[0] in 'AEIO' else 'a'} {language} text" if language else "a text"
    rare = f" Words that occur fewer than {settings.min_count} times were left out." if settings.min_count > 1 else ""
    return f"Word vectors were trained on {text}{words and f' of {words}'}.{rare}"


def _model(recipe: Recipe, epochs: list[dict[str, int]]) -> Methods:
    model, data = recipe.model, recipe.data
    settings = [counted(model.dim, "dimension")]
    sentences: list[str] = []
    if isinstance(model, SkipGramSettings) and isinstance(data, PairSettings):
        name = f"{'CBOW' if model.objective == 'cbow' else 'skip-gram'} with negative sampling"
        papers = ["Mikolov et al. (2013)"]
        if data.contexts != "dependency":
            settings.append(f"a window of {counted(data.window, 'word')}")
        if data.contexts != "window":
            settings.append("dependency contexts")
            papers.append("Levy and Goldberg (2014)")
        if model.subwords:
            settings.append(f"character n-grams of {model.min_ngram} to {model.max_ngram} letters")
            papers.append("Bojanowski et al. (2017)")
        settings.append(counted(model.negatives, "negative sample"))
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
    settings += [counted(epochs[-1]["epoch"], "epoch")] if epochs else []
    settings.append(f"the seed {recipe.seed}")
    return Methods([f"The model was {name}, using {in_words(settings)}.", *sentences], papers)


def _step(step: StepSettings) -> str:
    teacher = f" ({file_name(step.teacher or DEFAULT_TEACHER)})" if isinstance(step, DistillSettings) else ""
    return _STEPS[step.method][0] + teacher
