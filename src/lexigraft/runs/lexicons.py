"""The lexicons that a recipe uses, and a run's copies of their files."""

import os
import shutil
from pathlib import Path
from typing import Any

from lexigraft.console import log
from lexigraft.io.atomic import replacing
from lexigraft.io.file_options import split_options, table_path
from lexigraft.io.fingerprint import content_digest
from lexigraft.io.sources import PathLike, files_under
from lexigraft.lexicon.bilingual.dictd import dictd_files, is_dictd
from lexigraft.lexicon.cache import LexiconCache, is_named, lexicon_files
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.spaced_lines import Evidence
from lexigraft.options import LEXICONS, TABLES, map_file_names, named_files
from lexigraft.runs.folder import RunFolder
from lexigraft.runs.recipe import Recipe
from lexigraft.runs.settings.skipgram import PairSettings

# A larger lexicon is probably a published resource, which can be downloaded again.
_MOST_BYTES_COPIED = 32_000_000


def knowledge_of(recipe: Recipe, evidence: Evidence | None = None) -> Knowledge:
    """Build a recipe's `Knowledge`: its language, encoding and lexicon cache, and the lexicons of its `data`.

    `evidence` is from the text, and helps to decide how to read a lexicon whose words are separated by spaces.
    """
    of_text = Knowledge(
        recipe.corpus.language,
        recipe.corpus.encoding,
        LexiconCache(evidence, recipe.lexicon_formats, recipe.lexicon_rules),
    )
    return recipe.data.knowledge(of_text) if isinstance(recipe.data, PairSettings) else of_text


def knowledge_of_steps(recipe: Recipe, knowledge: Knowledge) -> list[Knowledge]:
    """Return the `Knowledge` for each of the recipe's steps that takes a lexicon."""
    return [step.knowledge(knowledge) for step in recipe.specialize if step.takes_lexicon]


def open_lexicons(recipe: Recipe, knowledge: Knowledge) -> list[Lexicon]:
    """Load and return every distinct lexicon that the recipe uses, in its training or in its steps."""
    uses: list[Knowledge | None] = [*knowledge_of_steps(recipe, knowledge), knowledge]
    if isinstance(recipe.data, PairSettings):
        uses += [recipe.data.for_contexts(knowledge), recipe.data.for_synonyms(knowledge)]
    return list(dict.fromkeys(lexicon for use in uses if use for lexicon in use.whole))


def knowledge_names(recipe: Recipe) -> list[str]:
    """Return the paths, without `::` options, of the recipe's lexicon files and of the benchmarks it excludes."""
    sections = (recipe.data, *recipe.specialize)
    given = [name for section in sections for kind in (LEXICONS, TABLES) for name in named_files(section, kind)]
    return [split_options(name)[0] for name in given if not is_named(name)]


def file_fingerprints(recipe: Recipe) -> dict[str, str]:
    """Return a content digest for the path of each of the recipe's lexicons and excluded benchmarks."""
    return {name: content_digest([name]) for name in knowledge_names(recipe)}


def keep_copies(run: RunFolder, fingerprints: dict[str, str]) -> None:
    """Copy each file or folder in `fingerprints` into the run's `lexicon-copies`, unless it is over 32 MB.

    A copy is as private as its original.
    """
    for name, fingerprint in fingerprints.items():
        root, files, copy = Path(name).expanduser(), files_under(name), _copy_path(run, name, fingerprint)
        if is_dictd(root):  # A dictd dictionary is two files, which are copied side by side.
            files, root, copy = dictd_files(root), root.parent, copy.parent
        if sum(file.stat().st_size for file in files) > _MOST_BYTES_COPIED:
            continue
        for file in files:
            with open(file, "rb") as source, replacing(copy / file.relative_to(root)) as target:
                shutil.copyfileobj(source, target)


def relocate_files(recipe: Recipe, run: RunFolder, identity: dict[str, Any], take_changed: bool = False) -> Recipe:
    """Return a stored run's recipe, with each file name replaced by the file's current location.

    A file is sought relative to where the run began, then relative to the working directory, then among the run's
    copies. The first with unchanged content is used. With `take_changed`, a file at its original location is used even
    if it has changed, so that the caller notices the change.
    """

    def locate(given: str) -> str:
        """Return one recipe file's current location, with its `::` options. A built-in name is unchanged."""
        if is_named(given):
            return given
        name = given if given in identity["files"] else split_options(given)[0]
        original = run.current_path(os.path.join(identity["folder"], os.path.expanduser(name)), identity)
        fingerprint, options = identity["files"].get(name), given.removeprefix(name)
        if fingerprint is None or (take_changed and os.path.exists(original)):
            return original + options if os.path.exists(original) else given
        copy = os.path.abspath(_copy_path(run, name, fingerprint))
        for place in (original, os.path.expanduser(name), copy):
            if os.path.exists(place) and content_digest([place]) == fingerprint:
                if place == copy and os.path.exists(original):
                    log.info("%s has changed since %s read it, so the run's own copy is used.", original, run.path)
                return place + options
        return original + options

    return map_file_names(recipe, locate)


def _copy_path(run: RunFolder, name: str, fingerprint: str) -> Path:
    """Return the path at which the run keeps its copy of the file `name` with this fingerprint."""
    return run.copies / os.path.basename(fingerprint) / Path(name).expanduser().absolute().name


def knowledge_files(recipe: Recipe) -> list[PathLike]:
    """Return the files of the lexicons and excluded benchmarks that the recipe's data and steps name."""
    files: list[PathLike] = []
    for settings in (recipe.data, *recipe.specialize):
        files += [*lexicon_files(named_files(settings, LEXICONS)), *map(table_path, named_files(settings, TABLES))]
    return files
