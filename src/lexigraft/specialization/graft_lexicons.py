"""Which lexicons a graft reads: those that are named, and WordNet where it fits."""

import logging

from lexigraft.lexicon.coverage import check_usable, fits, summary_line
from lexigraft.lexicon.holdout import hold_out
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.load import open_each
from lexigraft.specialization.graft_settings import GraftSettings
from lexigraft.specialization.step import StepInputs

log = logging.getLogger(__name__)


def grafted_lexicons(settings: GraftSettings, inputs: StepInputs) -> list[Lexicon]:
    whole = _lexicons(settings, inputs)
    return [hold_out(each, settings.exclude_pairs, settings.exclude_words, inputs.held_out) for each in whole]


def _lexicons(settings: GraftSettings, inputs: StepInputs) -> list[Lexicon]:
    """Those that are named must fit the text. WordNet, which nobody named, is left out if it does not."""
    given, language = inputs.lexicon_for(settings), inputs.language_for(settings)
    lexicons = [] if given == [] else open_each(given, language, inputs.encoding)
    for lexicon in lexicons:
        check_usable(lexicon, inputs.vocabulary)
    has_wordnet = any(each.reading.format == "wordnet" for each in lexicons)
    wanted = {"always": not has_wordnet, "fallback": not lexicons, "never": False}[settings.wordnet]
    if wanted and language == "en":
        wordnet = open_each("wordnet", language, None)[0]
        if fits(wordnet, inputs.vocabulary):
            log.info("%s", summary_line(wordnet))
            return [*lexicons, wordnet]
        log.warning("The text does not look like English, so WordNet is left out. Give its --corpus.language.")
    elif wanted and not lexicons:
        log.info("No lexicon is named for the language %s, so only spelling and forms are added.", language)
    return lexicons
