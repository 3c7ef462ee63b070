"""Warnings about options and lexicons that the user gave, but that other settings leave without effect."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import asdict
from typing import Any

from lexigraft.console import log
from lexigraft.corpus.prepare import lexicons_to_join
from lexigraft.errors import require
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.runs.lexicons import knowledge_of_steps
from lexigraft.runs.recipe import Recipe, flatten, sections_of

_USES_OF_A_LEXICON = ("graft", "specialize", "data.synonym_ratio", "data.lexicon_contexts")


def warn_of_unused_options(recipe: Recipe, given: Iterable[str]) -> None:
    """Warn of each `given` option that differs from its default but has no effect, because another option is off."""
    values = recipe.flat()
    defaults = flatten({section: asdict(kind()) for section, kind in sections_of(recipe.method).items()})
    changed = {name for name in given if name in defaults and values[name] != defaults[name]}
    for names, met, condition in _conditions(values, recipe):
        if not met:
            for name in sorted(changed.intersection(names.split())):
                log.warning("%s has no effect without %s.", name, condition)


def check_lexicons_used(recipe: Recipe, knowledge: Knowledge, given: Container[str], strict: bool) -> None:
    """Raise an error, or warn, for each lexicon whose links the recipe never uses.

    It is only a warning if `strict` is false, if the lexicon's terms are at least joined, or if the user has `given` an
    option that decides how lexicons are used, as a sweep does for a control.
    """
    if recipe.trains_with_lexicon or any(step.takes_lexicon and not step.lexicon for step in recipe.specialize):
        return
    in_steps = {lexicon for each in knowledge_of_steps(recipe, knowledge) for lexicon in each.whole}
    joined = lexicons_to_join(knowledge.whole, recipe.corpus) if recipe.data.join_terms else []
    lenient = not strict or any(name in given for name in _USES_OF_A_LEXICON)
    for lexicon in knowledge.whole:
        if lexicon in in_steps or (lexicon in joined and lexicon.only_lists_terms):
            continue
        name = lexicon.reading.name
        message = (
            f"This recipe does not use the word relations in the lexicon {name}. "
            "To use them, add --graft true or --data.synonym_ratio 0.1."
        )
        require(lenient or lexicon in joined, message)
        log.warning("%s", message)


def _conditions(values: dict[str, Any], recipe: Recipe) -> Iterator[tuple[str, object, str]]:
    """Yield tuples of space-separated option names, whether they have an effect, and what they need to have one."""
    yield (
        "corpus.phrase_threshold corpus.phrase_min_count corpus.phrase_filter",
        recipe.corpus.phrases,
        "corpus.phrases",
    )
    yield "corpus.spacy_model", recipe.corpus.annotate != "none", "corpus.annotate"
    yield "checkpoint.direction", recipe.checkpoint.select, "checkpoint.select"
    yield "wandb.project wandb.entity wandb.artifact", recipe.wandb.mode != "disabled", "wandb.mode"
    yield "model.final_learning_rate", values["model.schedule"] == "linear", "model.schedule linear"
    if recipe.method != "skipgram":
        yield "model.softmax_samples", not values["model.attention"], "model.attention false"
        return
    contexts, ratio = values["data.contexts"], values["data.synonym_ratio"]
    augmented = recipe.trains_with_lexicon
    trees = "data.context_min_count data.collapse_prepositions data.relation_weights"
    yield trees, contexts != "window" or recipe.corpus.format == "pairs", "data.contexts dependency"
    yield "data.window data.window_sampling", contexts != "dependency", "data.contexts window"
    yield "data.dictionary data.pivot", any(step.method == "translate" for step in recipe.specialize), "translate"
    yield "data.synonym_choice", ratio, "a data.synonym_ratio above 0"
    yield "data.context_lexicon", values["data.lexicon_contexts"] != "none", "data.lexicon_contexts"
    yield "data.exclude_pairs data.exclude_words", augmented or recipe.specialize, "a lexicon"
    yield "model.partition", augmented, "a data.synonym_ratio above 0"
    yield "model.min_ngram model.max_ngram", values["model.subwords"], "model.subwords"
    yield "model.output_share", values["model.vectors"] == "sum", "model.vectors sum"
    engine = values["model.engine"]
    on_torch = engine == "torch" or (engine == "auto" and recipe.trainer.accelerator != "cpu")
    yield "model.torch_batch", on_torch, "model.engine torch"
    yield "model.sync_every", recipe.trainer.devices != 1 or recipe.trainer.num_nodes > 1, "several devices"
