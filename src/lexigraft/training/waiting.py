"""What a run can load while another process prepares its text."""

import numpy as np

from lexigraft.console import quiet
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.randomness import permute
from lexigraft.training.recipe import Recipe


def use_the_wait(recipe: Recipe, knowledge: Knowledge) -> None:
    """Load what the run will need whatever its words are."""
    permute(np.arange(1), 1, 0)  # Numba sets itself up at the first call.
    if recipe.corpus.language == "en" and recipe.evaluation.tasks is None and not recipe.evaluation.lexicon:
        with quiet():  # The tasks on synonyms read it, even where no step does.
            knowledge.naming("wordnet").as_given()
