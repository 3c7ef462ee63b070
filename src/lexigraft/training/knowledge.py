"""Which lexicons a recipe uses, and for what."""

import logging
from dataclasses import replace

from lexigraft.lexicon.coverage import summary_line
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.load import open_each
from lexigraft.models.word2vec.settings import PairSettings
from lexigraft.specialization.step import Step, StepInputs, StepSettings
from lexigraft.specialization.steps import make_step
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.training.recipe import Recipe

log = logging.getLogger(__name__)


def lexicon_encoding(recipe: Recipe) -> str | None:
    own = recipe.data.lexicon_encoding if isinstance(recipe.data, PairSettings) else None
    return own or recipe.corpus.encoding


def planned_steps(recipe: Recipe) -> list[StepSettings]:
    """Each step's settings, with what it takes from the run: its lexicons, and what is held out of them."""
    data = recipe.data
    if not isinstance(data, PairSettings):
        return recipe.specialize
    return [
        replace(
            step,
            lexicon=step.lexicon or data.lexicon,
            exclude_pairs=step.exclude_pairs + data.exclude_pairs,
            exclude_words=step.exclude_words + data.exclude_words,
        )
        if step.takes_lexicon
        else step
        for step in recipe.specialize
    ]


def open_lexicons(recipe: Recipe) -> list[Lexicon]:
    """Read every lexicon of the run, and say what each holds. While the list is held, none is read again."""
    data, language = recipe.data, recipe.corpus.language
    wanted = [(name, step.language or language) for step in planned_steps(recipe) for name in step.lexicon]
    if isinstance(data, PairSettings):
        contexts = data.lexicon_contexts != "none"
        wanted += [(name, language) for name in data.context_lexicon if contexts]
        unused = [name for name in data.lexicon if (name, language) not in wanted]
        if data.synonym_ratio or (contexts and not data.context_lexicon):
            wanted += [(name, language) for name in data.lexicon or ["wordnet"]]
        else:
            wanted += [(name, language) for name in unused]
    encoding = lexicon_encoding(recipe)
    lexicons = [open_each(name, own_language, encoding)[0] for name, own_language in dict.fromkeys(wanted)]
    for lexicon in lexicons:
        log.info("%s", summary_line(lexicon))
    if not (augments(recipe) or any(step.takes_lexicon for step in recipe.specialize)):
        for lexicon in lexicons:
            log.warning(
                "This recipe uses no link of the lexicon %s. Add --graft true or --data.synonym_ratio 0.1.",
                lexicon.reading.name,
            )
    return lexicons


def augments(recipe: Recipe) -> bool:
    """Whether a lexicon takes part in the training itself."""
    data = recipe.data
    return isinstance(data, PairSettings) and (data.synonym_ratio > 0 or data.lexicon_contexts != "none")


def make_steps(recipe: Recipe, vocabulary: Vocabulary) -> list[Step]:
    inputs = StepInputs(vocabulary, None, lexicon_encoding(recipe))
    return [make_step(settings, inputs) for settings in planned_steps(recipe)]


def name_before_steps(recipe: Recipe) -> str:
    return "before the steps" if augments(recipe) else "text alone"
