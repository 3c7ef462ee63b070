"""`lexigraft download`."""

from collections.abc import Sequence
from pathlib import Path

from lexigraft.console import log
from lexigraft.errors import LexigraftError, require, suggestion


def download(names: str | Sequence[str]) -> dict[str, Path]:
    """Fetch benchmarks and lexicons into the cache, checking their checksums.

    Args:
        names: benchmarks (the next six), wordsim353, simlex999, simverb3500, men, rg65, 20newsgroups, ppdb,
            usf, wordnet, omw, framenet or google-news-sample.
    """
    from lexigraft.resources.catalogue import CATALOGUE, GROUPS
    from lexigraft.resources.fetching import fetch

    names, known = [names] if isinstance(names, str) else names, [*GROUPS, *CATALOGUE]
    for name in names:
        require(name in known, f"{name} is not one of {', '.join(known)}.{suggestion(name, known)}")
    folders, failures = {}, []
    # One site that is down should not cost the rest.
    for name in dict.fromkeys(each for given in names for each in GROUPS.get(given, [given])):
        try:
            log.info("Fetching %s.", name)
            folders[name] = fetch(name)
        except LexigraftError as error:
            failures.append(f"{name}: {error}")
    require(not failures, "\n".join(failures))
    return folders
