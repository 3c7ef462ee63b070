"""Which lexicons a recipe uses, and for what."""

from collections.abc import Callable
from dataclasses import replace

from lexigraft.corpus.corpus import Corpus
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.shelf import Shelf
from lexigraft.lexicon.spaced_lines import Evidence
from lexigraft.models.word2vec.settings import PairSettings
from lexigraft.specialization.distill import DistillSettings
from lexigraft.specialization.step import Step, StepSettings
from lexigraft.specialization.steps import make_step
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.training.launchers import device_of
from lexigraft.training.recipe import Recipe


def knowledge_of(recipe: Recipe, evidence: Evidence | None = None) -> Knowledge:
    of_text = Knowledge(recipe.corpus.language, recipe.corpus.encoding, Shelf(evidence, recipe.lexicon_formats))
    return recipe.data.knowledge(of_text) if isinstance(recipe.data, PairSettings) else of_text


def of_steps(recipe: Recipe, knowledge: Knowledge) -> list[Knowledge]:
    return [step.knowledge(knowledge) for step in recipe.specialize if step.takes_lexicon]


def open_lexicons(recipe: Recipe, knowledge: Knowledge) -> list[Lexicon]:
    """Every lexicon that the run names, or takes pairs from."""
    uses: list[Knowledge | None] = [*of_steps(recipe, knowledge), knowledge]
    if isinstance(recipe.data, PairSettings):
        uses += [recipe.data.for_contexts(knowledge), recipe.data.for_synonyms(knowledge)]
    return list(dict.fromkeys(lexicon for use in uses if use for lexicon in use.whole))


def augments(recipe: Recipe) -> bool:
    """Whether a lexicon takes part in the training itself."""
    data = recipe.data
    return isinstance(data, PairSettings) and (data.synonym_ratio > 0 or data.lexicon_contexts != "none")


def make_steps(
    recipe: Recipe, vocabulary: Vocabulary, knowledge: Knowledge, corpus: Callable[[], Corpus] | None = None
) -> list[Step]:
    return [
        make_step(_on_its_device(settings, recipe), vocabulary, knowledge, corpus) for settings in recipe.specialize
    ]


def _on_its_device(step: StepSettings, recipe: Recipe) -> StepSettings:
    if isinstance(step, DistillSettings) and not step.teacher_device:
        return replace(step, teacher_device=device_of(recipe.trainer))
    return step


def name_before_steps(recipe: Recipe) -> str:
    return "before the steps" if augments(recipe) else "text alone"
