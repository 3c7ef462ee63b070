"""Words that carry grammar and little meaning."""

import runpy
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# WordNet lists many of these as rare nouns: "in" for inch, "he" for helium, "who" for the organisation.
FUNCTION_WORDS = frozenset(
    """a an the this that these those each every either neither some any no all both such another
    i me my mine we us our ours you your yours he him his she her hers it its they them their theirs
    who whom whose which what when where why how there here
    am is are was were be been being have has had having do does did will would shall should can could may
    might must ought not n't 's 're 've 'd 'll 'm
    and or but nor so yet if then than as because while although though whether unless until since
    of in on at by for with from to into onto out off up down over under about above below between among
    through during before after against within without upon via per
    one two three four five six seven eight nine ten""".split()  # noqa: SIM905
)


@cache
def stop_words(language: str) -> frozenset[str]:
    """Words with which no term begins or ends. Other languages than English have spaCy's lists."""
    if language == "en":
        return FUNCTION_WORDS
    # The list is a file of plain data. Importing spaCy for it would take seconds.
    spec = find_spec("spacy")
    file = Path(spec.origin).parent / "lang" / language / "stop_words.py" if spec and spec.origin else None
    return frozenset(runpy.run_path(str(file))["STOP_WORDS"]) if file and file.is_file() else frozenset()
